import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { StopReport } from '#contracts';
import { money, withMoney } from '#words';
import { linkTo } from '../shell/address.js';
import type { Receipt } from '../ui/receipt.js';

const SHOWN = 10;

/** What a stop did to approved payments, with those that it may have come too late for. */
export function Recalled({ of: { recall, inFlight, inFlightCount } }: { of: StopReport }): ReactNode {
  return (
    <>
      <p>{withMoney(recall.message)}</p>
      {inFlightCount > 0 && (
        <p className="actions">
          May still complete:
          {inFlight.slice(0, SHOWN).map(({ id, amount, currency }) => (
            <Link key={id} to={linkTo('trace', id)}>
              {money(amount, currency)}
            </Link>
          ))}
          {inFlightCount > SHOWN && `and ${inFlightCount - SHOWN} more`}
        </p>
      )}
    </>
  );
}

export const receiptOfStop = (title: string, report: StopReport, more?: ReactNode): Receipt => ({
  tone: report.recall.confirmed ? 'quiet' : 'doubt',
  title,
  detail: (
    <>
      {more}
      <Recalled of={report} />
    </>
  ),
});
