import type { BudgetUse } from '#contracts';
import type { Cents } from '#money';
import type { Window } from './periods.js';
import { converted, type Factors } from './rates.js';
import { addTick, emptyTimeline, type Timeline } from './timeline.js';

/** The payments that a limit or a tier adds up: those of one budget within a window, to anybody or to one payee. */
export interface Span extends Window {
  readonly budgetId: string;
  /** The budgets from the root's down to this one. Empty for a shared budget. */
  readonly path: readonly string[];
  /** A payment to either of these counts, since two ids for one account are one payee. With neither, all count. */
  readonly payee: string | undefined;
  readonly recipient: string | undefined;
  /** `cost` is with fees, and `unattended` without what a person approved. */
  readonly measure: 'cost' | 'amount' | 'unattended';
  /** For a payment with a date: the window as it will be then. The span itself is as of now. */
  readonly later?: Window | undefined;
}

/** What one payment takes from its budgets. */
export interface Charge {
  readonly budgetIds: readonly string[];
  readonly payee: string;
  readonly recipient: string;
  readonly use: BudgetUse;
  readonly cents: Cents;
  readonly feeCents: Cents;
  readonly factors?: Factors | undefined;
  readonly decidedAtMs: number;
  readonly payAtMs?: number | undefined;
  readonly isUnattended: boolean;
}

export interface Sum {
  readonly cents: Cents;
  readonly count: number;
}

/** A running total of the reserved and spent payments without a date that were decided at `startMs` or later. */
export interface Meter extends Sum {
  readonly startMs: number;
  /** No payment that it counts is older. */
  readonly oldestMs: number | undefined;
  /** The payment of `oldestMs` was freed, so the oldest that counts is unknown. */
  readonly isOldestFreed?: boolean;
}

/** The payments to add to a meter, or to take from it, so that it starts where its span does. */
export interface Shift {
  readonly span: Span;
  readonly base: Meter;
  readonly sign: 1 | -1;
  readonly fromMs: number;
  readonly toMs: number;
  /** No payment that the meter will count is older. */
  readonly oldestFromMs: number;
}

/** What a meter counts, whatever the time. */
export type MeterId = Pick<Span, 'budgetId' | 'key' | 'payee' | 'recipient' | 'measure'>;

export interface MeterEntry {
  readonly id: MeterId;
  meter: Meter;
  /** Whether it outlasts this state. A small sum for one payee is cheaper to make again. */
  isKept: boolean;
  /** Absent while no payment with a date bears on it. */
  timeline?: Timeline | undefined;
}

const END_OF_TIME_MS = 36 ** 10 - 1;
const PAYMENTS_WORTH_KEEPING = 32;

export const isWhole = ({ payee, recipient }: Pick<Span, 'payee' | 'recipient'>): boolean =>
  (payee ?? recipient) === undefined;

/** With its fee, in the budget's currency. */
export const costIn = (budgetId: string, { cents, feeCents, factors }: Charge): Cents =>
  converted(cents + feeCents, factors?.[budgetId]);

/** What the charge adds to a meter, if it counts there at all. */
export function amountIn(id: MeterId, charge: Charge): Cents | undefined {
  const isCounted =
    charge.use !== 'none' &&
    (isWhole(id) || id.payee === charge.payee || id.recipient === charge.recipient) &&
    (id.measure !== 'unattended' || charge.isUnattended) &&
    charge.budgetIds.includes(id.budgetId);
  if (!isCounted) return undefined;
  return id.measure === 'cost' ? costIn(id.budgetId, charge) : charge.cents;
}

export const emptyMeter = (startMs: number): Meter => ({ startMs, cents: 0n, count: 0, oldestMs: undefined });

/** Sums over windows. Each is made once from history, and from then on follows the payments that enter and leave it. */
export class Meters {
  /** By budget, and then by payee, by recipient, or under the empty string for those that count all payments. */
  private readonly byBudget = new Map<string, Map<string, MeterEntry[]>>();
  private readonly changed = new Set<MeterEntry>();

  find({ budgetId, key, payee, recipient }: MeterId): MeterEntry | undefined {
    return this.byBudget
      .get(budgetId)
      ?.get(recipient ?? payee ?? '')
      ?.find(({ id }) => id.key === key && id.payee === payee && id.recipient === recipient);
  }

