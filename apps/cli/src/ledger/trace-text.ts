import type { Actor, Trace, TraceDecision, TraceEvent, TraceMandate } from '#contracts';
import { describeTierTerm, describeUse } from '../mandates/mandate-text.js';
import { quoted } from '../terminal.js';

const section = (title: string, lines: readonly string[]): string[] =>
  lines.length === 0 ? [] : ['', title, ...lines.map((line) => `  ${line}`)];

const listed = (names: readonly string[]): string => names.join(', ') || 'none';

/** A payment's story for a person, in the order in which it happened. */
export function describeTrace(trace: Trace): string[] {
  const { decision, directoryPayee: payee, budgets = [] } = trace;
  return [
    headline(trace),
    ...section(
      'What the agent read',
      trace.evidence.flatMap(({ source, text }) => [source, ...quoted(text)]),
    ),
    ...section('Its reasoning', trace.reasoning ? quoted(trace.reasoning) : []),
    ...section('AP2', describeAp2(trace)),
    ...section('Evidence and reasoning', decision ? textNotice(trace) : []),
    ...section('Decision', decision ? describeDecision(decision) : []),
    ...trace.mandates.flatMap((mandate) =>
      section(
        `${mandate.task === null ? 'Mandate' : `Task "${mandate.task}"`} at that instant`,
        describeMandate(mandate),
      ),
    ),
    ...budgets.flatMap(({ name, limitUsage }) =>
      section(
        `Shared budget "${name}" at that instant`,
        limitUsage.map((limit) => describeUse(limit, trace.terms?.currency ?? '')),
      ),
    ),
    ...section(
      'Payee, from the directory',
      payee
        ? [
            `Version ${payee.version}, ${payee.account}`,
            `Asked for by ${payee.askedBy.name}; approved by ${payee.approvedBy.name} at ${payee.approvedAt}`,
          ]
        : [],
    ),
    ...section('Review', describeReview(trace)),
    ...section(
      'What followed',
      trace.events.flatMap((event) => describeEvent(event, trace)),
    ),
    ...section('PayPal references', trace.references),
    ...section('Other payments named beside this reference', trace.related),
    ...section('Proof', [describeProof(trace.proof)]),
  ];
}

function describeAp2({ decision, ap2: chain }: Trace): string[] {
  if (!decision?.ap2) return [];
  const { verified, error } = decision.ap2;
  return [
    verified
      ? `Open mandate ${verified.openMandateId}, issued by ${verified.issuer}`
      : 'Its signatures were not verified',
    ...(error ? [`Refused as ${error}`] : []),
    ...(chain ? quoted(chain) : []),
  ];
}

function describeReview({ review, tiers = [], approvals }: Trace): string[] {
  const answer = ({ at, by, note }: NonNullable<Trace['approvals']>[number], verb: string): string[] => [
    `${at}  ${verb} by ${by.name}`,
    ...(note ? quoted(note) : []),
  ];
  const lines = [
    ...tiers.map((tier) => `Approvals needed ${describeTierTerm(tier)}`),
    ...(approvals ?? (review?.approved ? [review] : [])).flatMap((approval) => answer(approval, 'approved')),
  ];
  if (!review || review.approved) return lines;
  if (review.cause !== undefined)
    return [...lines, `${review.at}  ended, and no person rejected it. ${review.cause}`];
  return [...lines, ...answer(review, review.by.role === 'agent' ? 'withdrawn' : 'rejected')];
}

function headline({ reference, paymentId, status, decision }: Trace): string {
  if (!decision) return `${reference}: the ledger holds no payment decision for this reference.`;
  const { amount, currency, payee = 'no payee' } = decision.proposal;
  const subject = paymentId ? `Payment ${paymentId}` : `Check ${reference}`;
  return `${subject}: ${amount} ${currency} to ${decision.instruction?.payeeName ?? payee}, ${status ?? 'a dry run'}`;
}

function textNotice({ erased, textVerified, textNotKept, paymentId }: Trace): string[] {
  if (erased) return ['Erased by an admin or for their age; the ledger keeps their salted hashes.'];
  if (textNotKept) return ['Not kept: the agent was past its daily storage, or a restore lost them.'];
  if (textVerified === null)
    return [paymentId ? 'Not available: mandate-policy did not give them.' : 'Not kept for a dry run.'];
  return textVerified ? [] : ['ALTERED: this text is not what the decision was made on.'];
}

