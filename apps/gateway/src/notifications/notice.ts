import type { CloudEvent, EventData, NotificationKind, OutlayEvent } from '#contracts';

/** What people are told. It holds no reasoning or evidence, which could not be erased once sent. */
export interface Notice {
  readonly type: string;
  readonly title: string;
  readonly message: string;
  /** The console's page, as it follows `#`. */
  readonly page: string;
  readonly facts: Readonly<Record<string, string | number | undefined>>;
}

export interface Occasion {
  readonly kind: NotificationKind;
  /** Occasions with one subject are told once. */
  readonly subject: string;
  readonly notice: Notice;
}

export const NOTIFIED_TYPES = [
  'outlay.payment.held.v1',
  'outlay.budget.nearly-used.v1',
  'outlay.payment.outcome-recorded.v1',
  'outlay.payment.escalated.v1',
  'outlay.finding.opened.v1',
  'outlay.ledger.fault-found.v1',
] as const;

export const TEST_NOTICE: Notice = {
  type: 'test',
  title: 'A test from Outlay',
  message: 'Notifications reach this receiver.',
  page: '/notifications',
  facts: {},
};

/** Nearly every outcome is an ordinary one, whose signature would be checked for nothing. */
export function mayBeNews({ type, data }: CloudEvent): boolean {
  if (type !== 'outlay.payment.outcome-recorded.v1') return true;
  return (data as { outcome?: { status?: unknown } } | null | undefined)?.outcome?.status === 'unknown';
}

export function occasionOf(event: OutlayEvent): Occasion | undefined {
  const subject = event.id;
  switch (event.type) {
    case 'outlay.payment.held.v1':
      return { kind: 'hold', subject, notice: held(event.data) };
    case 'outlay.budget.nearly-used.v1':
      return { kind: 'budget', subject, notice: nearlyUsed(event.data) };
    case 'outlay.payment.outcome-recorded.v1':
      return event.data.outcome.status === 'unknown'
        ? { kind: 'unknown_outcome', subject: event.data.paymentId, notice: unknown(event.data) }
        : undefined;
    case 'outlay.payment.escalated.v1':
      return { kind: 'unknown_outcome', subject, notice: escalated(event.data) };
    case 'outlay.finding.opened.v1':
      return { kind: 'finding', subject, notice: finding(event.data) };
    case 'outlay.ledger.fault-found.v1':
      return { kind: 'ledger_fault', subject, notice: fault(event.data) };
    default:
      return undefined;
  }
}

function held({ paymentId, agent, instruction, expiresAt }: EventData<'outlay.payment.held.v1'>): Notice {
  const { amount, currency, payeeName } = instruction;
  return {
    type: 'payment.held',
    title: `${amount} ${currency} to ${payeeName} waits for approval`,
    message: `${agent} proposed it. Unless someone approves it, it expires at ${expiresAt}.`,
    page: `/approvals/${paymentId}`,
    facts: { paymentId, agent, amount, currency, payeeName, expiresAt },
  };
}

function nearlyUsed({
  mandateId,
  agent,
  currency,
  budget,
}: EventData<'outlay.budget.nearly-used.v1'>): Notice {
  return {
    type: 'budget.nearly_used',
    title: `The budget of ${agent} is nearly used`,
    message: `${budget.remaining} of ${budget.total} ${currency} is left.`,
    page: `/mandates/${mandateId}`,
    facts: { mandateId, agent, currency, ...budget },
  };
}

function unknown({ paymentId, transfer }: EventData<'outlay.payment.outcome-recorded.v1'>): Notice {
  const { amount, currency } = transfer;
  return {
    type: 'payment.unknown',
    title: `The outcome of a payment of ${amount} ${currency} is unknown`,
    message: 'PayPal may have sent it. The amount stays reserved while Outlay finds out.',
    page: `/trace/${paymentId}`,
    facts: { paymentId, amount, currency },
  };
}

function escalated({ paymentId, reason }: EventData<'outlay.payment.escalated.v1'>): Notice {
  return {
    type: 'payment.escalated',
    title: 'A person must resolve a payment',
    message: reason,
    page: `/trace/${paymentId}`,
    facts: { paymentId },
  };
}

function finding({ findingId, kind, message, paymentId }: EventData<'outlay.finding.opened.v1'>): Notice {
  return {
    type: 'finding.opened',
    title: "PayPal's records and the ledger disagree",
    message,
    page: '/reconciliation',
    facts: { findingId, kind, paymentId },
  };
}

function fault({ kind, message, first, last }: EventData<'outlay.ledger.fault-found.v1'>): Notice {
  return {
    type: 'ledger.fault_found',
    title: 'The ledger failed verification',
    message,
    page: '/ledger',
    facts: { kind, first, last },
  };
}
