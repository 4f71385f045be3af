import type { EventData, EventType, NotificationKind, OutlayEvent, Topic } from '#contracts';
import { describeTiers } from '#spending';
import { describeLimit, describeUsage } from '#words';
import { RUN_TYPES } from './run-notices.js';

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
  /** For the kind `payment`, which a receiver may want of some agents only. */
  readonly agent?: string;
  readonly notice: Notice;
}

export const NOTIFIED_TOPICS: readonly Topic[] = ['mandates', 'payments', 'findings', 'alerts'];

export const TEST_NOTICE: Notice = {
  type: 'test',
  title: 'A test from Outlay',
  message: 'Notifications reach this receiver.',
  page: '/notifications',
  facts: {},
};

/**
 * Nearly every approval and outcome is an ordinary one, and a run has up to 50,000 items, which would all be parsed and checked
 * for nothing. Canonical JSON has one spelling, and no text of a proposal can pass for an object.
 */
export function mayTrigger(type: EventType, message: Buffer): boolean {
  if (type === 'payment.approved' && !message.includes('"review":') && !message.includes('"payAt":'))
    return false;
  if (type === 'payment.approved' || type === 'payment.held' || type === 'payment.scheduled')
    return !message.includes('"run":{');
  if (type === 'payment.rejected' || type === 'payment.hold-expired') return !message.includes('"runId":');
  return type !== 'payment.outcome-recorded' || message.includes('"status":"unknown"');
}

/** The subject is the event, unless another is given. */
type Told = Notice & { readonly kind: NotificationKind; readonly subject?: string };

/** What befalls one item of a run tends to befall thousands, so only the first is told of. */
function oncePerRun(runId: string | undefined, told: Told): Told {
  if (runId === undefined) return told;
  return {
    ...told,
    subject: `${told.type} ${runId}`,
    message: `${told.message} It is an item of the run ${runId}, and no message follows for others of that run.`,
    page: `/runs/${runId}`,
    facts: { ...told.facts, runId },
  };
}

const finding = ({
  findingId,
  kind,
  message,
  paymentId,
}: EventData<'finding.opened' | 'finding.withdrawal-opened'>): Told => ({
  kind: 'finding',
  type: 'finding.opened',
  title: kind === 'withdrawal' ? 'A withdrawal needs review' : "PayPal's records and the ledger disagree",
  message,
  page: '/reconciliation',
  facts: { findingId, kind, paymentId },
});

