import type { Cents } from '#money';
import { CompactMap } from './compact-map.js';
import type { Place } from './faults.js';

const STAGES = ['held', 'approved', 'refused'] as const;
const FLAGS = ['isCounted', 'isPaid', 'wasFreed', 'wasHeld', 'isCurrent', 'hasInvoice'] as const;
const NUMBERS = ['index', 'line', 'root', 'position', 'timeMs', 'windowMs', 'account', 'turn'] as const;
const AMOUNTS = ['cents', 'allowance', 'fee'] as const;
const KEYS = ['transfer', 'unattended', 'invoice', 'alike', 'repeats'] as const;

/** What the audit remembers of a payment. Its place is that of its decision, and a key that does not apply is empty. */
export interface Decided extends Place {
  readonly stage: (typeof STAGES)[number];
  /** Whether the amount is reserved or spent. */
  readonly isCounted: boolean;
  readonly isPaid: boolean;
  readonly wasFreed: boolean;
  readonly wasHeld: boolean;
  /** Decided under the rules on fees, bills and split payments. */
  readonly isCurrent: boolean;
  readonly hasInvoice: boolean;
  /** The number of its root mandate, and its position in that stream. */
  readonly root: number;
  readonly position: number;
  readonly timeMs: number;
  /** The `repeatWindow` that it was decided under. */
  readonly windowMs: number;
  /** Stands for its budgets and meters. */
  readonly account: number;
  readonly cents: Cents;
  readonly allowance: Cents;
  /** What it takes beside its amount while it counts. */
  readonly fee: Cents;
  readonly transfer: string;
  /** The sum of unattended payments that it is part of, and its turn there. */
  readonly unattended: string;
  readonly turn: number;
  /** Of its recipient and invoice number. */
  readonly invoice: string;
  /** Of its agent, recipient and amount. */
  readonly alike: string;
  /** Of the payment that it says it repeats. */
  readonly repeats: string;
}

function decode(text: string): Decided {
  const values = text.split(' ');
  const flags = parseInt(values[1] ?? '0', 36);
  const decided: Record<string, unknown> = { stage: STAGES[Number(values[0])] };
  let at = 2;
  for (const [bit, name] of FLAGS.entries()) decided[name] = ((flags >> bit) & 1) === 1;
  for (const name of NUMBERS) decided[name] = parseInt(values[at++] ?? '0', 36);
  for (const name of AMOUNTS) decided[name] = BigInt(values[at++] ?? 0);
  for (const name of KEYS) decided[name] = values[at++] ?? '';
  return decided as unknown as Decided;
}

function encode(decided: Decided): string {
  const flags = FLAGS.reduce((bits, name, bit) => bits | (Number(decided[name]) << bit), 0);
  return [
    STAGES.indexOf(decided.stage),
    // A value that grows is stored anew, and its old room is lost.
    flags.toString(36).padStart(2, '0'),
    ...NUMBERS.map((name) => decided[name].toString(36)),
    ...AMOUNTS.map((name) => decided[name]),
    ...KEYS.map((name) => decided[name]),
  ].join(' ');
}

const DENIED = String(STAGES.indexOf('refused'));

/** Every payment of the ledger, outside the heap, by the `keyOf` its id. */
export class DecidedPayments {
  private readonly texts = new CompactMap();

  get(key: string): Decided | undefined {
    const text = this.texts.get(key);
    return text === undefined ? undefined : decode(text);
  }

  set(key: string, decided: Decided): void {
    this.texts.set(key, encode(decided));
  }

  deny(key: string): void {
    this.texts.set(key, DENIED);
  }
}
