import { DateTime } from 'luxon';
import type { Dice } from './dice.fixture.js';

export const DAY = 86_400_000;
export const ACCOUNT_ID = 'MODELACCOUNT1';

const codes = (...ranges: string[]): string[] =>
  ranges.flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, step) => `T${String(first + step).padStart(4, '0')}`);
  });

/** The model's own reading of PayPal's codes. `other` has those that need a look, and unlisted ones in harmless ranges. */
export const CODES = {
  payment: codes('0-22', '99', '500-505', '1000', '1113', '1602', '1800', '2201', '3000'),
  refund: codes('1107'),
  withdrawal: codes('400-401', '600', '1700-1701'),
  fee: codes('100-117', '1108-1109'),
  conversion: codes('200-202'),
  funding: codes('300-303', '700-701', '1600-1601'),
  reversal: codes('1101', '1104', '1106', '1114-1115', '1201-1202'),
  hold: codes('1105', '1110-1111', '1500-1503', '2101-2113'),
  memo: codes('1300-1302', '2002', '9800'),
  other: [
    ...codes(
      '2000-2001',
      '2003-2004',
      '800-808',
      '900-905',
      '1100',
      '1102-1103',
      '1116-1119',
      '1200',
      '1203-1205',
    ),
    ...codes(
      '1400',
      '1603',
      '1801',
      '1900',
      '9700-9702',
      '9900',
      '199',
      '299',
      '399',
      '499',
      '799',
      '1399',
      '1599',
    ),
    ...codes('1799', '2099', '2199'),
  ],
};
export type Sort = keyof typeof CODES;

/** One line of the account's true history. Amounts are hundredths, and money out is negative. */
export interface Entry {
  id: string;
  sort: Sort;
  code: string;
  cents: bigint;
  fee: bigint;
  currency: string;
  at: number;
  status: 'S' | 'P' | 'V';
  /** When it stopped being pending, if it ever was. */
  completedAt?: number;
  /** When it was reversed. */
  changedAt?: number;
  party?: string;
  invoice?: string;
  custom?: string;
  relatedId?: string;
  /** Money that left, and that no decision stands for. */
  isUndecided?: boolean;
  /** Undecided, but within what finance expects, or accepted by it, or of a kind that its explanation settles. */
  isAccounted?: boolean;
  /** It would be expected, but for this earlier payment, or for what its webhook shows. */
  unexpectedBy?: Entry | 'webhook';
}

/** A payment as Outlay's own events have it, rightly or not. */
export interface Decision {
  id: string;
  rail: 'payout' | 'order' | 'refund';
  account: string;
  cents: bigint;
  currency: string;
  at: number;
  outcome: 'paid' | 'failed' | 'returned';
  paidAt?: number;
  transferId?: string;
  itemId?: string;
  isByHand?: boolean;
  /** An admin gave it another payment's id. */
  isMisnamed?: boolean;
}

/** What PayPal would tell our app of a payout item, or of a refund. */
export interface ItemEvent {
  entry: Entry;
  itemId: string;
  receiver: string;
  status: 'SUCCESS' | 'RETURNED';
}

export interface Period {
  from: number;
  to: number;
}

/** Two months of one account, in its own zone. */
export class Account {
  readonly entries: Entry[] = [];
  readonly decisions: Decision[] = [];
  readonly events: ItemEvent[] = [];
  /** What finance states that it expects, and the PayPal ids that it tries to accept. */
  readonly expected: { counterparty: string; currency: string; cents: bigint; maxCount: number }[] = [];
  readonly accepted: string[] = [];
  /** Of those, the ones for which it finds no second person. */
  readonly acceptedAlone: string[] = [];
  readonly explained: string[] = [];
  readonly zone: string;
  readonly months: DateTime[];
  readonly now: number;
  /** Whether its downloads' balances count a sale that is still pending. They always count pending funding. */
  readonly countsPendingSales: boolean;
  private readonly currencies: string[];
  private readonly amounts = new Set<bigint>();
  private serial = 0;

  constructor(readonly dice: Dice) {
    this.zone = dice.pick([
      'America/Los_Angeles',
      'Europe/Berlin',
      'Asia/Tokyo',
      'Australia/Sydney',
      'America/New_York',
      'UTC',
    ]);
    const first = DateTime.fromObject(
      { year: 2024 + dice.below(2), month: 1 + dice.below(12) },
      { zone: this.zone },
    );
    this.months = [0, 1, 2].map((months) => first.plus({ months }));
    this.now = this.months[2].toMillis() + 45 * DAY;
    this.currencies = ['EUR', 'USD', 'JPY', 'GBP'].slice(dice.below(3)).slice(0, 1 + dice.below(3));
    this.countsPendingSales = dice.chance(50);
  }

  /** Whether a download's balance follows it. */
  movesDownloads({ sort, status, cents }: Entry): boolean {
    return sort !== 'memo' && (this.countsPendingSales || sort !== 'payment' || status !== 'P' || cents < 0n);
  }

  month(index: number): Period {
    return { from: this.months[index].toMillis(), to: this.months[index + 1].toMillis() };
  }

  /** Often within hours of a month's edge, where zones and windows go wrong. */
  moment(): number {
    const { dice } = this;
    const { from, to } = this.month(dice.below(2));
    const offset = 1000 * (dice.chance(30) ? dice.below(14 * 3600) : dice.below((to - from) / 1000 - 60));
    return dice.chance(50) ? from + 30_000 + offset : to - 30_000 - offset;
  }

  later(at: number, days: number): number {
    return at + 1000 * (60 + this.dice.below(days * 86_400));
  }

  /** No two are alike, so that no sum is right by chance. */
  money(): { cents: bigint; currency: string } {
    const cents = BigInt(1_000 + this.dice.below(9_000_000)) * 100n;
    if (this.amounts.has(cents)) return this.money();
    this.amounts.add(cents);
    const currency = this.dice.pick(this.currencies);
    return { cents: currency === 'JPY' ? cents : cents / 100n, currency };
  }

  newId(): string {
    return `7M${String(++this.serial).padStart(14, '0')}X`;
  }

  add(sort: Sort, fields: Pick<Entry, 'cents' | 'currency' | 'at'> & Partial<Entry>): Entry {
    const entry: Entry = {
      id: this.newId(),
      sort,
      code: this.dice.pick(CODES[sort]),
      fee: 0n,
      status: 'S',
      ...fields,
    };
    this.entries.push(entry);
    return entry;
  }

  decide(rail: Decision['rail'], outcome: Decision['outcome']): Decision {
    const id = `pay-${this.newId().padEnd(26, '0')}`;
    const decision = {
      id,
      rail,
      outcome,
      account: `payee${this.serial}@example.com`,
      at: this.moment() - 2000,
      ...this.money(),
    };
    this.decisions.push(decision);
    return decision;
  }
}

/** Hundredths as PayPal's API writes them. */
export function decimal(cents: bigint, currency: string): string {
  const size = cents < 0n ? -cents : cents;
  return `${cents < 0n ? '-' : ''}${size / 100n}${currency === 'JPY' ? '' : `.${String(size % 100n).padStart(2, '0')}`}`;
}
