import { scopeOf, windowOf, type Limited, type Meter, type Scopes, type Usage } from '#mandate-rules';
import type { Cents } from '#money';

export interface Charge {
  readonly cents: Cents;
  readonly atMs: number;
  /** The tallies that hold it. */
  readonly tallies: Tally[];
  isCounted: boolean;
}

interface Cursor {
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

  change({ cents, atMs }: Charge, sign: 1 | -1): void {
    this.total += BigInt(sign) * cents;
    for (const cursor of this.cursors?.values() ?? []) {
      if (atMs < cursor.startMs) continue;
      cursor.cents += BigInt(sign) * cents;
      cursor.count += sign;
    }
  }

  meter(key: string, startMs: number): Meter {
    const cursor = this.cursors?.get(key) ?? this.newCursor(key);
    for (
      let charge = this.charges[cursor.first];
      charge && charge.atMs < startMs;
      charge = this.charges[++cursor.first]
    ) {
      if (!charge.isCounted || charge.atMs < cursor.startMs) continue;
      cursor.cents -= charge.cents;
      cursor.count--;
    }
    cursor.startMs = Math.max(cursor.startMs, startMs);
    return { startMs, cents: cursor.cents, count: cursor.count, oldestMs: undefined };
  }

  private newCursor(key: string): Cursor {
    const cursor = {
      first: 0,
      startMs: 0,
      cents: this.total,
      count: this.charges.filter(({ isCounted }) => isCounted).length,
    };
    (this.cursors ??= new Map()).set(key, cursor);
    return cursor;
  }
}

const keyOf = (...parts: (string | undefined)[]): string => JSON.stringify(parts);

/** Budgets kept in memory, for a history that never happened. */
export class Totals {
  private readonly tallies = new Map<string, Tally>();

  add(budgetIds: readonly string[], cents: Cents, atMs: number, scopes: Scopes): Charge {
    const charge: Charge = { cents, atMs, tallies: [], isCounted: true };
    this.extend(charge, budgetIds, scopes);
    return charge;
  }

  extend(charge: Charge, budgetIds: readonly string[], { payee, captureId }: Scopes): void {
    for (const id of budgetIds) {
      const keys = [
        id,
        keyOf(id, 'payee', payee),
        ...(captureId === undefined ? [] : [keyOf(id, 'capture', captureId)]),
      ];
      for (const key of keys) {
        const tally = this.tallies.get(key) ?? new Tally();
        this.tallies.set(key, tally);
        tally.charges.splice(tally.charges.findLastIndex(({ atMs }) => atMs <= charge.atMs) + 1, 0, charge);
        tally.change(charge, 1);
        charge.tallies.push(tally);
      }
    }
  }

  set(charge: Charge, isCounted: boolean): void {
    if (charge.isCounted === isCounted) return;
    charge.isCounted = isCounted;
    for (const tally of charge.tallies) tally.change(charge, isCounted ? 1 : -1);
  }

  usage(budgetId: string, { limits = [], timeZone }: Limited, scopes: Scopes, nowMs: number): Usage {
    const meters = limits.map((limit): [string, Meter] => {
      const { key, startMs } = windowOf(limit, timeZone, nowMs);
      const tally = this.tallies.get(
        limit.per ? keyOf(budgetId, limit.per, scopeOf(limit.per, scopes)) : budgetId,
      );
      return [key, tally?.meter(key, startMs) ?? { startMs, cents: 0n, count: 0, oldestMs: undefined }];
    });
    return {
      reserved: 0n,
      spent: this.tallies.get(budgetId)?.total ?? 0n,
      meters: Object.fromEntries(meters),
    };
  }
}
