import type { EventData, EventType, NotificationKind, OutlayEvent, Topic } from '#contracts';
import { describeTier } from '#spending';

/** What people are told. It holds no reasoning or evidence, which could not be erased once sent. */
export interface Notice {
  readonly type: string;
  readonly title: string;
  readonly message: string;
  /** The console's page, as it follows `#`. */
  readonly page: string;
  readonly facts: Readonly<Record<string, string | number | undefined>>;
}

export interface NotificationTrigger {
  readonly kind: NotificationKind;
  /** Triggers with one subject are told once. */
  readonly subject: string;
  readonly notice: Notice;
}

export const NOTIFIED_TOPICS: readonly Topic[] = ['mandates', 'payments', 'findings', 'alerts'];

export const NOTIFIED_TYPES = [
  'payment.held',
  'payment.approved',
  'payment.rejected',
  'payment.hold-expired',
  'payee.requested',
  'budget.nearly-used',
  'payment.fee-exceeded',
  'payment.outcome-recorded',
  'payment.escalated',
  'executor.halted',
  'rail.paused',
  'finding.opened',
  'finding.withdrawal-opened',
  'ledger.fault-found',
  'ledger.witness-failed',
] as const;

export const TEST_NOTICE: Notice = {
  type: 'test',
  title: 'A test from Outlay',
  message: 'Notifications reach this receiver.',
  page: '/notifications',
  facts: {},
};

/** Nearly every approval and outcome is an ordinary one, which would be parsed and checked for nothing. Canonical JSON has one spelling. */
export function mayTrigger(type: EventType, message: Buffer): boolean {
  if (type === 'payment.approved') return message.includes('"review":');
  return type !== 'payment.outcome-recorded' || message.includes('"status":"unknown"');
}

export function triggerOf(event: OutlayEvent): NotificationTrigger | undefined {
  const subject = event.id;
  switch (event.type) {
    case 'payment.held':
      return { kind: 'hold', subject, notice: held(event.data) };
    case 'payee.requested':
      // An import is told of once, but a changed account always.
      return (event.data.batch?.nth ?? 1) === 1 || event.data.replacesAccount
        ? { kind: 'hold', subject, notice: payeeRequest(event.data) }
        : undefined;
    case 'budget.nearly-used':
      return { kind: 'budget', subject, notice: nearlyUsed(event.data) };
    case 'payment.fee-exceeded':
      return { kind: 'budget', subject, notice: feeExceeded(event.data) };
    case 'payment.outcome-recorded':
      return event.data.outcome.status === 'unknown'
        ? { kind: 'unknown_outcome', subject: event.data.paymentId, notice: unknown(event.data) }
        : undefined;
    case 'payment.escalated':
      return { kind: 'unknown_outcome', subject, notice: escalated(event.data) };
    case 'executor.halted':
      return { kind: 'finding', subject, notice: halted(event.data) };
    case 'rail.paused':
      return { kind: 'budget', subject, notice: railPaused(event.data) };
    case 'finding.opened':
    case 'finding.withdrawal-opened':
      return { kind: 'finding', subject, notice: finding(event.data) };
    case 'ledger.fault-found':
      return { kind: 'ledger_fault', subject, notice: fault(event.data) };
    case 'ledger.witness-failed':
      return { kind: 'ledger_fault', subject, notice: witnessFailed(event.data) };
    default:
      return undefined;
  }
}

function held({
  paymentId,
  agent,
  instruction,
  expiresAt,
  tiers,
  concerns = [],
}: EventData<'payment.held'>): Notice {
  const why = concerns.map(({ message }) => ` ${message}`).join('');
  const needs = tiers?.length ? ` It needs ${[...new Set(tiers.map(describeTier))].join(', and ')}.` : '';
  const { amount, currency, payeeName } = instruction;
  return {
    type: 'payment.held',
    title: `${amount} ${currency} to ${payeeName} waits for approval`,
    message: `${agent} proposed it.${why}${needs} Unless someone approves it, it expires at ${expiresAt}.`,
    page: `/approvals/${paymentId}`,
    facts: { paymentId, agent, amount, currency, payeeName, expiresAt, reason: concerns[0]?.reason },
  };
}

