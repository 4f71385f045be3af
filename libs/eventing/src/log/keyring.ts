import { isUtf8 } from 'node:buffer';
import type { KeyObject } from 'node:crypto';
import { CloudEventEnvelope, fromMessage, sourceOf, type CloudEvent, type ServiceName } from '#contracts';
import { checkAhead, isSignedBy, readPublicKey, type PublicJwk, type SignedText } from '#signing';

export type TrustedKey = PublicJwk & { readonly service: ServiceName };

export interface SignedEvent<Event = CloudEvent> {
  readonly event: Event;
  readonly signed: SignedText;
  /** The bytes that are stored and sent. */
  readonly message: string;
}

/** Why a message is not to be acted on, as the end of a sentence that begins "The message". */
export interface Refusal {
  readonly refused: string;
}

/** Reads a message's envelope. Nothing in it is to be believed before `Keyring.check`. */
export function decodeMessage(bytes: Buffer | string): SignedEvent | Refusal {
  if (typeof bytes !== 'string' && !isUtf8(bytes)) return { refused: 'is not UTF-8' };
  const message = bytes.toString();
  const signed = fromMessage(message);
  if (!signed) return { refused: 'is not a signed event' };
  let event: unknown;
  try {
    event = JSON.parse(signed.text);
  } catch {
    return { refused: 'is not JSON' };
  }
  if (!CloudEventEnvelope.safeParse(event).success)
    return { refused: 'is not a CloudEvent with a stream position' };
  return { event: event as CloudEvent, signed, message };
}

/** The public keys of this deployment's services. A retired key stays listed while its events may be replayed. */
export class Keyring {
  private readonly byId: ReadonlyMap<string, { service: ServiceName; publicKey: KeyObject }>;

  constructor(
    readonly deployment: string,
    readonly keys: readonly TrustedKey[],
  ) {
    this.byId = new Map(
      keys.map((key) => [key.kid, { service: key.service, publicKey: readPublicKey(key) }]),
    );
  }

  isSignedBy(service: ServiceName, signed: SignedText): boolean {
    const key = this.byId.get(signed.kid);
    return key?.service === service && isSignedBy(signed, key.publicKey);
  }

  /** Makes `check` quick for these events, by doing its costly part on other cores. */
  checkAhead(decoded: readonly (SignedEvent | Refusal | undefined)[]): Promise<void> {
    const texts = decoded.flatMap((each) => (each && 'signed' in each ? each.signed : []));
    return checkAhead(texts, (kid) => this.byId.get(kid)?.publicKey);
  }

  check({ event, signed }: SignedEvent, writer: ServiceName): Refusal | undefined {
    if (this.byId.get(signed.kid)?.service !== writer)
      return { refused: `is not signed by a trusted key of ${writer}` };
    if (!this.isSignedBy(writer, signed)) return { refused: 'has a signature that does not match its bytes' };
    if (event.source !== sourceOf(this.deployment, writer))
      return { refused: 'belongs to another deployment' };
    return undefined;
  }

  open(bytes: Buffer | string, writer: ServiceName): SignedEvent | Refusal {
    const decoded = decodeMessage(bytes);
    return 'refused' in decoded ? decoded : (this.check(decoded, writer) ?? decoded);
  }
}
