import type { Actor, EventType, Trace, TraceDecision, TraceMandate } from '#contracts';
import {
  byOnePayment,
  describeInstalment,
  describeProof,
  documentsIn,
  proposedIn,
  describeReview,
  describeTier,
  describeRate,
  describeUsage,
  earlierApprovals,
  eventsIn,
  gistOf,
  isOfEarlierRules,
  money,
  payeeNameOf,
  proofLabelOf,
  sentenceCase,
  stepOf,
  stepsOfRun,
  tiersOfAmount,
  underEarlierRules,
  whyAbsent,
  whyWasHeld,
  type NamedEvent,
} from '#words';
import { describeBudget, termRows } from '../mandates/mandate-text.js';
import { describeDocuments } from '../payments/document-text.js';
import { describeCauses, describeSimilar } from '../payments/hold-text.js';
import { quoted, section, table } from '../terminal.js';

/** A payment's story for a person, in the order in which it happened. */
export function describeTrace(trace: Trace): string[] {
  const { decision, directoryPayee: payee, budgets = [] } = trace;
  const fee = trace.outcomes.at(-1)?.fee;
  return [
    ...headline(trace),
    ...section(
      'What the agent read',
      trace.evidence.flatMap(({ source, text }) => [source, ...quoted(text)]),
    ),
    ...describeDocuments(documentsIn(trace), proposedIn(trace)),
    ...section('Its reasoning', trace.reasoning ? quoted(trace.reasoning) : []),
    ...section('AP2', describeAp2(trace)),
    ...section('Evidence and reasoning', decision ? textNotices(trace, decision) : []),
    ...section('Decision', decision ? describeDecision(decision) : []),
    ...section("Its invoice's total", [describeInstalment(trace) ?? []].flat()),
    ...section('Why it needed a person', describeCauses(whyWasHeld(trace))),
    ...section('Payments that it resembles', describeSimilar(trace.similar)),
    ...trace.mandates.flatMap((mandate) =>
      section(
        `${mandate.task === null ? 'Mandate' : `Task "${mandate.task}"`} at that instant`,
        describeMandate(mandate, trace),
      ),
    ),
    ...budgets.flatMap(({ name, currency = trace.terms?.currency ?? '', rates = [], limitUsage }) =>
      section(`Shared budget "${name}" at that instant`, [
        ...limitUsage.map((limit) => describeUsage(limit, currency)),
        ...rates.map((rate) => `Counted at ${describeRate(rate)}`),
      ]),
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
    ...section(decision ? 'Its run' : 'The run', describeRun(trace)),
    ...section('Review', describeAnswers(trace)),
    ...section(
      'What followed',
      eventsIn(trace).flatMap((event) => describeEvent(event, trace)),
    ),
    ...section("PayPal's fee", fee ? [money(fee.amount, fee.currency)] : []),
    ...section('PayPal references', trace.references),
    ...section('Other payments named beside this reference', trace.related),
    ...section('Proof', describeProofOf(trace)),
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

function describeAnswers(trace: Trace): string[] {
  const { review, decision } = trace;
  const stated = tiersOfAmount({ tiers: trace.tiers, concerns: decision?.concerns });
  const tiers = isOfEarlierRules(trace) ? stated.map(byOnePayment) : stated;
  const answers = [
    ...earlierApprovals(trace).map((each) => ({ ...each, approved: true, cause: undefined })),
    ...(review ? [review] : []),
  ];
  return [
    ...tiers.map((tier) => describeTier(tier, decision?.proposal.currency ?? '')),
    ...answers.flatMap((answer) => [
      `${answer.at}  ${describeReview(answer)}. ${answer.cause ?? ''}`.trimEnd(),
      ...(answer.note ? quoted(answer.note) : []),
    ]),
  ];
}

function describeRun({ run, retriedAs }: Trace): string[] {
  if (!run) return [];
  const { id, name, line, retries, decision, approvals } = run;
  const itemsHash = (approvals.at(-1) ?? decision)?.itemsHash;
  return [
    ...(line === undefined ? [] : [`Line ${line} of "${name}", ${id}`]),
    ...(retries ? [`Retries ${retries}`] : []),
    ...(retriedAs ? [`Retried as ${retriedAs}`] : []),
    ...stepsOfRun(run).flatMap(({ at, text, note }) => [`${at}  ${text}`, ...(note ? quoted(note) : [])]),
    ...(itemsHash ? [`Hash of its items: ${itemsHash}`] : []),
  ];
}

function headline(trace: Trace): string[] {
  const { reference, paymentId, status, decision, run } = trace;
  if (run && !decision)
    return [
      `Run ${run.id}: "${run.name}", of ${run.agent} under ${run.mandateId}`,
      "These are the run's own records. Each of its items has a trace of its own.",
    ];
  if (!decision) return [`${reference}: the ledger holds no payment decision for this reference.`];
  const { amount, currency } = decision.proposal;
  const subject = paymentId ? `Payment ${paymentId}` : `Check ${reference}`;
  return [
    `${subject}: ${money(amount, currency)} to ${payeeNameOf(trace) ?? 'no named payee'}, ${status ?? 'a dry run'}`,
    gistOf(trace, decision),
  ];
}

function textNotices(trace: Trace, { evidenceHash, reasoningHash, documents }: TraceDecision): string[] {
  return [
    ...(trace.textVerified === false ? ['ALTERED: this text is not what the decision was made on.'] : []),
    ...(trace.evidence.length > 0 || (documents && evidenceHash === null)
      ? []
      : [whyAbsent(trace, evidenceHash !== null, 'evidence')]),
    ...(trace.reasoning ? [] : [whyAbsent(trace, reasoningHash !== null, 'reasoning')]),
  ];
}

function describeDecision({
  verdict,
  decidedAt,
  payAt,
  agent,
  proposal,
  instruction,
  breaches,
  feeAllowance,
}: TraceDecision): string[] {
  return [
    `${decidedAt}  ${verdict} for ${agent}`,
    ...(payAt ? [`To be paid at ${payAt}, and counted in limits as of then`] : []),
    `Audience ${proposal.audience ?? 'none'}, intent ${proposal.intent ?? 'none'}${proposal.invoice ? `, invoice ${proposal.invoice}` : ''}`,
    ...(proposal.repeats ? [`Meant as a repeat of ${proposal.repeats}`] : []),
    ...(proposal.memo === undefined ? [] : [`Memo to the payee: ${proposal.memo}`]),
    ...Object.entries(proposal.metadata ?? {}).map(([key, value]) => `Metadata ${key}: ${value}`),
    ...(instruction ? [`By ${instruction.rail} to ${instruction.account ?? instruction.captureId}`] : []),
    ...(feeAllowance ? [`Reserved ${money(feeAllowance, proposal.currency)} for PayPal's fee`] : []),
    ...breaches.map(({ rule, reason, message }) => `Breach of ${rule} (${reason}): ${message}`),
  ];
}

function describeMandate(
  { mandateId, terms, budget, limitUsage = [] }: TraceMandate,
  trace: Trace,
): string[] {
  return table([
    ['Id', mandateId],
    ['Budget', describeBudget(budget, terms?.currency ?? '')],
    ...(terms ? termRows(isOfEarlierRules(trace) ? underEarlierRules(terms) : terms, limitUsage) : []),
  ]);
}

const TOLD_ELSEWHERE: readonly EventType[] = [
  'payment.approved',
  'payment.approval-given',
  'payment.held',
  'payment.scheduled',
  'payment.denied',
  'payment.rejected',
  'payment.booked',
  'check.recorded',
];

/** The fields worth showing of an event that is no step at PayPal. */
const DETAILS = ['verdict', 'reason', 'message', 'expectedPaymentId', 'category', 'note'];

function describeEvent(event: NamedEvent, trace: Trace): string[] {
  const { type, time } = event;
  if (type === 'payment.approved' && time === trace.releasedAt)
    return [`${time}  Released: its time had come, and its mandate still allowed it.`];
  if (TOLD_ELSEWHERE.includes(type) || (trace.run && type.startsWith('run.'))) return [];
  const fields = event.data as Partial<Record<string, unknown> & { by: Actor }>;
  const step = stepOf(event, trace);
  const [lead, details] = step
    ? [step.label?.text, [step.text, fields.eventType]]
    : [sentenceCase(type), [...DETAILS.map((name) => fields[name]), fields.by && `by ${fields.by.name}`]];
  const said = details.filter((detail) => typeof detail === 'string').join(step ? ' ' : ', ');
  return [`${time}  ${[lead, said].filter(Boolean).join(': ')}`];
}

function describeProofOf(trace: Trace): string[] {
  const { tone, text } = proofLabelOf(trace);
  const [origin, size] = trace.proof.checkpoint?.split('\n') ?? [];
  return [
    `${tone === 'good' ? text : text.toUpperCase()}. ${describeProof(trace)}`,
    ...(origin ? [`Checkpoint of ${origin} at size ${size}`] : []),
  ];
}
