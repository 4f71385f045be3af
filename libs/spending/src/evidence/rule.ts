import type { Payee, Proposal } from '#contracts';
import { centsRoundedUp, formatAmount, type Cents } from '#money';
import { instalmentIn } from '../bills/duplicates.js';
import { readInvoiceNumber } from '../bills/invoice-number.js';
import { quoted, when, type RuleBreach, type RuleCheck } from '../context.js';
import { Amounts } from './amounts.js';
import { mentionsInvoice } from './invoices.js';
import { MAX_MARKUP_DEPTH } from './markup.js';
import { mentionsId, mentionsName, wordsOf } from './names.js';
import { INVOICE_REASONS, invoiceBreaches } from './documents.js';
import { withoutMarkers } from './markers.js';
import { payeeIn } from '../terms/payees.js';
import { plainText, withPlainCharacters } from './plain-text.js';

export const EVIDENCE_REASONS: readonly string[] = [
  'document_not_found',
  ...INVOICE_REASONS,
  'missing',
  'no_document',
  'no_text',
  'amount_not_found',
  'payee_not_found',
  'invoice_not_found',
];

const MISSING: RuleBreach = {
  reason: 'missing',
  message: 'The mandate requires evidence. Send the text that shows the amount and the payee.',
};
const NO_DOCUMENT: RuleBreach = {
  reason: 'no_document',
  message:
    "The mandate requires the bill as a document. Add its file, and give the document's id as evidence.",
};
const NO_TEXT: RuleBreach = {
  reason: 'no_text',
  message:
    'The document has no text, and may be a scan. Add the bill as an e-invoice, or as a PDF with text.',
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

/** What a proposal says that these texts do not. For an instalment they need show only the total. */
function textBreaches(
  proposal: Pick<Proposal, 'amount' | 'payee' | 'invoice' | 'invoiceTotal'>,
  sources: readonly string[],
  currency: string,
  payee: Payee | undefined,
): RuleBreach[] {
  const texts = sources.flatMap((text) => plainText(text) ?? []);
  const unread = texts.length < sources.length ? TOO_DEEP : '';
  const amount = proposal.invoiceTotal ?? proposal.amount;
  const finding = findAmount(texts, centsRoundedUp(amount), currency, payee?.rail === 'refund');
  const namesPayee = (words: string): boolean =>
    mentionsName(words, payee?.name ?? '') || mentionsId(words, proposal.payee ?? '');
  const invoice = readInvoiceNumber(proposal.invoice);
  return [
    ...when(finding !== 'stated', 'amount_not_found', () => adviceOn(finding, amount, currency) + unread),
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

/** An e-invoice judges its payment under any terms. Texts are read only where the terms require evidence. */
export const judgeEvidence: RuleCheck = ({ terms }, proposal, context) => {
  const { listing, documents } = context;
  const { requireEvidence, currency } = terms;
  if (!requireEvidence && !documents) return [];
  const { found = [], missing: [missing] = [] } = documents ?? {};
  const payee = payeeIn(terms, proposal.payee, listing);
  if (missing !== undefined) {
    const message = `You have no document ${quoted(missing)}, or it was erased. Add the file, and give the id that you get.`;
    return [{ reason: 'document_not_found', message }];
  }
  const invoices = found.flatMap(({ invoice }) => invoice ?? []);
  if (invoices.length > 0 || !requireEvidence)
    return invoices.flatMap((invoice) => invoiceBreaches(invoice, proposal, payee));
  if (requireEvidence === 'document' && found.length === 0) return [NO_DOCUMENT];
  // What the agent quotes must not stand in for the document.
  const quotes = requireEvidence === 'document' ? [] : (proposal.evidence ?? []);
  const sources = [...found, ...quotes].map(({ text = '' }) => text).filter((text) => text.trim() !== '');
  if (sources.length === 0) return [found.length > 0 ? NO_TEXT : MISSING];
  const fixed = proposal.invoiceTotal === undefined ? instalmentIn(context)?.totalCents : undefined;
  const breaches = textBreaches(proposal, sources, currency, payee);
  if (fixed === undefined || breaches.length === 0) return breaches;
  return textBreaches({ ...proposal, invoiceTotal: formatAmount(fixed, currency) }, sources, currency, payee);
};

/** Whether a text shows this amount at all, in any currency and with any sign. */
export function showsAmount(text: string, cents: Cents): boolean {
  return !new Amounts(withPlainCharacters(withoutMarkers(text))).occurrences(cents).next().done;
}
