import type { CurrencyTotals } from '#contracts';
import { centsRoundedUp, formatAmount } from '#money';

/** What was paid in one currency: by an agent, to a payee or, with neither, in all. */
export interface Subtotal {
  readonly currency: string;
  readonly agent: string | null;
  readonly payeeName: string | null;
  readonly payeeId: string | null;
  readonly account: string | null;
  readonly count: number;
  readonly sum: string;
}

export const spelled = (amount: string, currency: string): string =>
  formatAmount(centsRoundedUp(amount), currency);

const figuresOf = ({ count, sum, currency }: Subtotal) => ({ count, amount: spelled(sum, currency) });

export function totalsOf(rows: readonly Subtotal[]): CurrencyTotals[] {
  return rows
    .filter(({ agent, payeeName }) => agent === null && payeeName === null)
    .map((all) => {
      const parts = rows.filter(({ currency }) => currency === all.currency);
      return {
        currency: all.currency,
        ...figuresOf(all),
        byAgent: parts.flatMap((part) =>
          part.agent === null ? [] : { name: part.agent, ...figuresOf(part) },
        ),
        byPayee: parts.flatMap((part) => {
          const { payeeName: name, payeeId, account } = part;
          if (name === null) return [];
          return { name, payeeId: payeeId ?? undefined, account: account ?? undefined, ...figuresOf(part) };
        }),
      };
    });
}
