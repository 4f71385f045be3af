import type { Cents } from '#money';
import { CompactMap } from './compact-map.js';
import type { Place } from './faults.js';

const STAGES = ['held', 'scheduled', 'approved', 'refused'] as const;

/** What the audit remembers of a payment. Its place is that of its decision, and a key that does not apply is empty. */
export interface Decided extends Place {
  readonly stage: (typeof STAGES)[number];
  /** Whether the amount is reserved or spent. */
  readonly isCounted: boolean;
  readonly isPaid: boolean;
  readonly wasFreed: boolean;
  /** It needed a person, or people approved its run. */
  readonly wasHeld: boolean;
  /** Decided under the rules on fees, bills and split payments. */
  readonly isCurrent: boolean;
  readonly hasInvoice: boolean;
  /** The number of its root mandate, and its position in that stream. */
  readonly root: number;
  readonly position: number;
  readonly timeMs: number;
  /** Its date, or 0. */
  readonly dueMs: number;
  /** The number of its run, or 0 if it is no item of one. */
  readonly run: number;
  /** The `repeatWindow` that it was decided under. */
  readonly windowMs: number;
  /** Stands for its budgets and meters. */
  readonly account: number;
  readonly cents: Cents;
  /** Of its invoice, or 0 if it states none. */
  readonly total: Cents;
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

/** A literal, since an object that is built key by key is several times slower to copy. */
function decode(text: string): Decided {
  const values = text.split(' ');
  let at = 0;
  const next = (): string => values[at++] ?? '';
  const number = (): number => parseInt(next(), 36) || 0;
  const [stage, flags] = [number(), number()];
  return {
    stage: STAGES[stage] ?? 'refused',
    isCounted: (flags & 1) > 0,
    isPaid: (flags & 2) > 0,
    wasFreed: (flags & 4) > 0,
    wasHeld: (flags & 8) > 0,
    isCurrent: (flags & 16) > 0,
    hasInvoice: (flags & 32) > 0,
    index: number(),
    line: number(),
    root: number(),
    position: number(),
    timeMs: number(),
    dueMs: number(),
    run: number(),
    windowMs: number(),
    account: number(),
    turn: number(),
    cents: BigInt(next()),
    total: BigInt(next()),
    allowance: BigInt(next()),
    fee: BigInt(next()),
    transfer: next(),
    unattended: next(),
    invoice: next(),
    alike: next(),
    repeats: next(),
  };
}

function encode(decided: Decided): string {
  const { isCounted, isPaid, wasFreed, wasHeld, isCurrent, hasInvoice } = decided;
  const { index, line, root, position, timeMs, dueMs, run, windowMs, account, turn } = decided;
  const { cents, total, allowance, fee, transfer, unattended, invoice, alike, repeats } = decided;
  const flags = [isCounted, isPaid, wasFreed, wasHeld, isCurrent, hasInvoice].reduce(
    (bits, flag, bit) => bits | (Number(flag) << bit),
    0,
  );
  const numbers = [index, line, root, position, timeMs, dueMs, run, windowMs, account, turn].map((each) =>
    each.toString(36),
  );
  // Padded, since a value that grows is stored anew and its old room is lost.
  const state = `${STAGES.indexOf(decided.stage)} ${flags.toString(36).padStart(2, '0')}`;
  return [
    state,
    ...numbers,
    cents,
    total,
    allowance,
    fee,
    transfer,
    unattended,
    invoice,
    alike,
    repeats,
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
