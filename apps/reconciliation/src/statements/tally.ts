import { MOVEMENT_KINDS, PAID_OUT_KINDS, type PaidOut, type Statement } from '#contracts';
import { centsRoundedUp, formatAmount, type Cents } from '#money';
import type { StatementRow } from '#statements';

export interface Totals extends Pick<Statement, 'payments' | 'others'> {
  readonly paidOut: PaidOut[];
}

type Sums = Map<StatementRow['kind'], { count: number; cents: Cents }>;

function paidOutIn(currency: string, sums: Sums): PaidOut {
  const parts = PAID_OUT_KINDS.flatMap((kind) => {
    const sum = sums.get(kind);
    return sum ? [{ kind, ...sum }] : [];
  });
  const total = parts.reduce((all, { cents }) => all + cents, 0n);
  return {
    currency,
    amount: formatAmount(total, currency),
    parts: parts.map(({ cents, ...part }) => ({ ...part, amount: formatAmount(cents, currency) })),
  };
}

/** What a statement holds, counted as its rows pass. */
export class Tally {
  private readonly byCurrency = new Map<string, Sums>();
  private readonly otherKinds = new Map<string, number>();

  add({ kind, state, amount, currency, fee }: StatementRow): void {
    const hasMoved = state !== 'failed' && kind !== 'memo';
    const isOut =
      hasMoved && PAID_OUT_KINDS.some((each) => each === kind) && this.debit(kind, amount, currency);
    if (hasMoved && fee) this.debit('fee', fee.amount, fee.currency);
    if (!isOut || kind !== 'payment') this.otherKinds.set(kind, (this.otherKinds.get(kind) ?? 0) + 1);
  }

  get totals(): Totals {
    const paidOut = [...this.byCurrency]
      .sort(([left], [right]) => left.localeCompare(right))
      .map(([currency, sums]) => paidOutIn(currency, sums));
    return {
      paidOut,
      payments: paidOut.flatMap(({ currency, parts }) =>
        parts
          .filter(({ kind }) => kind === 'payment')
          .map(({ count, amount }) => ({ currency, count, amount })),
      ),
      others: MOVEMENT_KINDS.map((kind) => ({ kind, count: this.otherKinds.get(kind) ?? 0 })).filter(
        ({ count }) => count > 0,
      ),
    };
  }

  /** Counts the amount if it is a debit, and says whether it was. */
  private debit(kind: StatementRow['kind'], amount: string, currency: string): boolean {
    const cents = -centsRoundedUp(amount);
    if (cents <= 0n) return false;
    const sums: Sums = this.byCurrency.get(currency) ?? (new Map() as Sums);
    const before = sums.get(kind) ?? { count: 0, cents: 0n };
    this.byCurrency.set(currency, sums.set(kind, { count: before.count + 1, cents: before.cents + cents }));
    return true;
  }
}
