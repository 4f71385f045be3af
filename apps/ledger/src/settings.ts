import { isKeyName, readVerifierKey, readWitnessKey, verifierKeyOf, type VerifierKey } from '#ledger-proofs';
import { CommonSettings } from '#service';
import { IsWholeNumber, OptionalSetting, ParsedBy, Satisfies, Setting } from '#settings';
import { readSigningKey, type SigningKey } from '#signing';
import { workloadIdentityIn } from './anchor/credentials.js';

function anchorPlaceIn(text: string): string | URL {
  if (!/^[a-z][a-z0-9+.-]*:\/\//i.test(text)) return text;
  const url = /^https?:/.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.username || url.search)
    throw new Error("must be a folder, or a bucket's https:// address without credentials or a query");
  return url;
}

export interface Witness {
  /** What precedes `/add-checkpoint`. */
  readonly url: string;
  /** With it, a wrong cosignature is never stored. */
  readonly key: VerifierKey | undefined;
}

const MAX_WITNESSES = 16;

function witnessesIn(text: string): Witness[] {
  const entries = text
    .split(/[,\n]/)
    .map((entry) => entry.trim())
    .filter(Boolean);
  const witnesses = entries.map((entry): Witness => {
    const [address = '', key, ...rest] = entry.split(/\s+/);
    const url = /^https?:/.test(address) && URL.canParse(address) ? new URL(address) : undefined;
    if (!url || url.username || url.password || url.search || url.hash || rest.length > 0)
      throw new Error(
        "must list http(s) addresses without credentials or a query, each followed by a space and the witness's key, and separated by commas",
      );
    return {
      url: url.href.replace(/\/(add-checkpoint)?$/, ''),
      key: key === undefined ? undefined : readWitnessKey(key),
    };
  });
  if (witnesses.length > MAX_WITNESSES || new Set(witnesses.map(({ url }) => url)).size < witnesses.length)
    throw new Error(`must list at most ${MAX_WITNESSES} witnesses, each once`);
  return witnesses;
}

export class LedgerSettings extends CommonSettings {
  @OptionalSetting(
    'OUTLAY_LEDGER_ORIGIN',
    'The name on checkpoints, `outlay/<deployment>` by default. It never changes',
  )
  @Satisfies(
    (text) => isKeyName(text) && !text.includes('://'),
    'must be a URL without a scheme, a space or a plus',
  )
  readonly origin?: string;

  @OptionalSetting(
    'OUTLAY_LEDGER_PREVIOUS_KEY',
    'During a rotation: the old private key, which signs checkpoints beside the new one',
  )
  @ParsedBy(readSigningKey)
  readonly previousKey?: SigningKey;

  @OptionalSetting(
    'OUTLAY_LEDGER_ANCHOR',
    'Where checkpoints and leaf hashes are copied: a folder, or an S3 address as `https://host/bucket/prefix`',
  )
  @ParsedBy(anchorPlaceIn)
  readonly anchor?: string | URL;

  @Setting('OUTLAY_LEDGER_ANCHOR_REGION', "The bucket's region")
  readonly anchorRegion: string = 'us-east-1';

  @OptionalSetting(
    'OUTLAY_LEDGER_ANCHOR_ACCESS_KEY_ID',
    'The access key id for the bucket; without it, the workload identity is used',
  )
  readonly anchorKeyId?: string;

  @OptionalSetting('OUTLAY_LEDGER_ANCHOR_SECRET_ACCESS_KEY', 'The secret key for the bucket')
  readonly anchorSecret?: string;

  @OptionalSetting('OUTLAY_LEDGER_WITNESSES', 'C2SP witnesses that cosign checkpoints, as `URL KEY, URL KEY`')
  @ParsedBy(witnessesIn)
  readonly witnesses?: Witness[];

  @Setting(
    'OUTLAY_LEDGER_FULL_PASS_SECONDS',
    'The pause between verifications of the whole ledger and its anchor',
  )
  @IsWholeNumber(1, 7 * 86_400)
  readonly fullPassSeconds: number = 21_600;
}

export function checkLedgerSettings({ anchor, anchorKeyId, anchorSecret }: LedgerSettings): string[] {
  const hasCredentials =
    anchorKeyId || anchorSecret ? anchorKeyId && anchorSecret : workloadIdentityIn(process.env);
  return anchor instanceof URL && !hasCredentials
    ? [
        'OUTLAY_LEDGER_ANCHOR names a bucket, so OUTLAY_LEDGER_ANCHOR_ACCESS_KEY_ID and OUTLAY_LEDGER_ANCHOR_SECRET_ACCESS_KEY must be set, or neither where there is a workload identity',
      ]
    : [];
}

export function originOf({ origin, deployment }: LedgerSettings): string {
  return origin ?? `outlay/${deployment}`;
}

/** Retired keys too: old checkpoints keep their signatures. */
export function checkpointKeysOf(settings: LedgerSettings): VerifierKey[] {
  return settings.trustedKeys
    .filter(({ service }) => service === 'ledger')
    .map((key) => readVerifierKey(verifierKeyOf(originOf(settings), key)));
}
