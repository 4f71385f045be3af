import type { ReactNode } from 'react';
import type { Budget } from '#contracts';
import { toCents } from '#money';
import { grouped, money } from '../text/format.js';
import { shareOf } from '../ui/share.js';

export function BudgetBar({
  budget: { total, spent, reserved, remaining },
  currency,
}: {
  budget: Budget;
  currency: string;
}): ReactNode {
  const width = (amount: string): { width: string } => ({ width: shareOf(toCents(amount), toCents(total)) });
  return (
    <div className="budget">
      <div className="track">
        <div className="solid-fill" style={width(spent)} />
        <div className="hatched-fill" style={width(reserved)} />
      </div>
      <ul className="legend">
        <li>
          <i className="solid-fill" />
          Spent <strong>{grouped(spent)}</strong>
        </li>
        <li>
          <i className="hatched-fill" />
          Reserved <strong>{grouped(reserved)}</strong>
        </li>
        <li>
          <i />
          Left <strong>{grouped(remaining)}</strong> of {money(total, currency)}
        </li>
      </ul>
    </div>
  );
}