const NOTICES: { readonly [Type in EventType]?: (data: EventData<Type>) => Told | undefined } = {
  'payment.held': ({ paymentId, agent, instruction, expiresAt, tiers, concerns = [], run }) => {
    if (run) return undefined;
    const why = concerns.map(({ message }) => ` ${message}`).join('');
    const needs = tiers?.length ? ` It needs ${describeTiers(tiers)}.` : '';
    const { amount, currency, payeeName } = instruction;
    return {
      kind: 'hold',
      type: 'payment.held',
      title: `${amount} ${currency} to ${payeeName} waits for approval`,
      message: `${agent} proposed it.${why}${needs} Unless someone approves it, it expires at ${expiresAt}.`,
      page: `/approvals/${paymentId}`,
      facts: { paymentId, agent, amount, currency, payeeName, expiresAt, reason: concerns[0]?.reason },
    };
  },
  'payee.requested': ({ payeeId, version, name, account, replacesAccount, askedBy, batch }) => {
    // An import is told of once, but a changed account always.
    if ((batch?.nth ?? 1) !== 1 && !replacesAccount) return undefined;
    const others =
      batch?.nth === 1 && batch.of > 1 ? ` It is one of ${batch.of} that were asked for together.` : '';
    const change = replacesAccount
      ? `to change it from ${replacesAccount} to ${account}. Confirm that with the supplier, by a number or address that you already had`
      : `for it, with the account ${account}`;
    return {
      kind: 'hold',
      type: 'payee.requested',
      title: replacesAccount
        ? `A new account for ${name} waits for approval`
        : `The payee ${name} waits for approval`,
      message: `${askedBy.name} asked ${change}.${others} "outlay payee show" has the request.`,
      page: '/payees?status=pending',
      facts: { payeeId, version, name, account, replacesAccount, askedBy: askedBy.name, requests: batch?.of },
    };
  },
  'budget.nearly-used': ({ mandateId, agent, currency, budget }) => ({
    kind: 'budget',
    type: 'budget.nearly_used',
    title: `The budget of ${agent} is nearly used`,
    message: `${budget.remaining} of ${budget.total} ${currency} is left.`,
    page: `/mandates/${mandateId}`,
    facts: { mandateId, agent, currency, ...budget },
  }),
  'limit.nearly-used': ({ rootId, mandateId, agent, budget, currency, limit, at }) => ({
    kind: 'budget',
    // A rolling limit can cross the line again with every payment, so it is told of once a day.
    subject: JSON.stringify([
      budget ?? rootId,
      describeLimit(limit, currency),
      limit.period ? limit.resetsAt : at.slice(0, 10),
    ]),
    type: 'budget.nearly_used',
    title: budget
      ? `The shared budget ${JSON.stringify(budget)} is nearly used`
      : `A limit of ${agent} is nearly used`,
    message: `${describeUsage(limit, currency)}.${limit.period ? ` It resets at ${limit.resetsAt}.` : ''}`,
    page: budget ? '/budgets' : `/mandates/${mandateId}`,
    facts: { mandateId, agent, budget, currency, ...limit, resetsAt: limit.resetsAt ?? undefined },
  }),
  'payment.fee-exceeded': ({ paymentId, agent, allowance, fee, runId }) =>
    oncePerRun(runId, {
      kind: 'budget',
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
    }),
  'payment.outcome-recorded': ({ paymentId, outcome, transfer: { amount, currency }, runId }) => {
    if (outcome.status !== 'unknown') return undefined;
    return oncePerRun(runId, {
      kind: 'unknown_outcome',
      subject: paymentId,
      type: 'payment.unknown',
      title: `The outcome of a payment of ${amount} ${currency} is unknown`,
      message: 'PayPal may have sent it. The amount stays reserved while Outlay finds out.',
      page: `/trace/${paymentId}`,
      facts: { paymentId, amount, currency },
    });
  },
  'payment.escalated': ({ paymentId, reason, runId }) =>
    oncePerRun(runId, {
      kind: 'unknown_outcome',
      type: 'payment.escalated',
      title: 'A person must resolve a payment',
      message: reason,
      page: `/trace/${paymentId}`,
      facts: { paymentId },
    }),
  'executor.halted': ({ message, references }) => ({
    kind: 'finding',
    type: 'executor.halted',
    title: 'PayPal has a payment that the database does not, so spending is frozen',
    message,
    page: '/',
    facts: { references: references.slice(0, 10).join(', ') },
  }),
  'rail.paused': ({ rail, currency, code, message }) => ({
    kind: 'budget',
    type: 'rail.paused',
    title: `PayPal refuses ${rail}s${currency ? ` in ${currency}` : ''}, so they wait`,
    message,
    page: '/',
    facts: { rail, currency, code },
  }),
  'finding.opened': finding,
  'finding.withdrawal-opened': finding,
  'ledger.fault-found': ({ kind, message, first, last }) => ({
    kind: 'ledger_fault',
    type: 'ledger.fault_found',
    title: 'The ledger failed verification',
    message,
    page: '/ledger',
    facts: { kind, first, last },
  }),
  'ledger.witness-failed': ({ witness, message }) => ({
    kind: 'ledger_fault',
    type: 'ledger.witness_failed',
    title: "A witness does not cosign the ledger's checkpoints",
    message,
    page: '/ledger',
    facts: { witness },
  }),
};

const HOLD_ENDS: readonly EventType[] = [
  'payment.approved',
  'payment.scheduled',
  'payment.rejected',
  'payment.hold-expired',
];

export const NOTIFIED_TYPES = [...(Object.keys(NOTICES) as EventType[]), ...HOLD_ENDS, ...RUN_TYPES];

export function triggerOf(event: OutlayEvent): NotificationTrigger | undefined {
  const told = NOTICES[event.type]?.(event.data as never);
  if (!told) return undefined;
  const { kind, subject = event.id, ...notice } = told;
  return { kind, subject, notice };
}
