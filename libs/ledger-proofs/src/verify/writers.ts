import type { KeyObject } from 'node:crypto';
import {
  CloudEventEnvelope,
  EVENT_CATALOG,
  eventNameOf,
  readEvent,
  TOPIC_WRITERS,
  type CloudEvent,
  type EventData,
  type LedgerReport,
} from '#contracts';
import { checkAhead, isSignedBy, keyIdOf, readPublicKey, type SignedText } from '#signing';
import { parseJsonAs } from '../export-format.js';

interface Writer {
  readonly service: string;
  readonly x: string;
  readonly publicKey: KeyObject;
}

export type Authorship =
  | { readonly kind: 'signed'; readonly event: CloudEvent }
  | { readonly kind: 'forged' | 'unknown-key' | 'wrong-writer' };

export function serviceOf({ source }: CloudEvent): string {
  return source.slice(source.lastIndexOf(':') + 1);
}

/** Checks events against the keys that earlier records announced. The checkpoint vouches for those records. */
export class Writers {
  private readonly byKid = new Map<string, Writer>();

  check(signed: SignedText): Authorship {
    const event = parseJsonAs(CloudEventEnvelope, signed.text);
    if (!event) return { kind: 'forged' };
    const announced = announcedBy(event);
    // Each key of the ledger announces itself.
    const writer = announced?.[0] === signed.kid ? announced[1] : this.byKid.get(signed.kid);
    if (!writer) return { kind: 'unknown-key' };
    if (!isSignedBy(signed, writer.publicKey)) return { kind: 'forged' };
    const topic = EVENT_CATALOG.get(event.type)?.topics[0];
    if (serviceOf(event) !== writer.service || (topic && TOPIC_WRITERS[topic] !== writer.service))
      return { kind: 'wrong-writer' };
    if (announced) this.byKid.set(...announced);
    return { kind: 'signed', event };
  }

  /** A key that these very records announce is not known yet, and its signatures are left to `check`. */
  checkAhead(records: readonly SignedText[]): Promise<void> {
    return checkAhead(records, (kid) => this.byKid.get(kid)?.publicKey);
  }

  list(): LedgerReport['writers'] {
    return [...this.byKid].map(([kid, { service, x }]) => ({ service, kid, x }));
  }
}

/** The key that a stored event announces, if it does. */
export function announcementIn(stored: CloudEvent): EventData<'ledger.key-recorded'> | undefined {
  const event = eventNameOf(stored.type) === 'ledger.key-recorded' && readEvent(stored);
  return typeof event === 'object' && event.type === 'ledger.key-recorded' ? event.data : undefined;
}

function announcedBy(event: CloudEvent): [string, Writer] | undefined {
  const data = announcementIn(event);
  if (!data) return undefined;
  const { x, kid } = data.publicKey;
  if (!/^[\w-]{43}$/.test(x) || keyIdOf(x) !== kid) return undefined;
  return [kid, { service: data.service, x, publicKey: readPublicKey({ x }) }];
}
