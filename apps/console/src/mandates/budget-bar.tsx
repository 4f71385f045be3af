import type { ReactNode } from 'react';
import type { BudgetSnapshot, LimitUsage, Mandate } from '#contracts';
import { toCents } from '#money';
import { counted, describeLimit, money } from '#words';
import { centsAsMoney, when } from '../text/format.js';
import { Quoted } from '../ui/marks.js';
import { shareOf } from '../ui/share.js';

type Standing = Pick<BudgetSnapshot, 'budget'> &
  Pick<Mandate, 'currency'> &
  Partial<Pick<Mandate, 'status' | 'available' | 'supersededBy'>>;

/** What may still be spent, which is not always the cap less what was used. */
function restOf({
  budget: { total, spent, reserved, remaining, fees = '0' },
  currency,
  status,
  available,
  supersededBy,
}: Standing): string {
  const cap = money(total, currency);
  if (supersededBy) return 'Under this version alone';
  if (status === 'revoked' || status === 'superseded') return 'Nothing more can be spent';
  const excess = toCents(spent) + toCents(fees) + toCents(reserved) - toCents(total);
  if (excess > 0n) return `Nothing left: ${centsAsMoney(excess, currency)} over the cap of ${cap}`;
  return available === undefined
    ? `Left ${money(remaining, currency)} of ${cap}`
    : `Left ${money(available, currency)}, all that its parent has (its own cap is ${cap})`;
}

export function BudgetBar({ of }: { of: Standing }): ReactNode {
  const {
    budget: { total, spent, reserved, fees = '0' },
    currency,
  } = of;
  const width = (amount: string): { width: string } => ({ width: shareOf(toCents(amount), toCents(total)) });
  return (
    <div className="budget">
      <div className="track">
        <div className="solid-fill" style={width(spent)} />
        {toCents(fees) > 0n && <div className="fee-fill" style={width(fees)} />}
        <div className="hatched-fill" style={width(reserved)} />
      </div>
      <ul className="legend">
        <li>
          <i className="solid-fill" />
          <Quoted text={`Spent ${money(spent, currency)}`} />
        </li>
        {toCents(fees) > 0n && (
          <li>
            <i className="fee-fill" />
            <Quoted text={`Fees ${money(fees, currency)}`} />
          </li>
        )}
        <li>
          <i className="hatched-fill" />
          <Quoted text={`Reserved ${money(reserved, currency)}`} />
        </li>
        <li>
          <Quoted text={restOf(of)} />
        </li>
      </ul>
    </div>
  );
}

export function LimitBar({
  of: usage,
  currency,
}: {
  of: Omit<LimitUsage, 'resetsAt'> & Partial<LimitUsage>;
  currency: string;
}): ReactNode {
  const { maxAmount, maxCount = 0, usedAmount, usedCount, resetsAt } = usage;
  const width = maxAmount
    ? shareOf(toCents(usedAmount), toCents(maxAmount))
    : shareOf(BigInt(usedCount), BigInt(maxCount));
  return (
    <div className="budget">
      <strong>
        <Quoted text={describeLimit(usage, currency)} />
      </strong>
      <div className="track">
        <div className="solid-fill" style={{ width }} />
      </div>
      <p className="legend">
        <Quoted
          text={`Used ${money(usedAmount, currency)} in ${counted(usedCount, 'payment')}.${resetsAt ? ` Frees up on ${when(resetsAt)}.` : ''}`}
        />
      </p>
    </div>
  );
}
