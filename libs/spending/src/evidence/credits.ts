import { CODES } from './currency-marks.js';
import { CREDIT_NOTE } from './markers.js';

/** A currency's sign or code, which may stand between a number and what makes it a credit. */
const MARK = String.raw`(?:[A-Za-z]{0,3}\p{Sc}|${[...CODES].join('|')}|usd|eur|gbp|chf|S?Fr\.|kr\.?|zł|Kč|円|[Ee]uros?)`;
const pattern = (source: string): RegExp => new RegExp(source.replaceAll('MARK', MARK), 'u');

/** A dash with a word or a number at its other side joins them, and one with a space at both sides parts them. */
const SIGN_BEFORE = pattern(
  String.raw`(?:[\u2212▲△] ?|(?<![\p{L}\d\p{Pd}]|\d ?MARK)\p{Pd}|[:=] ?\n?\p{Pd} (?<!\n. ))(?:MARK ?)?$|(?<!\p{L}|\d ?)MARK ?\p{Pd} ?$|(?<!\p{L})MARK\p{Pd}$`,
);
const SIGN_AFTER = pattern(
  String.raw`^(?: ?MARK)?(?:[\p{Pd}\u2212](?![\p{L}\d\p{Pd}]| ?\d|MARK ?\d)|[\p{Pd}\u2212]MARK(?! ?\d)| [-\u2212](?: MARK)? ?(?:\n|$))`,
);
/** With words after the amount, the dash is a list's. */
const DASH_BEGINS_LINE = pattern(String.raw`(?:^|\n) ?\p{Pd} (?:MARK ?)?$`);
const ENDS_LINE = pattern(String.raw`^(?: ?MARK)? ?(?:\n|$)`);

const WORD_BEFORE =
  /\b(?:cr|credit(?: note)?(?: balance| amount| total| of)?|in credit(?: by)?|minus|refund(?:ed| due| amount| total| of)?|credited|(?:rück)?erstattung|remboursement|reembolso|overpaid|gutschrift|guthaben|avoir):? ?(?:[a-z]{0,3}\p{Sc} ?|[a-z]{3} )?$/iu;
const WORD_AFTER = pattern(
  String.raw`^(?: ?MARK)? ?\(?(?:CR|[Cc]r|(?:in )?(?:[Cc]redit|CREDIT)|Gutschrift|Guthaben|Haben)(?![\p{L}/]|[ -](?:[Cc]ard|CARD|[Tt]ransfer|or\b)|(?<=Credit)(?: \p{L}+)?(?::| -?\p{Sc}))`,
);

const OPENS = pattern(String.raw`\( ?(MARK ?)?$`);
const CLOSES = pattern(String.raw`^( ?MARK)? ?\)`);
const FOLLOWS_AMOUNT = pattern(String.raw`(?:\d ?MARK|MARK ?\d[\d.,' ]*) $`);
const NAMES_A_SUM =
  /(?::|total|balance|amount|due|credit|note|refund|discount|payment|adjustment|summe|betrag|saldo|solde)\s*$/i;

/** Accountants put a credit in parentheses. Prose puts a price there too: "130 USD (120 EUR)", "Paper (6,40 €)". */
function isInAccountingParentheses(written: string, before: string, after: string): boolean {
  const [opening, closing] = [OPENS.exec(before), CLOSES.exec(after)];
  if (!opening || !closing) return false;
  const lead = before.slice(0, opening.index);
  const mark = (opening[1] ?? closing[1])?.trim();
  if (mark !== undefined && FOLLOWS_AMOUNT.test(lead) && !lead.includes(mark)) return false;
  const isProse = /\p{L} $/u.test(lead) || /,\d\d$/.test(written);
  return !(closing[1] !== undefined && isProse && !NAMES_A_SUM.test(lead));
}

/** Whether the text around a number says that it is owed to the reader, and not by the reader. A dash only closes a sum of yen. */
export const isCredit = (written: string, before: string, after: string): boolean =>
  SIGN_BEFORE.test(before) ||
  (SIGN_AFTER.test(after) && !before.endsWith('¥')) ||
  (DASH_BEGINS_LINE.test(before) && ENDS_LINE.test(after)) ||
  WORD_BEFORE.test(before) ||
  WORD_AFTER.test(after) ||
  isInAccountingParentheses(written, before, after);

const TITLE_CHARS = 600;
const CREDIT_TITLES = [
  "(?:tax )?credit (?:note|memo)|gutschrift|stornorechnung|(?:facture d')?avoir(?! (?!sur |num|no )[a-z]{2})|note de crédit|nota d[ei] cr[eé]dito",
  'factura de abono|credit ?(?:nota|factuur)|kredit(?:nota|faktura)|dobropis',
].join('|');
/** With an amount on its line, it is an item of a bill and no title. */
const TITLE = new RegExp(
  String.raw`^[^\p{L}\d\n]*(${CREDIT_TITLES})(?!\p{L}|.*\d[.,]\d\d(?![.\d]))|(?:invoice|rechnung|fa[ckt]?tu+r[ae]?)(?!\p{L}*@)|statement|total`,
  'imu',
);
const JSON_TYPE = /"(?:object|type)" ?: ?"(\w+)"/i;

/** By its XML or JSON, or by a title that comes before any word of an invoice. A bill names the credit notes that it applies further down. */
export const isCreditNote = (text: string): boolean =>
  text.includes(CREDIT_NOTE) ||
  TITLE.exec(text.slice(0, TITLE_CHARS))?.[1] !== undefined ||
  /^(?:credit_?(?:note|memo)|acc(?:pay|rec)credit)$/i.test(JSON_TYPE.exec(text)?.[1] ?? '');
