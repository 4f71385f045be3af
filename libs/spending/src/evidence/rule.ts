import type { Payee, Proposal } from '#contracts';
import { centsRoundedUp, type Cents } from '#money';
import { readInvoiceNumber } from '../bills/invoice-number.js';
import { quoted, when, type RuleBreach } from '../context.js';
import { Amounts } from './amounts.js';
import { mentionsInvoice } from './invoices.js';
import { MAX_MARKUP_DEPTH } from './markup.js';
import { mentionsId, mentionsName, wordsOf } from './names.js';
import { plainText } from './plain-text.js';

export const EVIDENCE_REASONS: readonly string[] = [
  'missing',
  'amount_not_found',
  'payee_not_found',
  'invoice_not_found',
];

const MISSING: RuleBreach = {
  reason: 'missing',
  message: 'The mandate requires evidence. Send the text that shows the amount and the payee.',
};
const TOO_DEEP = ` A text whose markup is nested more than ${MAX_MARKUP_DEPTH} deep was not read; send it as plain text.`;

type Finding = 'stated' | 'credit' | 'other_currency' | 'absent';

/** A text that names no currency may be a page of the same bill as one that does. A refund pays what is written as a credit. */
function findAmount(texts: readonly string[], cents: Cents, currency: string, isRefund: boolean): Finding {
  if (cents <= 0n) return 'absent';
  const all = texts.map((text) => new Amounts(text));
  let finding: Finding = 'absent';
  for (const amounts of all) {
    for (const { currencies, isCredit } of amounts.occurrences(cents)) {
      const named = currencies ? [currencies] : all.map((each) => each.currencies).filter((each) => !!each);
      if (named.length > 0 && !named.some((each) => each.includes(currency))) finding = 'other_currency';
      else if (isCredit && !isRefund) finding = 'credit';
      else return 'stated';
    }
  }
  return finding;
}

function adviceOn(finding: Finding, amount: string, currency: string): string {
  if (finding === 'credit')
    return `The evidence shows ${amount} only as a credit, which is not owed. Pay the amount that is due.`;
  if (finding === 'other_currency')
    return `The evidence shows ${amount}, but not plainly in ${currency}. Pay only a bill that is in ${currency}.`;
  return `The amount ${amount} does not occur in the evidence. Pay the amount that it shows.`;
}

/** What a proposal says that its evidence does not. `payee` is undefined if the mandate does not list it. */
export function evidenceBreaches(
  proposal: Pick<Proposal, 'amount' | 'payee' | 'invoice' | 'evidence'>,
  currency: string,
  payee: Pick<Payee, 'name' | 'rail'> | undefined,
): RuleBreach[] {
  const sources = (proposal.evidence ?? []).filter(({ text }) => text.trim() !== '');
  if (sources.length === 0) return [MISSING];
  const texts = sources.flatMap(({ text }) => plainText(text) ?? []);
  const unread = texts.length < sources.length ? TOO_DEEP : '';
  const finding = findAmount(texts, centsRoundedUp(proposal.amount), currency, payee?.rail === 'refund');
  const namesPayee = (words: string): boolean =>
    mentionsName(words, payee?.name ?? '') || mentionsId(words, proposal.payee ?? '');
  const invoice = readInvoiceNumber(proposal.invoice);
  return [
    ...when(
      finding !== 'stated',
      'amount_not_found',
      () => adviceOn(finding, proposal.amount, currency) + unread,
    ),
    ...when(
      !texts.some((text) => namesPayee(wordsOf(text))),
      'payee_not_found',
      () =>
        `Neither the payee's name nor its id occurs in the evidence. Send the text that names it.${unread}`,
    ),
    ...when(
      invoice !== undefined && !texts.some((text) => mentionsInvoice(text, invoice)),
      'invoice_not_found',
      () =>
        `The invoice number ${quoted(proposal.invoice)} does not occur in the evidence. Give the number as the bill shows it, and send that text.${unread}`,
    ),
  ];
}
