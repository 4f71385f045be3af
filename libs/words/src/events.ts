import type { DomainEvent, EventData, Operation, Trace, TraceEvent } from '#contracts';
import { money, withMoney } from './figures.js';
import { STATUS_LABELS, type Label } from './labels.js';

export type NamedEvent = Omit<TraceEvent, 'type' | 'data'> & DomainEvent;

/** A trace gives each event the type that was signed, with its version. */
export const eventsIn = ({ events }: Trace): NamedEvent[] =>
  events.map(
    (event) =>
      ({
        ...event,
        data: event.data ?? {},
        type: event.type.replace(/^outlay\.|\.v\d+$/g, ''),
      }) as NamedEvent,
  );

export interface Step {
  readonly label?: Label;
  readonly text?: string;
}

const REQUESTS: Readonly<Record<Operation, string>> = {
  payout: 'send the payout',
  create_order: 'create the order',
  capture: 'capture the order',
  refund: 'send the refund',
};

/** An event counts all calls for its payment, but creating an order is no attempt at capturing it. */
function describeAttempt(operation: Operation, id: string, trace: Trace): string {
  const calls = eventsIn(trace).filter(
    ({ type, data }) => type === 'payment.attempt-started' && data.operation === operation,
  );
  const attempt = calls.findIndex((call) => call.id === id) + 1;
  return `Outlay asked PayPal to ${REQUESTS[operation]}${attempt > 1 ? ` (attempt ${attempt})` : ''}.`;
}

function describeExcessFee({ fee, allowance }: EventData<'payment.fee-exceeded'>): string {
  return `PayPal charged ${money(fee.amount, fee.currency)}, and ${money(allowance.amount, allowance.currency)} was reserved for its fee.`;
}

/** What an event says of the dealings with PayPal. Undefined for any other. */
export function stepOf(event: NamedEvent, trace: Trace): Step | undefined {
  try {
    return wordsFor(event, trace);
  } catch {
    // An altered record can hold anything, and the rest of the trace must still say that it was altered.
    return {
      label: { tone: 'bad', text: 'Unreadable' },
      text: `Record ${event.index} is not as Outlay writes it.`,
    };
  }
}

function wordsFor({ id, type, data }: NamedEvent, trace: Trace): Step | undefined {
  const webhook = trace.webhooks.find((each) => each.id === id);
  if (webhook) {
    return webhook.matched
      ? { text: 'PayPal sent a webhook about it.' }
      : {
          label: { tone: 'doubt', text: 'Unmatched' },
          text: 'A webhook names this reference, but no PayPal id of a payment of ours.',
        };
  }
  switch (type) {
    case 'payment.attempt-started':
      return { text: describeAttempt(data.operation, id, trace) };
    case 'payment.attempt-refused':
      return { text: `That attempt did nothing. ${data.detail}` };
    case 'payment.batch-left':
      return {
        text: data.maxItems
          ? 'PayPal refused its batch as a whole, so it goes into a smaller one.'
          : "PayPal's batch does not hold it, so none of those attempts paid it.",
      };
    case 'sending.stopped':
      return {
        label:
          data.effect === 'wait' ? { tone: 'waiting', text: 'Waits' } : { tone: 'quiet', text: 'Stopped' },
        text: `${data.message} By ${data.by.name}.`,
      };
    case 'sending.released':
      return { text: `${data.by.name} released it when a pause or the freeze was lifted.` };
    case 'sending.renewed':
      return { text: `Its mandate still allowed it, so its approval was renewed until ${data.deadline}.` };
    case 'sending.lapsed':
      return { text: `Its approval was not renewed. ${data.message}` };
    case 'rail.paused':
      return { label: { tone: 'doubt', text: 'PayPal refuses' }, text: data.message };
    case 'executor.halted':
      return { label: { tone: 'bad', text: 'Sending halted' }, text: data.message };
    case 'executor.resumed':
      return { text: `${data.by.name} lifted the freeze, and sending resumed.` };
    case 'payment.attempt-presumed':
      return { text: 'The database was restored, so an attempt may have been made whose record is lost.' };
    case 'payment.outcome-recorded': {
      const { status, detail, resolution } = data.outcome;
      if (data.stop)
        return { label: { tone: 'quiet', text: 'Not sent' }, text: `${detail} By ${data.stop.by.name}.` };
      return {
        label: STATUS_LABELS[status],
        text: resolution
          ? `Settled by ${resolution.by.name}: ${resolution.reason}`
          : (detail ?? (status === 'paid' ? 'PayPal confirmed that the money moved.' : undefined)),
      };
    }
    case 'payment.fee-exceeded':
      return { label: { tone: 'doubt', text: 'Higher fee' }, text: describeExcessFee(data) };
    case 'payment.escalated':
      return { label: { tone: 'doubt', text: 'Needs a person' }, text: data.reason };
    case 'finding.opened':
      return { label: { tone: 'bad', text: 'Finding' }, text: withMoney(data.message) };
    case 'finding.closed':
      return { text: "A finding closed: PayPal's records and the ledger agree on it now." };
    default:
      return undefined;
  }
}
