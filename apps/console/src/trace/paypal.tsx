import type { ReactNode } from 'react';
import type { PayPalIds, Trace } from '#contracts';
import { eventsIn, money, stepOf } from '#words';
import { exactly } from '../text/format.js';
import { Facts } from '../ui/layout.js';
import { Badge, Quoted } from '../ui/marks.js';
import { Chapter } from './chapter.js';

const ID_NAMES: Readonly<Record<keyof PayPalIds, string>> = {
  transactionId: 'Transaction',
  payoutBatchId: 'Payout batch',
  payoutItemId: 'Payout item',
  orderId: 'Order',
  captureId: 'Capture',
  refundId: 'Refund',
};

export function AtPayPal({ trace }: { trace: Trace }): ReactNode {
  const { outcomes, status } = trace;
  const steps = eventsIn(trace).flatMap((event) => {
    const step = stepOf(event, trace);
    return step ? [{ ...step, at: event.time }] : [];
  });
  const { paypalIds = {}, fee, approvalUrl = '' } = outcomes.at(-1) ?? {};
  const ids = Object.entries(ID_NAMES).map(([kind, name]): [string, ReactNode] => {
    const id = paypalIds[kind as keyof PayPalIds];
    return [name, id && <code>{id}</code>];
  });
  return (
    <Chapter title="At PayPal">
      {steps.length === 0 ? (
        <p className="muted">
          {status === 'approved' || status === 'held' || status === 'scheduled'
            ? 'No call to PayPal is on record yet.'
            : 'Outlay did not call PayPal.'}
        </p>
      ) : (
        <ol className="steps">
          {steps.map(({ at, label, text }, nth) => (
            <li key={nth}>
              <span className="muted">{exactly(at)}</span>
              <span>
                {label && <Badge {...label} />} {text && <Quoted text={text} />}
              </span>
            </li>
          ))}
        </ol>
      )}
      {status === 'awaiting_payer' && /^https?:\/\//.test(approvalUrl) && (
        <p>
          <a href={approvalUrl} target="_blank" rel="noreferrer">
            Confirm the order at PayPal
          </a>
        </p>
      )}
      {outcomes.length > 0 && (
        <Facts
          across
          of={{ ...Object.fromEntries(ids), "PayPal's fee": fee && money(fee.amount, fee.currency) }}
        />
      )}
    </Chapter>
  );
}
