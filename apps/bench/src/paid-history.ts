import { randomUUID } from 'node:crypto';
import type { CloudEvent } from '#contracts';
import {
  announcementIn,
  FIRST_LINK,
  fromRecord,
  Frontier,
  leafHash,
  serviceOf,
  signCheckpoint,
  toExportEnd,
  toRecord,
} from '#ledger-proofs';
import { canonicalJson, signText, type SigningKey } from '#signing';
import { fillerId } from './filler.js';
import { invoiceNumber } from './load.js';

// A million records through the API would take too long, so one real paid payment is copied, and every copy is signed.

export const ORIGIN = 'outlay/bench';

/** The ids that PayPal and the executor give to one payment, its batch and its webhook. */
const OWN_IDS = /(?<="(?:payoutBatchId|payoutItemId|transactionId|eventId|requestId)":")[^"]+/g;

/** The events of a real export with one paid payment, and then that payment over and over. */
function* eventsFrom(
  realExport: string,
  paymentId: string,
  keyOf: (service: string) => SigningKey,
): Generator<CloudEvent> {
  const texts = realExport.split('\n').flatMap((line) => fromRecord(line)?.text ?? []);
  const ofPayment = texts.filter((text) => text.includes(paymentId));
  const positions = new Map<string, number>();
  for (const text of texts.filter((each) => !ofPayment.includes(each))) {
    const event = JSON.parse(text) as CloudEvent;
    const service = announcementIn(event)?.service;
    positions.set(event.streamid, event.streamposition);
    yield service ? { ...event, data: { service, publicKey: keyOf(service).publicJwk } } : event;
  }
  const [original, invoice] = [ofPayment.join('\n'), /INV-[\d-]+/g];
  const ownIds = new RegExp([...new Set(original.match(OWN_IDS))].join('|'), 'g');
  for (let nth = 1; ; nth++) {
    const copy = original
      .replaceAll(paymentId, fillerId(nth))
      .replace(invoice, invoiceNumber(nth))
      .replace(ownIds, (id) => `${id}${nth}`);
    for (const text of copy.split('\n')) {
      const event = JSON.parse(text) as CloudEvent;
      const last = positions.get(event.streamid);
      if (last !== undefined) positions.set(event.streamid, last + 1);
      yield {
        ...event,
        id: randomUUID(),
        streamposition: last === undefined ? event.streamposition : last + 1,
      };
    }
  }
}

/** The lines of an export of so many records, which passes every check. */
export function* paidHistory(
  realExport: string,
  paymentId: string,
  records: number,
  keyOf: (service: string) => SigningKey,
): Generator<string> {
  const tree = new Frontier();
  let link = FIRST_LINK;
  for (const event of eventsFrom(realExport, paymentId, keyOf)) {
    if (tree.size === records) break;
    const record = toRecord(signText(canonicalJson(event), keyOf(serviceOf(event))), tree.size, link);
    tree.append((link = leafHash(record)));
    yield `${record}\n`;
  }
  const head = { origin: ORIGIN, size: tree.size, root: tree.root() };
  yield `${toExportEnd({ checkpoint: signCheckpoint(head, [keyOf('ledger').privateKey]), last: link })}\n`;
}