function payeeRequest(request: EventData<'payee.requested'>): Notice {
  const { payeeId, version, name, account, replacesAccount, askedBy, batch } = request;
  const others =
    batch?.nth === 1 && batch.of > 1 ? ` It is one of ${batch.of} that were asked for together.` : '';
  const change = replacesAccount
    ? `to change it from ${replacesAccount} to ${account}. Confirm that with the supplier, by a number or address that you already had`
    : `for it, with the account ${account}`;
  return {
    type: 'payee.requested',
    title: replacesAccount
      ? `A new account for ${name} waits for approval`
      : `The payee ${name} waits for approval`,
    message: `${askedBy.name} asked ${change}.${others} "outlay payee show" has the request.`,
    page: '/payees?status=pending',
    facts: { payeeId, version, name, account, replacesAccount, askedBy: askedBy.name, requests: batch?.of },
  };
}

function nearlyUsed({ mandateId, agent, currency, budget }: EventData<'budget.nearly-used'>): Notice {
  return {
    type: 'budget.nearly_used',
    title: `The budget of ${agent} is nearly used`,
    message: `${budget.remaining} of ${budget.total} ${currency} is left.`,
    page: `/mandates/${mandateId}`,
    facts: { mandateId, agent, currency, ...budget },
  };
}

function feeExceeded({ paymentId, agent, allowance, fee }: EventData<'payment.fee-exceeded'>): Notice {
  return {
    type: 'payment.fee_exceeded',
    title: "PayPal's fee was more than was reserved for it",
    message:
      `It charged ${fee.amount} ${fee.currency} for a payout of ${agent}, and ${allowance.amount} ${allowance.currency} was reserved. ` +
      'Caps can be passed by the difference until OUTLAY_PAYOUT_FEE_PERCENT or OUTLAY_PAYOUT_FEE_MINIMUM is raised.',
    page: `/trace/${paymentId}`,
    facts: {
      paymentId,
      agent,
      allowance: allowance.amount,
      currency: allowance.currency,
      fee: fee.amount,
      feeCurrency: fee.currency,
    },
  };
}

function unknown({ paymentId, transfer }: EventData<'payment.outcome-recorded'>): Notice {
  const { amount, currency } = transfer;
  return {
    type: 'payment.unknown',
    title: `The outcome of a payment of ${amount} ${currency} is unknown`,
    message: 'PayPal may have sent it. The amount stays reserved while Outlay finds out.',
    page: `/trace/${paymentId}`,
    facts: { paymentId, amount, currency },
  };
}

function escalated({ paymentId, reason }: EventData<'payment.escalated'>): Notice {
  return {
    type: 'payment.escalated',
    title: 'A person must resolve a payment',
    message: reason,
    page: `/trace/${paymentId}`,
    facts: { paymentId },
  };
}

function halted({ message, references }: EventData<'executor.halted'>): Notice {
  return {
    type: 'executor.halted',
    title: 'PayPal has a payment that the database does not, so spending is frozen',
    message,
    page: '/',
    facts: { references: references.slice(0, 10).join(', ') },
  };
}

function railPaused({ rail, currency, code, message }: EventData<'rail.paused'>): Notice {
  return {
    type: 'rail.paused',
    title: `PayPal refuses ${rail}s${currency ? ` in ${currency}` : ''}, so they wait`,
    message,
    page: '/',
    facts: { rail, currency, code },
  };
}

function finding({
  findingId,
  kind,
  message,
  paymentId,
}: EventData<'finding.opened' | 'finding.withdrawal-opened'>): Notice {
  return {
    type: 'finding.opened',
    title: kind === 'withdrawal' ? 'A withdrawal needs review' : "PayPal's records and the ledger disagree",
    message,
    page: '/reconciliation',
    facts: { findingId, kind, paymentId },
  };
}

function fault({ kind, message, first, last }: EventData<'ledger.fault-found'>): Notice {
  return {
    type: 'ledger.fault_found',
    title: 'The ledger failed verification',
    message,
    page: '/ledger',
    facts: { kind, first, last },
  };
}

function witnessFailed({ witness, message }: EventData<'ledger.witness-failed'>): Notice {
  return {
    type: 'ledger.witness_failed',
    title: "A witness does not cosign the ledger's checkpoints",
    message,
    page: '/ledger',
    facts: { witness },
  };
}
