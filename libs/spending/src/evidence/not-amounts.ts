import { markAfter, markBefore, type Mark } from './currency-marks.js';
import { isInDate } from './dates.js';

/** A number as it is written, with a few characters from each side. */
export interface Place {
  readonly written: string;
  readonly before: string;
  readonly after: string;
}

/** Text from a PDF often loses the space between a label and its amount. */
const GLUED_LABEL = /(?:\p{Script=Latin}{4}|\b(?:due|sum|net|tax|vat|ttc))$/iu;
const GLUED_WORD = /^\p{Lu}\p{Ll}{2}/u;

/** As in "INV-12", "#12", "A6.40" and "12%". */
export function isInCode({ written, before, after }: Place, first?: Mark, second?: Mark): boolean {
  const hasCents = /[.,]\d\d$/.test(written);
  const isJoinedBefore =
    !first?.isAttached &&
    /(?:[\p{Script=Latin}_#\ue000\ue003]|\d[/:-]|\p{Script=Latin}-)$/u.test(before) &&
    !(hasCents && GLUED_LABEL.test(before)) &&
    !(first && before.endsWith('-'));
  const isJoinedAfter =
    !second?.isAttached &&
    /^(?:[\p{Script=Latin}_]| ?%|[/:-]\d)/u.test(after) &&
    !(hasCents && GLUED_WORD.test(after));
  return isJoinedBefore || isJoinedAfter;
}

const LABEL_OF_NO_AMOUNT =
  /(?:\b(?:qty|quantity|quantité|menge|anzahl|cantidad|hours|hrs|weight|version|section|clause|no|nr|number|ref|tel|phone|vom|zum|datum|(?:tax|vat|exchange) rate)\.?:? ?|§ ?)$/i;
/** As in "Invoice 2026.14" and "am 12.03.", where another number after the same word may be an amount. */
const LABELLED_CODE =
  /\b(?:(?:invoice|rechnung|facture|factuur):? 20\d\d\.\d+\D?|(?:am|bis|den) [0-3]?\d\.[01]\d\.)$/i;
const MULTIPLE = /^ ?(?:thousand|[mb]illion(?:s|en)?|mio|mrd|bn|tsd|lakhs?|crores?)(?!\p{L})/iu;
const UNIT =
  /^ ?(?:[x×](?!\p{L})|(?:h|hrs?|hours?|days?|months?|std|stunden|stk|stück|pcs?|pieces?|units?|items?|kg|g|lbs?|oz|l|ml|m[23]?|cm|mm|km|miles?|kwh|[mgt]b|percent|uhr|[ap]m)(?![\p{L}\d-]))/iu;

/** For a number with no currency mark: whether it is a quantity, a reference or a part of a date. */
export const measuresSomethingElse = ({ written, before, after }: Place): boolean =>
  LABEL_OF_NO_AMOUNT.test(before) ||
  LABELLED_CODE.test(before + written + after.slice(0, 1)) ||
  UNIT.test(after) ||
  isInDate(written, before, after);

/** What comes before "1, 250.00" where the 1 is no part of the amount: a date's day, a reference or a list's number. */
function endsSomethingElse(lead: string, digits: string, mark: string): boolean {
  if (markBefore(lead)) return false;
  if (mark.includes('.') && /(?:^|\n)$/.test(lead)) return true;
  return (
    /(?:[#\p{L}/-]|\b(?:invoice|order|item|room|qty|no|nr)\.?:? )$/iu.test(lead) || isInDate(digits, lead, '')
  );
}

/** Scanning and wrapping put spaces into numbers, as in "$ 1, 250.00" and "$74. 90". No piece of those is an amount, nor of "$1.5 million". */
export function isPiece({ written, before, after }: Place): boolean {
  if (MULTIPLE.test(after)) return true;
  const head = /(?<![\d.,])(\d{1,3})(?:[.,']\d{3})*([.,']\s| [.,'] ?)$/.exec(before);
  const [, digits = '', mark = ''] = head ?? [];
  if (head && /^\d{3}(?!\d)/.test(written) && !endsSomethingElse(before.slice(0, head.index), digits, mark))
    return true;
  if (/^\d\d$/.test(written) && /(?<![.,]\d?)\d(?:[.,] | [.,] ?)$/.test(before) && markAfter(after))
    return true;
  const hasCents = /[.,\ue000]\d\d?$/.test(written);
  return !hasCents && /^(?:[.,']\s| [.,'] ?)(?:\d{3}(?! \p{L})|\d\d(?! \p{L}\p{Ll}))(?!\d)/u.test(after);
}