  /** One that is here already stays, since it may be newer. */
  add(id: MeterId, meter: Meter, isKept: boolean): MeterEntry {
    const known = this.find(id);
    if (known) return known;
    const entry = { id, meter, isKept };
    const byScope = this.byBudget.get(id.budgetId) ?? new Map<string, MeterEntry[]>();
    this.byBudget.set(id.budgetId, byScope);
    for (const scope of isWhole(id) ? [''] : new Set([id.payee, id.recipient]))
      if (scope !== undefined) byScope.set(scope, [...(byScope.get(scope) ?? []), entry]);
    return entry;
  }

  /** With a negative sign it takes the charge out. Only windows that it was decided in count it. */
  count(charge: Charge, sign: 1 | -1): void {
    const { payee, recipient, decidedAtMs, payAtMs } = charge;
    for (const budgetId of charge.budgetIds) {
      const byScope = this.byBudget.get(budgetId);
      if (!byScope) continue;
      for (const entry of new Set(['', payee, recipient].flatMap((scope) => byScope.get(scope) ?? []))) {
        const { startMs, cents, count, oldestMs = Infinity, isOldestFreed } = entry.meter;
        const amount = amountIn(entry.id, charge);
        if (amount === undefined) continue;
        const tick = { atMs: payAtMs ?? decidedAtMs, cents: BigInt(sign) * amount, count: sign };
        if (payAtMs !== undefined) addTick((entry.timeline ??= emptyTimeline()).dated, tick);
        if (payAtMs !== undefined || decidedAtMs < startMs) continue;
        if (entry.timeline && decidedAtMs < entry.timeline.leavingUntilMs)
          addTick(entry.timeline.leaving, tick);
        entry.meter = {
          startMs,
          cents: cents + tick.cents,
          count: count + sign,
          oldestMs: Math.min(oldestMs, decidedAtMs),
          isOldestFreed: decidedAtMs <= oldestMs ? sign < 0 : isOldestFreed,
        };
        if (entry.isKept) this.changed.add(entry);
      }
    }
  }

  /** Moves the meters that need no history to their spans, and says what the others need. Give those to `shift`. */
  advance(spans: readonly Span[], isUnused: (budgetId: string) => boolean): Shift[] {
    const shifts = new Map<MeterEntry, Shift>();
    for (const span of spans) {
      const entry = this.add(span, emptyMeter(END_OF_TIME_MS), isWhole(span));
      // A new task would otherwise read all its root's payments in the window.
      if (isUnused(span.budgetId)) entry.meter = emptyMeter(span.startMs);
      const shift = shiftOf(span, entry.meter);
      if (shift) shifts.set(entry, shift);
      else entry.meter = { ...entry.meter, startMs: span.startMs };
    }
    return [...shifts.values()];
  }

  /** `rows` is how many payments had to be read for the sum. */
  shift({ span, base, sign }: Shift, moved: Sum & Pick<Meter, 'oldestMs'>, rows = moved.count): void {
    const entry = this.find(span) as MeterEntry;
    entry.meter = {
      startMs: span.startMs,
      cents: base.cents + BigInt(sign) * moved.cents,
      count: base.count + sign * moved.count,
      oldestMs: moved.oldestMs,
    };
    entry.isKept ||= rows > PAYMENTS_WORTH_KEEPING;
  }

  /** Has these saved as they stand now, also where no payment changes them. */
  keep(spans: readonly Span[]): void {
    for (const span of spans) {
      const entry = this.find(span);
      if (entry?.isKept) this.changed.add(entry);
    }
  }

  takeChanged(): Pick<MeterEntry, 'id' | 'meter'>[] {
    const changed = [...this.changed].map(({ id, meter }) => ({ id, meter }));
    this.changed.clear();
    return changed;
  }
}

function shiftOf(span: Span, meter: Meter): Shift | undefined {
  const { startMs, rollingMs } = span;
  if (rollingMs === undefined && meter.startMs === startMs) return undefined;
  // A new calendar period is nearly empty, so summing it is cheaper than subtracting the last.
  const base = rollingMs === undefined ? emptyMeter(END_OF_TIME_MS) : meter;
  // The start of a meter that is not new moves back when the database's clock does.
  if (startMs < base.startMs)
    return { span, base, sign: 1, fromMs: startMs, toMs: base.startMs, oldestFromMs: startMs };
  const { oldestMs = END_OF_TIME_MS, isOldestFreed } = base;
  if (oldestMs >= startMs && !isOldestFreed) return undefined;
  return { span, base, sign: -1, fromMs: oldestMs, toMs: startMs, oldestFromMs: Math.max(startMs, oldestMs) };
}
