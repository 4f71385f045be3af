import { formatAmount } from '#money';
import { atLeastZero } from '../usage.js';
import { eInvoiceOf } from './files.js';
import { instalmentOf, paysSameInvoice, type Instalment } from './instalments.js';
import type { Concern, Proposal } from '#contracts';
import { firstOfEachReason } from '../concerns.js';
import { quoted, type RuleBreach, type RuleContext } from '../context.js';
import { repeatWindowMsOf, type Comparison, type ResemblanceForReader } from './resemblance.js';

const idOf = ({ isReadable, earlier }: ResemblanceForReader): string | undefined =>
  isReadable ? earlier.id : undefined;
const nameOf = (resemblance: ResemblanceForReader): string =>
  idOf(resemblance) ?? 'a payment of another agent or task';

export const instalmentIn = ({ bill, resemblances = [], nowMs }: RuleContext): Instalment | undefined =>
  instalmentOf(bill, resemblances, nowMs);

export function duplicateBreaches(
  { invoice }: Pick<Proposal, 'invoice'>,
  context: RuleContext,
): RuleBreach[] {
  const { nowMs, bill, resemblances = [] } = context;
  const first = resemblances.find((each) => paysSameInvoice(each, nowMs));
  const instalment = instalmentIn(context);
  if (bill && instalment && (instalment.roomCents > 0n || !first)) {
    // The evidence rule says it for a first payment that is above its e-invoice.
    if (bill.cents <= instalment.roomCents || (!first && eInvoiceOf(bill))) return [];
    const remaining = formatAmount(atLeastZero(instalment.roomCents), bill.currency);
    const taken = first
      ? `, after ${formatAmount(instalment.earlierCents, bill.currency)} that is paid or being paid`
      : '';
    const message = `Only ${remaining} ${bill.currency} of invoice ${quoted(invoice)} is left to pay${taken}. Pay no more than that.`;
    return [{ reason: 'invoice_total', message, remaining, duplicateOf: first && idOf(first) }];
  }
  if (!first) return [];
  const what = invoice === undefined ? 'This document' : `Invoice ${quoted(invoice)}`;
  const mayBePart = !instalment && invoice !== undefined && bill?.totalCents === undefined;
  const message = `${what} is already paid, or being paid, by ${nameOf(first)}. Do not pay it again${mayBePart ? '. If it is paid in instalments, state its invoiceTotal' : ''}.`;
  return [{ reason: 'duplicate', message, duplicateOf: idOf(first) }];
}

/** For a proposal that may be a retry under a new key. */
export function repeatBreaches(
  terms: Comparison['terms'],
  { repeats }: Pick<Proposal, 'repeats'>,
  { resemblances = [] }: RuleContext,
): RuleBreach[] {
  const first = resemblances.find(({ kind }) => kind === 'same_amount');
  if (!first) return [];
  const duplicateOf = idOf(first);
  const resetsAt = new Date(
    (first.earlier.payAtMs ?? first.earlier.decidedAtMs) + repeatWindowMsOf(terms),
  ).toISOString();
  const message = [
    `This amount is already paid, or being paid, to this payee by ${nameOf(first)}.`,
    ...(repeats === undefined
      ? []
      : ['repeats names no such payment, or one that has been repeated already.']),
    'If this is the same bill, do not pay it again.',
    duplicateOf
      ? `If it is another, propose it with a new idempotency key and "repeats": "${duplicateOf}".`
      : `If it is another, propose it after ${resetsAt}.`,
  ].join(' ');
  return [{ reason: 'possible_duplicate', message, duplicateOf, resetsAt }];
}

function concernOver(resemblance: ResemblanceForReader): Concern {
  const { kind, earlier, isReadable, rejectionNote, isOfLinkedAccount } = resemblance;
  const [name, duplicateOf] = [nameOf(resemblance), idOf(resemblance)];
  if (earlier.state === 'rejected') {
    const what = kind === 'same_invoice' ? 'this invoice' : 'what may be this bill';
    const note = isReadable && rejectionNote ? ` Their note was ${quoted(rejectionNote)}.` : '';
    return {
      reason: 'rejected_before',
      message: `A person rejected ${what} before, in ${name}.${note}`,
      duplicateOf,
    };
  }
  const shared = {
    same_invoice: `this invoice number${isOfLinkedAccount ? '' : ', over a year ago'}`,
    similar_invoice: 'this invoice number, or nearly',
    same_evidence: 'this evidence and amount',
    same_document: 'this document',
    same_total: 'a document for this amount, and only one of the two gives an invoice number',
    same_amount: 'this amount and payee',
  }[kind];
  return {
    reason: 'possible_duplicate',
    message: `It may be a duplicate of ${name}, which had ${shared}${isOfLinkedAccount ? " and went to this payee's other account" : ''}.`,
    duplicateOf,
  };
}

export const ACCOUNT_CHANGE: Concern = {
  reason: 'account_change',
  message:
    "A change of this payee's account was asked for, and this payment would go to the account from before that request.",
};

const afterHeld = (part: ResemblanceForReader): Concern => ({
  reason: 'instalment_held',
  message: `Another payment for this invoice, ${nameOf(part)}, waits for a person, and what holds that may concern this one too.`,
});

function overTotal({ totalCents, raisedFromCents }: Instalment, currency: string): Concern[] {
  if (raisedFromCents === undefined) return [];
  const [stated, fixed] = [totalCents, raisedFromCents].map((cents) => formatAmount(cents, currency));
  const message = `It states ${stated} ${currency} as its invoice's total, but by the earlier payments for that invoice it is ${fixed}.`;
  return [{ reason: 'higher_total', message }];
}

/** Why a payment that no rule denies must still wait for a person. Each reason is given once. */
export function concernsIn(context: RuleContext, instalment = instalmentIn(context)): Concern[] {
  const { resemblances = [], account, nowMs, bill } = context;
  const parts = instalment ? resemblances.filter((each) => paysSameInvoice(each, nowMs)) : [];
  const concerns = [
    ...(instalment && bill ? overTotal(instalment, bill.currency) : []),
    ...parts.filter(({ earlier }) => earlier.state === 'held').map(afterHeld),
    ...resemblances.filter((each) => !parts.includes(each)).map(concernOver),
    ...(account?.isChanging ? [ACCOUNT_CHANGE] : []),
  ];
  return firstOfEachReason(concerns);
}