function describeDecision({
  verdict,
  decidedAt,
  agent,
  proposal,
  instruction,
  breaches,
}: TraceDecision): string[] {
  return [
    `${decidedAt}  ${verdict} for ${agent}`,
    `Audience ${proposal.audience ?? 'none'}, intent ${proposal.intent ?? 'none'}${proposal.invoice ? `, invoice ${proposal.invoice}` : ''}`,
    ...(proposal.memo === undefined ? [] : [`Memo to the payee: ${proposal.memo}`]),
    ...Object.entries(proposal.metadata ?? {}).map(([key, value]) => `Metadata ${key}: ${value}`),
    ...(instruction ? [`By ${instruction.rail} to ${instruction.account ?? instruction.captureId}`] : []),
    ...breaches.map(({ rule, reason, message }) => `Breach of ${rule} (${reason}): ${message}`),
  ];
}

function describeMandate({ mandateId, terms, budget, limitUsage = [] }: TraceMandate): string[] {
  const standing = `Budget ${budget.total}: ${budget.spent} spent, ${budget.reserved} reserved, ${budget.remaining} left`;
  if (!terms) return [mandateId, standing];
  return [
    mandateId,
    `At most ${terms.maxPerPayment} ${terms.currency} a payment, from ${terms.validFrom} until ${terms.validUntil}`,
    standing,
    ...limitUsage.map(
      ({ period, rolling, per, usedAmount, maxAmount = 'any', usedCount, maxCount = 'any' }) =>
        `Per ${[period ?? rolling, per].filter(Boolean).join(' and ')}: ${usedAmount} of ${maxAmount} in ${usedCount} of ${maxCount} payments`,
    ),
    `Payees ${listed([...terms.payees.map(({ id }) => id), ...(terms.payeeIds ?? []), ...(terms.payeeGroups ?? []).map((group) => `the group ${group}`)])}; audiences ${listed(terms.audiences)}; intents ${listed(terms.intents)}`,
    ...(terms.approvalAbove ? [`A person approves above ${terms.approvalAbove}`] : []),
    ...(terms.requireEvidence ? ['Evidence is required'] : []),
    ...(terms.requireAp2 ? [`AP2 is required, from ${listed(terms.requireAp2.issuers)}`] : []),
    ...(terms.allowMemos ? ['Memos are allowed'] : []),
  ];
}

const TOLD_ELSEWHERE =
  /^outlay\.(payment\.(approved|approval-given|held|denied|rejected|booked)|check\.recorded)\./;

function describeEvent({ index, type, time, data }: TraceEvent, { webhooks, paymentId }: Trace): string[] {
  if (TOLD_ELSEWHERE.test(type)) return [];
  const fields = (data ?? {}) as Record<string, unknown>;
  const { attempt, operation, eventType, verdict, outcome, detail, reason, message, by } = fields;
  const isByPerson = /^outlay\.(finding|expected-payment)\./.test(type) && by !== undefined;
  const result = (outcome ?? {}) as Record<string, unknown>;
  const details = [
    attempt,
    operation,
    eventType,
    verdict,
    result.status,
    result.detail,
    detail,
    reason,
    message,
    fields.expectedPaymentId,
    fields.category,
    fields.note,
    isByPerson && `by ${(by as Actor).name}`,
  ].filter((value) => typeof value === 'string' || typeof value === 'number');
  if (paymentId && webhooks.some((webhook) => webhook.index === index && !webhook.matched))
    details.push('NOT MATCHED: it names this payment but none of its PayPal ids');
  const name = type.replace(/^outlay\.(payment\.)?|\.v\d+$/g, '').replace(/[.-]/g, ' ');
  return [`${time}  ${name}${details.length > 0 ? `: ${details.join(', ')}` : ''}`];
}

function describeProof({ checkpoint, records, verified, complete }: Trace['proof']): string {
  const [origin, size] = checkpoint?.split('\n') ?? [];
  if (verified)
    return `${records.length} records match the signed checkpoint of ${origin} at size ${size}${complete ? '' : '; there are more'}.`;
  return complete
    ? 'ALTERED: these records do not match the signed checkpoint.'
    : 'NOT VERIFIED: no checkpoint covers all of these records.';
}
