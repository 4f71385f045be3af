import type { ReactNode } from 'react';
import type { EventData, NameOf, Operation, PayPalIds, Trace, TraceEvent } from '#contracts';
import { exactly, money, withMoney } from '../text/format.js';
import { STATUS_LABELS, type Label } from '../text/words.js';
import { Facts } from '../ui/layout.js';
import { Badge, Quoted } from '../ui/marks.js';
import { Chapter } from './chapter.js';

interface Step {
  readonly at: string;
  readonly label?: Label;
  readonly text?: string;
}

const ID_NAMES: Readonly<Record<keyof PayPalIds, string>> = {
  transactionId: 'Transaction',
  payoutBatchId: 'Payout batch',
  payoutItemId: 'Payout item',
  orderId: 'Order',
  captureId: 'Capture',
  refundId: 'Refund',
};
const REQUESTS: Readonly<Record<Operation, string>> = {
  payout: 'send the payout',
  create_order: 'create the order',
  capture: 'capture the order',
  refund: 'send the refund',
};

/** An event counts all calls for its payment, but creating an order is no attempt at capturing it. */
function attemptAt(operation: Operation, id: string, events: readonly TraceEvent[]): number {
  const calls = events.filter(
    ({ type, data }) =>
      type === 'outlay.payment.attempt-started.v1' &&
      (data as EventData<NameOf<typeof type>>).operation === operation,
  );
  return calls.findIndex((call) => call.id === id) + 1;
}

function stepOf({ id, type, data }: TraceEvent, { webhooks, events }: Trace): Omit<Step, 'at'> | undefined {
  const webhook = webhooks.find((each) => each.id === id);
  if (webhook) {
    return webhook.matched
      ? { text: 'PayPal sent a webhook about it.' }
      : {
          label: { tone: 'doubt', text: 'Unmatched' },
          text: 'A webhook names this reference, but no PayPal id of a payment of ours.',
        };
  }
  switch (type) {
    case 'outlay.payment.attempt-started.v1': {
      const { operation } = data as EventData<NameOf<typeof type>>;
      const attempt = attemptAt(operation, id, events);
      return {
        text: `Outlay asked PayPal to ${REQUESTS[operation]}${attempt > 1 ? ` (attempt ${attempt})` : ''}.`,
      };
    }
    case 'outlay.payment.attempt-refused.v1':
      return { text: `That attempt did nothing. ${(data as EventData<NameOf<typeof type>>).detail}` };
    case 'outlay.payment.batch-left.v1':
      return { text: 'PayPal refused its batch as a whole, so it goes into a smaller one.' };
    case 'outlay.payment.attempt-presumed.v1':
      return { text: 'The database was restored, so an attempt may have been made whose record is lost.' };
    case 'outlay.payment.outcome-recorded.v1': {
      const { status, detail, resolution } = (data as EventData<NameOf<typeof type>>).outcome;
      return {
        label: STATUS_LABELS[status],
        text: resolution
          ? `Settled by ${resolution.by.name}: ${resolution.reason}`
          : (detail ?? (status === 'paid' ? 'PayPal confirmed that the money moved.' : undefined)),
      };
    }
    case 'outlay.payment.escalated.v1':
      return {
        label: { tone: 'doubt', text: 'Needs a person' },
        text: (data as EventData<NameOf<typeof type>>).reason,
      };
    case 'outlay.finding.opened.v1':
      return {
        label: { tone: 'bad', text: 'Finding' },
        text: withMoney((data as EventData<NameOf<typeof type>>).message),
      };
    case 'outlay.finding.closed.v1':
      return { text: "A finding closed: PayPal's records and the ledger agree on it now." };
    default:
      return undefined;
  }
}

export function AtPayPal({ trace }: { trace: Trace }): ReactNode {
  const { events, outcomes, status } = trace;
  const steps = events.flatMap((event): Step[] => {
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
          {status === 'approved' || status === 'held'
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
