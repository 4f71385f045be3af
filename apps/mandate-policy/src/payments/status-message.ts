import { isFreed, type Payment, type PaymentStatus, type PaymentStop } from '#contracts';
import { describeTier } from '#spending';

const NEW_KEY = 'If it is still owed, propose it again with a new idempotency key.';
const DO_NOT_REPEAT = 'Do not pay again';

function waitingFor({ approvals, holdExpiresAt, runId }: Payment): string {
  if (runId) return `It waits for its run, ${runId}, to be approved.`;
  const unmet = approvals?.tiers.filter(({ count, given }) => given < count) ?? [];
  const people = new Set(
    unmet.map(({ count, given, groups }) => describeTier({ count: count - given, groups })),
  );
  const sofar =
    approvals && approvals.required > 1 ? ` (${approvals.given} of ${approvals.required} so far)` : '';
  return `It waits for approval by ${[...people].join(', and ')}${sofar}, until ${holdExpiresAt}.`;
}

const concernsOf = ({ concerns = [] }: Payment): string => concerns.map(({ message }) => message).join(' ');

function rejection({ review, statusDetail, payAt, runId }: Payment): string {
  if (review?.by.role === 'agent') return `It was withdrawn by its agent. ${NEW_KEY}`;
  if (review?.by.role === 'system')
    return `It ended ${(payAt ?? runId) ? 'before it was sent' : 'while it was held'}. ${statusDetail} Check the mandate before you propose it again.`;
  return `A person ${payAt ? 'rejected or cancelled' : 'rejected'} it. Do not propose it again unless they ask you to.`;
}

const MESSAGES: Readonly<Record<PaymentStatus, (payment: Payment) => string>> = {
  denied: ({ message }) => `No money moved: the mandate refused it. ${message}`,
  held: (payment) =>
    `No money has moved yet. ${concernsOf(payment)} ${waitingFor(payment)} ${DO_NOT_REPEAT}; follow its status.`,
  scheduled: ({ payAt, runId }) =>
    `No money has moved yet. It is reserved, and ${payAt ? `is to be sent at ${payAt}` : 'waits its turn'}${runId ? ` in the run ${runId}` : ''}. A pause or a freeze makes it wait longer. ${DO_NOT_REPEAT}; follow its status.`,
  approved: () =>
    `It is approved and on its way to PayPal, and not paid yet. ${DO_NOT_REPEAT}; follow its status.`,
  awaiting_payer: () =>
    `No money has moved yet. Give approvalUrl to the person who pays at PayPal. ${DO_NOT_REPEAT}.`,
  pending: () =>
    `PayPal has it and has not finished, so the payee does not have the money yet. ${DO_NOT_REPEAT}; follow its status.`,
  unknown: () => `The money may have moved, and Outlay is finding out. ${DO_NOT_REPEAT}; follow its status.`,
  paid: ({ amount, currency, rail }) =>
    `The money moved: ${amount} ${currency} was ${rail === 'refund' ? 'refunded' : 'paid'}. Nothing more is needed.`,
  rejected: (payment) => `No money moved. ${rejection(payment)}`,
  failed: ({ statusDetail, runId }) =>
    `No money moved: it failed. ${statusDetail ?? ''} Once the cause is fixed, ${runId ? 'retry its run' : 'propose it again with a new idempotency key'}.`,
  expired: ({ statusDetail, runId }) =>
    `No money moved: it expired. ${statusDetail ?? ''} ${runId ? 'See its run for what to do.' : NEW_KEY}`,
  returned: () =>
    "The payee does not have the money: it came back unclaimed. Have a person check the payee's account before you pay again.",
};

const STOPS: Readonly<Record<PaymentStop['cause'], string>> = {
  freeze: 'all spending is frozen',
  pause: 'its mandate is paused',
  revocation: 'its mandate was revoked',
  suspension: "its payee's account was suspended",
  key_revocation: 'a key that proposed or approved it was revoked',
  ap2_revocation: 'its open AP2 mandate was revoked',
  drop: 'it was dropped when a pause or a freeze was lifted',
  cancellation: 'it was cancelled',
  run_stop: 'its run was stopped',
};

/** An open payment may have reached PayPal just before the stop, so only `failed` says that no money moved. */
function stopped({ status }: Payment, { effect, cause, by }: PaymentStop): string {
  if (status === 'failed' && cause === 'cancellation' && by.role === 'agent')
    return `No money moved: its agent cancelled it before it was sent. ${NEW_KEY}`;
  if (status === 'failed')
    return `No money moved: it was stopped before it was sent, because ${STOPS[cause]}. Do not propose it again unless a person asks you to.`;
  const next =
    effect === 'wait'
      ? `It waits because ${STOPS[cause]}, and a person will release or drop it.`
      : `It was stopped because ${STOPS[cause]}, and nothing more is sent for it.`;
  const sofar =
    status === 'unknown' ? 'The money may have moved.' : 'It is approved, and not known to be paid.';
  return `${sofar} ${next} ${DO_NOT_REPEAT}; follow its status.`;
}

/** True for the present status, unlike `message`, which stays that of the decision. */
export function statusMessageOf(payment: Payment): string {
  const { status, stop, retriedAs, statusDetail } = payment;
  if (retriedAs && isFreed(status))
    return `This attempt did not pay the payee. ${statusDetail ? `${statusDetail} ` : ''}It was retried as ${retriedAs}. ${DO_NOT_REPEAT}; follow that one.`;
  return stop ? stopped(payment, stop) : MESSAGES[status](payment).replace(/ {2,}/g, ' ');
}
