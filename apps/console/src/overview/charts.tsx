import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Summary } from '#contracts';
import { toCents } from '#money';
import { counted, grouped, money, RULE_NAMES } from '#words';
import { centsAsMoney, utcDay } from '../text/format.js';
import { Empty } from '../ui/layout.js';
import { shareOf } from '../ui/share.js';
import { Table } from '../ui/table.js';

const DAY_MS = 86_400_000;

/** A chart for each currency, since they cannot be added. */
export function SpendingBars({ of: { from, spending }, days }: { of: Summary; days: number }): ReactNode {
  if (spending.length === 0)
    return <Empty title="Nothing has been paid">Payments appear here once PayPal confirms them.</Empty>;
  const calendar = Array.from({ length: days }, (_, nth) =>
    new Date(Date.parse(from) + nth * DAY_MS).toISOString().slice(0, 10),
  );
  return (
    <>
      {[...new Set(spending.map(({ currency }) => currency))].map((currency) => (
        <CurrencyBars
          key={currency}
          currency={currency}
          calendar={calendar}
          rows={spending.filter((row) => row.currency === currency)}
        />
      ))}
      <details>
        <summary>Show as a table</summary>
        <Table
          rows={spending}
          columns={[
            { name: 'Day', cell: ({ day }) => utcDay(day) },
            { name: 'Payments', kind: 'figure', cell: ({ count }) => count },
            { name: 'Paid', kind: 'figure', cell: ({ amount, currency }) => money(amount, currency) },
          ]}
        />
      </details>
    </>
  );
}

function CurrencyBars({
  currency,
  calendar,
  rows,
}: {
  currency: string;
  calendar: string[];
  rows: Summary['spending'];
}): ReactNode {
  const centsOn = new Map(rows.map(({ day, amount }) => [day, toCents(amount)]));
  const highest = [...centsOn.values()].reduce((a, b) => (a > b ? a : b));
  const total = [...centsOn.values()].reduce((a, b) => a + b);
  const spell = (cents: bigint): string => centsAsMoney(cents, currency);
  return (
    <figure>
      <figcaption className="total">
        <span className="amount">{spell(total)}</span>{' '}
        <span className="muted">
          in{' '}
          {counted(
            rows.reduce((sum, { count }) => sum + count, 0),
            'payment',
          )}
        </span>
      </figcaption>
      <div className="axis">Highest day: {spell(highest)}</div>
      <div className="day-bars" aria-hidden="true">
        {calendar.map((day) => {
          const cents = centsOn.get(day) ?? 0n;
          return (
            <div
              key={day}
              className="solid-fill"
              title={`${utcDay(day)}: ${spell(cents)}`}
              style={{ height: shareOf(cents, highest), minHeight: cents ? 2 : 0 }}
            />
          );
        })}
      </div>
      <div className="axis">
        <span>{calendar[0] && utcDay(calendar[0])}</span>
        <span>Today</span>
      </div>
    </figure>
  );
}

export function RefusalBars({ of: { refusals } }: { of: Summary }): ReactNode {
  if (refusals.length === 0) return <Empty title="Nothing has been refused" />;
  const most = BigInt(Math.max(...refusals.map(({ count }) => count)));
  return (
    <ol className="rule-bars">
      {Object.entries(RULE_NAMES).map(([rule, name]) => {
        const count = refusals.find((each) => each.rule === rule)?.count ?? 0;
        return (
          <li key={rule}>
            {count > 0 ? (
              <Link to={`/decisions?rule=${rule}`}>{name}</Link>
            ) : (
              <span className="muted">{name}</span>
            )}
            <div className="track">
              <div
                className="solid-fill"
                style={{ width: shareOf(BigInt(count), most), minWidth: count && 2 }}
              />
            </div>
            <span>{grouped(String(count))}</span>
          </li>
        );
      })}
    </ol>
  );
}
