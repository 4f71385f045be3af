import {
  scopedWindowsOf,
  windowsOf,
  type Limited,
  type Meter,
  type ScopedWindow,
  type Target,
  type Usage,
  type Window,
} from '#spending';
import type { Cents } from '#money';

type Measure = ScopedWindow['measure'];

export interface Charge {
  readonly cents: Cents;
  readonly atMs: number;
  readonly isUnattended: boolean;
  /** The tallies that hold it. */
  tallies: readonly Tally[];
  feeCents: Cents;
  isCounted: boolean;
}

function measured({ cents, feeCents, isUnattended }: Charge, measure: Measure): Cents {
  if (measure === 'cost') return cents + feeCents;
  return measure === 'amount' || isUnattended ? cents : 0n;
}

interface Cursor {
  readonly measure: Measure;
  /** The first charge within the window. */
  first: number;
  startMs: number;
  cents: Cents;
  count: number;
}

/** One budget's charges, or those of one payee or capture in it, in the order of their decisions. */
class Tally {
  total: Cents = 0n;
  readonly charges: Charge[] = [];
  private cursors: Map<string, Cursor> | undefined;

  change(charge: Charge, sign: 1 | -1): void {
    this.total += BigInt(sign) * measured(charge, 'cost');
    for (const cursor of this.cursors?.values() ?? []) move(cursor, charge, sign);
  }

  meter({ key, startMs }: Window, measure: Measure): Meter {
    const cursor = this.cursors?.get(key) ?? this.newCursor(key, measure);
    for (
      let charge = this.charges[cursor.first];
      charge && charge.atMs < startMs;
      charge = this.charges[++cursor.first]
    )
      if (charge.isCounted) move(cursor, charge, -1);
    cursor.startMs = Math.max(cursor.startMs, startMs);
    return { startMs, cents: cursor.cents, count: cursor.count, oldestMs: undefined };
  }

  private newCursor(key: string, measure: Measure): Cursor {
    const cursor = { measure, first: 0, startMs: 0, cents: 0n, count: 0 };
    for (const charge of this.charges) if (charge.isCounted) move(cursor, charge, 1);
    (this.cursors ??= new Map()).set(key, cursor);
    return cursor;
  }
}

function move(cursor: Cursor, charge: Charge, sign: 1 | -1): void {
  if (charge.atMs < cursor.startMs) return;
  cursor.cents += BigInt(sign) * measured(charge, cursor.measure);
  cursor.count += sign;
}

const keyOf = (budgetId: string, payee?: string, recipient?: string): string =>
  JSON.stringify([budgetId, payee, recipient]);

/** Budgets kept in memory, for a history that never happened. */
export class Totals {
  /** Each charge is in one tally of a key's list, so that a payee's and a recipient's can be added up. */
  private readonly tallies = new Map<string, Tally[]>();

  add(
    budgetIds: readonly string[],
    { cents, feeCents, atMs, isUnattended }: Omit<Charge, 'tallies' | 'isCounted'>,
    target: Target,
  ): Charge {
    const charge: Charge = { cents, feeCents, atMs, isUnattended, tallies: [], isCounted: true };
    this.extend(charge, budgetIds, target);
    return charge;
  }

  extend(charge: Charge, budgetIds: readonly string[], { payee, recipient, captureId }: Target): void {
    for (const id of budgetIds) {
      const [ofPayee, ofRecipient] = [keyOf(id, payee), keyOf(id, undefined, recipient)];
      // A refund's payee has many captures, and is never added up with one of them.
      const filings = captureId === undefined ? [[ofPayee, ofRecipient]] : [[ofPayee], [ofRecipient]];
      for (const keys of [[id], ...filings]) {
        const tally = this.tallyUnder(keys);
        tally.charges.splice(tally.charges.findLastIndex(({ atMs }) => atMs <= charge.atMs) + 1, 0, charge);
        tally.change(charge, 1);
        // Unlike `push`, this leaves no spare room in the array.
        charge.tallies = charge.tallies.concat(tally);
      }
    }
  }

  private tallyUnder(keys: readonly string[]): Tally {
    const lists = keys.map((key) => this.tallies.get(key) ?? []);
    const known = lists[0]?.find((tally) => lists.every((list) => list.includes(tally)));
    if (known) return known;
    const tally = new Tally();
    keys.forEach((key, at) => this.tallies.set(key, [...(lists[at] ?? []), tally]));
    return tally;
  }

  set(charge: Charge, isCounted: boolean, feeCents: Cents = charge.feeCents): void {
    if (charge.isCounted) for (const tally of charge.tallies) tally.change(charge, -1);
    Object.assign(charge, { isCounted, feeCents });
    if (isCounted) for (const tally of charge.tallies) tally.change(charge, 1);
  }

  usage(
    budgetId: string,
    limited: Limited,
    target: Target,
    nowMs: number,
    ofTiers: readonly ScopedWindow[] = [],
  ): Usage {
    const whole = this.tallies.get(budgetId) ?? [];
    const meters: Record<string, Meter> = {};
    for (const window of windowsOf(limited, nowMs)) meters[window.key] = sumOf(whole, window, 'cost');
    for (const window of [...scopedWindowsOf(limited, target, nowMs), ...ofTiers]) {
      const keys = [keyOf(budgetId, window.payee), keyOf(budgetId, undefined, window.recipient)];
      const tallies = new Set(keys.flatMap((key) => this.tallies.get(key) ?? []));
      meters[window.key] = sumOf([...tallies], window, window.measure);
    }
    return { reserved: 0n, spent: whole[0]?.total ?? 0n, fees: 0n, meters };
  }
}

function sumOf(tallies: readonly Tally[], window: Window, measure: Measure): Meter {
  const meters = tallies.map((tally) => tally.meter(window, measure));
  return {
    startMs: window.startMs,
    cents: meters.reduce((sum, { cents }) => sum + cents, 0n),
    count: meters.reduce((sum, { count }) => sum + count, 0),
    oldestMs: undefined,
  };
}
