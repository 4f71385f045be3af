import type { EventData, FindingKind, PaymentStatus, Trace, TraceDecision } from '#contracts';
import { eventsIn } from './events.js';
import { reasonName, RULE_NAMES, STATUS_LABELS, type Label } from './labels.js';

type Opened = EventData<'finding.opened'>;

/** The findings about this payment that PayPal's records still bear out, whether or not someone has explained them. */
export function findingsIn(trace: Trace): Opened[] {
  const standing = new Map<string, Opened>();
  for (const { type, data } of eventsIn(trace)) {
    if (type === 'finding.opened' && data.paymentId === trace.paymentId) standing.set(data.findingId, data);
    if (type === 'finding.closed') standing.delete(data.findingId);
  }
  return [...standing.values()];
}

export interface TraceStatus {
  readonly label: Label;
  /** What happened to the money, as a sentence. */
  readonly ending: string;
}

const ENDINGS: Readonly<Record<PaymentStatus, string>> = {
  denied: 'PayPal was never called.',
  held: 'It waits for a person to approve it.',
  scheduled: 'It is reserved, and waits for its date or its turn in a run.',
  approved: 'It is on its way to PayPal.',
  awaiting_payer: 'The order waits for its payer at PayPal.',
  pending: 'PayPal has it and has not finished.',
  unknown: 'PayPal may have sent it, so the amount stays reserved.',
  paid: 'The money moved.',
  rejected: 'It was rejected, and PayPal was never called.',
  failed: 'It failed, and no money moved.',
  expired: 'It expired, and no money moved.',
  returned: 'The money came back unclaimed.',
};

/** The gravest first: what the badge adds to the status, and what PayPal's records show. */
const CONTRADICTIONS: readonly (readonly [FindingKind, string, string])[] = [
  ['paid_though_refused', 'but PayPal paid it', 'that the money moved'],
  ['paid_twice', 'twice', 'that it was paid twice'],
  ['absent_at_paypal', 'but missing at PayPal', 'no such payment'],
  ['payee_differs', 'to another payee', 'another payee'],
  ['amount_differs', 'with another amount', 'another amount'],
  ['currency_differs', 'in another currency', 'another currency'],
  ['reversed', 'then reversed or refunded', 'that it was reversed or refunded afterwards'],
  ['disputed', 'then disputed', 'a dispute over it'],
];

/** The freeze names no payment, so a trace does not show that one waits for it. */
function stopEndingOf(trace: Trace, status: PaymentStatus): string | undefined {
  const { decision, run } = trace;
  if (status === 'held' && run) return 'It waits for a person to approve its run.';
  if (status === 'scheduled' && run?.decision?.verdict === 'HOLD' && !trace.review)
    return 'It is reserved, and waits for a person to approve its run.';
  if (status === 'scheduled' && decision?.payAt)
    return `It is reserved, and is to be sent at ${decision.payAt}.`;
  const events = eventsIn(trace);
  if (
    status === 'failed' &&
    events.some(({ type, data }) => type === 'payment.outcome-recorded' && data.stop)
  )
    return 'It was stopped before it was sent, and no money moved.';
  const last = events.findLast(({ type }) => type === 'sending.stopped' || type === 'sending.released');
  if (status !== 'approved' || last?.type !== 'sending.stopped') return undefined;
  return last.data.effect === 'wait'
    ? 'It waits until its mandate is resumed.'
    : 'It was stopped, and is not sent.';
}

/** Outlay's own status is not the whole truth where PayPal's records say otherwise, or where only a person vouches for it. */
export function standingOf(trace: Trace, status: PaymentStatus): TraceStatus {
  const label = STATUS_LABELS[status];
  const kinds = new Set<string>(findingsIn(trace).map(({ kind }) => kind));
  // Its finding closes only a moment after a person has booked it as paid.
  if (status === 'paid') kinds.delete('paid_though_refused');
  const found = CONTRADICTIONS.filter(([kind]) => kinds.has(kind));
  const by = trace.outcomes.at(-1)?.resolution?.by.name;
  const recorded = `${by ?? 'Outlay'} recorded it as ${label.text.toLowerCase()}`;
  if (found[0])
    return {
      label: { tone: 'bad', text: `${label.text}, ${found[0][1]}` },
      ending: `${recorded}, but PayPal's records show ${found.map(([, , shown]) => shown).join(', and ')}.`,
    };
  return {
    label,
    ending: by === undefined ? (stopEndingOf(trace, status) ?? ENDINGS[status]) : `${recorded}, by hand.`,
  };
}

export function payeeNameOf({ decision, terms }: Trace): string | undefined {
  const payee = decision?.proposal.payee;
  return decision?.instruction?.payeeName ?? terms?.payees.find(({ id }) => id === payee)?.name ?? payee;
}

/** What was decided and what became of it, in two sentences. */
export function gistOf(trace: Trace, { rule, reason, concerns }: TraceDecision): string {
  const { status, review, approvals = [] } = trace;
  const approvers = approvals.map(({ by }) => by.name).join(' and ') || review?.by.name;
  const why = reason ? ` (${reasonName(reason).replace(/^./, (first) => first.toLowerCase())})` : '';
  const start = rule
    ? `The ${RULE_NAMES[rule].toLowerCase()} rule stopped it${why}.`
    : `${concerns?.length ? `It needed a person${why}` : 'It passed every rule'}${review?.approved ? `, and ${approvers} approved it` : ''}.`;
  return `${start} ${status ? standingOf(trace, status).ending : 'This was a dry run: nothing was reserved or paid.'}`;
}

/** Where no term of the mandate ended it. */
const ENDED_BY: Readonly<Record<string, string>> = {
  run_stopped: 'It ended with its run',
  run_denied: 'It ended with its run',
  dropped: 'It ended before it was sent',
  changing: 'It ended before it was sent',
  key_revoked: 'It ended before it was sent',
};

export function describeReview({
  approved,
  cause,
  reason = '',
  by: { name, role },
}: NonNullable<Trace['review']>): string {
  if (cause) return ENDED_BY[reason] ?? 'It ended because the mandate no longer allowed it';
  const verb = approved ? 'Approved' : role === 'agent' ? 'Withdrawn' : 'Rejected';
  return `${verb} by ${name === role ? name : `${name} (${role})`}`;
}

/** The approvals besides the one that `review` holds. */
export const earlierApprovals = ({ review, approvals = [] }: Trace): NonNullable<Trace['approvals']> =>
  review?.approved ? approvals.slice(0, -1) : approvals;
