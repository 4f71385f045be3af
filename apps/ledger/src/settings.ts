import { isKeyName, readVerifierKey, readWitnessKey, verifierKeyOf, type VerifierKey } from '#ledger-proofs';
import { asInteger, asText, setting, type Parser, type ServiceSettings } from '#service';
import { readSigningKey } from '#signing';
import { workloadIdentityIn } from './anchor/credentials.js';

const asOrigin: Parser<string> = (text) => {
  if (!isKeyName(text) || text.includes('://'))
    throw new Error('must be a URL without a scheme, a space or a plus');
  return text;
};

const asAnchorPlace: Parser<string | URL> = (text) => {
  if (!/^[a-z][a-z0-9+.-]*:\/\//i.test(text)) return text;
  const url = /^https?:/.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.username || url.search)
    throw new Error("must be a folder, or a bucket's https:// address without credentials or a query");
  return url;
};

export interface Witness {
  /** What precedes `/add-checkpoint`. */
  readonly url: string;
  /** With it, a wrong cosignature is never stored. */
  readonly key: VerifierKey | undefined;
}

const MAX_WITNESSES = 16;

const asWitnesses: Parser<Witness[]> = (text) => {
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
};

export const LEDGER_SETTINGS = {
  origin: setting(
    'OUTLAY_LEDGER_ORIGIN',
    'The name on checkpoints, `outlay/<deployment>` by default. It never changes',
    asOrigin,
  ).optional(),
  previousKey: setting(
    'OUTLAY_LEDGER_PREVIOUS_KEY',
    'During a rotation: the old private key, which signs checkpoints beside the new one',
    readSigningKey,
  ).optional(),
  anchor: setting(
    'OUTLAY_LEDGER_ANCHOR',
    'Where checkpoints and leaf hashes are copied: a folder, or an S3 address as `https://host/bucket/prefix`',
    asAnchorPlace,
  ).optional(),
  anchorRegion: setting('OUTLAY_LEDGER_ANCHOR_REGION', "The bucket's region", asText).default('us-east-1'),
  anchorKeyId: setting(
    'OUTLAY_LEDGER_ANCHOR_ACCESS_KEY_ID',
    'The access key id for the bucket; without it, the workload identity is used',
    asText,
  ).optional(),
  anchorSecret: setting(
    'OUTLAY_LEDGER_ANCHOR_SECRET_ACCESS_KEY',
    'The secret key for the bucket',
    asText,
  ).optional(),
  witnesses: setting(
    'OUTLAY_LEDGER_WITNESSES',
    'C2SP witnesses that cosign checkpoints, as `URL KEY, URL KEY`',
    asWitnesses,
  ).optional(),
  fullPassSeconds: setting(
    'OUTLAY_LEDGER_FULL_PASS_SECONDS',
    'The pause between verifications of the whole ledger and its anchor',
    asInteger(1, 7 * 86_400),
  ).default('21600'),
};
export type LedgerSettings = ServiceSettings<typeof LEDGER_SETTINGS>;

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
