import { describeDocuments } from './document-text.js';
import type { Payment, PaymentText, SimilarPayment } from '#contracts';
import {
  describeRemainder,
  describeTier,
  money,
  RESEMBLANCE_NAMES,
  tiersOfAmount,
  whyHeld,
  type HoldCause,
} from '#words';
import { quoted, section, table } from '../terminal.js';

export const progressOf = ({ approvals }: Payment): string => `${approvals?.given} of ${approvals?.required}`;

export const describeCauses = (causes: readonly HoldCause[]): string[] =>
  causes.map(({ title, text }) => `${title}: ${text}`);

export function describeSimilar(similar: readonly SimilarPayment[] = []): string[] {
  return similar.flatMap(({ kind, id, status, agent, amount, currency, invoice, decidedAt, review }) => [
    `${RESEMBLANCE_NAMES[kind]}: outlay trace ${id}`,
    `  ${money(amount, currency)}, ${invoice === undefined ? 'no invoice' : `invoice ${invoice}`}, ${status}; proposed by ${agent} at ${decidedAt}`,
    ...(review && status === 'rejected'
      ? [`Rejected by ${review.by.name}`, ...(review.note ? quoted(review.note) : [])].map(
          (line) => `  ${line}`,
        )
      : []),
  ]);
}

const titleOf = ({ id, amount, currency, payeeName, payee }: Payment): string =>
  `${id}: ${money(amount, currency)} to ${payeeName ?? payee}`;

/** A concern does not fit in a column, so it follows the table with the payments that it rests on. */
export function describeQueue(items: readonly Payment[]): string[] {
  const rows = items.map((each) => [
    each.id,
    `${each.amount} ${each.currency}`,
    each.payeeName ?? '',
    each.agent,
    progressOf(each),
    each.holdExpiresAt ?? '',
    each.concerns?.map(({ reason }) => reason).join(', ') || 'amount',
    each.payAt ?? '',
  ]);
  const date = items.some(({ payAt }) => payAt) ? 'PAY AT' : '';
  return [
    ...table([['ID', 'AMOUNT', 'PAYEE', 'AGENT', 'APPROVALS', 'EXPIRES', 'WHY', date], ...rows]),
    ...items
      .filter(({ concerns }) => concerns?.length)
      .flatMap((each) =>
        section(`${titleOf(each)}${each.invoice ? `, invoice ${each.invoice}` : ''}`, [
          ...describeCauses(whyHeld(each)),
          ...describeSimilar(each.similar),
        ]),
      ),
  ];
}

export function describeHold(payment: Payment, { reasoning, evidence, documents }: PaymentText): string[] {
  const { status, currency, approvals, concerns, feeAllowance } = payment;
  const facts = {
    Agent: payment.agent,
    Task: payment.task,
    Run: payment.runId && `${payment.runId}, line ${payment.line}; see "outlay run show ${payment.runId}"`,
    Invoice: payment.invoice,
    'Left of it': describeRemainder(payment),
    Capture: payment.captureId,
    Memo: payment.memo,
    'For the fee': feeAllowance && `${money(feeAllowance, currency)} reserved`,
    Proposed: payment.decidedAt,
    'To be paid': payment.payAt,
    Expires: status === 'held' && payment.holdExpiresAt,
    Approvals: approvals && progressOf(payment),
    'Approved by': approvals?.by.map(({ by }) => by.name).join(', '),
  };
  return [
    `${titleOf(payment)}, ${status}`,
    ...table(Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : []))),
    ...section('Why it needs a person', describeCauses(whyHeld(payment))),
    ...section(
      'Tiers',
      tiersOfAmount({ tiers: approvals?.tiers, concerns }).map((tier) => describeTier(tier, currency)),
    ),
    ...section('What is unusual', payment.unusual?.map(({ message }) => message) ?? []),
    ...section('Payments that it resembles', describeSimilar(payment.similar)),
    ...describeDocuments(documents, payment),
    ...section(
      'What the agent read',
      evidence.flatMap(({ source, text }) => [source, ...quoted(text)]),
    ),
    ...section('Its reasoning', reasoning ? quoted(reasoning) : []),
  ];
}
