import { MOVEMENT_KINDS, type Statement } from '#contracts';
import { centsRoundedUp, formatAmount, type Cents } from '#money';
import type { StatementRow } from '#statements';

/** What a statement holds, counted as its rows pass. */
export class Tally {
  private readonly outgoing = new Map<string, { count: number; cents: Cents }>();
  private readonly otherKinds = new Map<string, number>();

  add({ kind, state, amount, currency }: StatementRow): void {
    const cents = kind === 'payment' && state !== 'failed' ? -centsRoundedUp(amount) : 0n;
    if (cents > 0n) {
      const before = this.outgoing.get(currency) ?? { count: 0, cents: 0n };
      this.outgoing.set(currency, { count: before.count + 1, cents: before.cents + cents });
    } else {
      this.otherKinds.set(kind, (this.otherKinds.get(kind) ?? 0) + 1);
    }
  }

  get totals(): Pick<Statement, 'payments' | 'others'> {
    return {
      payments: [...this.outgoing]
        .sort(([left], [right]) => left.localeCompare(right))
        .map(([currency, { count, cents }]) => ({ currency, count, amount: formatAmount(cents, currency) })),
      others: MOVEMENT_KINDS.map((kind) => ({ kind, count: this.otherKinds.get(kind) ?? 0 })).filter(
        ({ count }) => count > 0,
      ),
    };
  }
}
