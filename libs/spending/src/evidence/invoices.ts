import { LIMITS } from '#contracts';
import {
  inInvoiceSpelling,
  isNumber,
  readingOf,
  spaced,
  unpadded,
  type InvoiceNumber,
  type Tokens,
} from '../bills/invoice-number.js';
import { LABELS } from '../bills/invoice-words.js';
import { UNSPACED_SCRIPT } from './names.js';
import { STREET } from './streets.js';

/** Letters and digits that no space parts. A number is sought among whole codes, so that 0318 is not found in 2026-0318. */
const CODE = /[\p{L}\p{M}\d]+(?:(?:[\p{Pd}/._\ue000]|,(?=\d\d(?![.,]?\d)))[\p{L}\p{M}\d]+)*/gu;
/** Text from a PDF may have none between a number and the words around it. */
const LOST_SPACE = /(?<=\d)\.?(?=\p{Lu}\p{Ll}{3})|(?<=Invoice|Number)(?=\p{Lu})/gu;
/** How many codes in a row may make one number, as in "RE 2026 / 0318". It keeps the time linear. */
const MAX_CODES = 12;
/** Comparing is the slow step, and no honest text has so many numbers with the same outline. */
const MAX_COMPARISONS = 2_000;
const UNSPACED_RUN = new RegExp(`${UNSPACED_SCRIPT.source}+`, 'gu');
const NEAR_CHARS = 48;
/** The label of some other number, with the groups of digits that have followed it. */
const OTHER_LABEL =
  /\b(?:(?:customer|client|account|kunden?|konto|vat|tel|telefon|phone|fax|zip|box|suite)[ .:_-]{0,2}(?:(?:no|nr|number|nummer|id|code)\b)?[ .:#"\ue003]{0,5}|(?:tel|telefon|phone|fax|iban)[.: ]{1,3}(?:[a-z]{2}(?=\d))?[\d ()+]*)$/;
const STREET_AFTER = new RegExp(`^,? ${STREET}`);
/** As in "Portland, OR 97205". */
const ZIP_CODE = /\p{L}, (?!no|nr|re|id)[a-z]{2} \d{5}$/u;

interface Code {
  readonly start: number;
  readonly end: number;
  readonly tokens: Tokens;
  readonly outline: string;
}

/** The same for every spelling of one number, and for a few other numbers. */
const outlineOf = (tokens: Tokens): string => tokens.join('').replaceAll('0', '');
const hasOneNumber = (tokens: Tokens): boolean => tokens.filter(isNumber).length === 1;

function codesIn(text: string): Code[] {
  const known = new Map<string, Pick<Code, 'tokens' | 'outline'>>();
  return Array.from(text.matchAll(CODE), ({ 0: written, index }) => {
    let code = known.get(written);
    if (!code) {
      // Reading takes quadratic time in a code's length, and no invoice number is longer than a name.
      const tokens = written.length > LIMITS.nameChars ? [written] : readingOf(written);
      known.set(written, (code = { tokens, outline: outlineOf(tokens) }));
    }
    return { start: index, end: index + written.length, tokens: code.tokens, outline: code.outline };
  });
}

/** Separators may be left out on one side, but not moved: 2026-1-12 is not 2026-11-2. */
function isSameNumber(sought: Tokens, found: Tokens): boolean {
  if (spaced(sought.map(unpadded)) === spaced(found.map(unpadded))) return true;
  const joined = (tokens: Tokens): string => tokens.join('').replace(/\d+/g, unpadded);
  return (hasOneNumber(sought) || hasOneNumber(found)) && joined(sought) === joined(found);
}

/** Digits alone may be an amount, a count or a year. Those count after a label, and the short ones also in a cell of their own. */
function isMeantAsNumber(text: string, start: number, end: number): boolean {
  const written = text.slice(start, end);
  if (/\p{L}/u.test(written)) return true;
  const before = text.slice(Math.max(0, start - NEAR_CHARS), start);
  const after = text.slice(end, end + NEAR_CHARS);
  const word = /(\p{L}+)[^\p{L}\d]*$/u.exec(before)?.[1] ?? '';
  if (/\p{Sc} ?$/u.test(before) || /^ ?(?:%|\p{Sc}(?! ?\d))/u.test(after)) return false;
  if (OTHER_LABEL.test(before) || ZIP_CODE.test(before + written)) return false;
  const isOnNextLine = /\n *$/.test(before);
  if (STREET_AFTER.test(after) && (isOnNextLine || !LABELS.has(word))) return false;
  if (LABELS.has(word) || /(?:#|(?:nummer|number|番号|号码?)\W*) ?$/.test(before)) return true;
  if (/^\d+[.,\ue000]\d\d$|[\t\n]/.test(written)) return false;
  if (!/^(?:\d{1,3}|(?:19|20)\d\d|(?:19|20)\d\d-\d\d-\d\d)$|\s/.test(written)) return true;
  return /(?:^|[\n\t|,;\ue003]|  ) *$/.test(before) && /^ *(?:$|[\n\t|,;]|  )/.test(after);
}

/** Whether a plain text shows this number, in any spelling that would make a second payment a duplicate. */
export function mentionsInvoice(plain: string, { readings: [sought] }: InvoiceNumber): boolean {
  const text = inInvoiceSpelling(
    plain
      .replace(/\ue002\ue001/g, ' ')
      .replace(/[\ue001\ue002]/g, '')
      .replace(LOST_SPACE, ' '),
  ).replace(UNSPACED_RUN, ' $& ');
  const codes = codesIn(text);
  const outline = outlineOf(sought);
  let comparisons = 0;
  return codes.some((first, nth) => {
    if (first.tokens.length === 0) return false;
    let length = 0;
    for (let last = nth; last < nth + MAX_CODES; last++) {
      const code = codes[last];
      if (!code || !outline.startsWith(code.outline, length)) return false;
      length += code.outline.length;
      if (length < outline.length) continue;
      if (++comparisons > MAX_COMPARISONS) return false;
      const found = codes.slice(nth, last + 1).flatMap(({ tokens }) => tokens);
      if (isSameNumber(sought, found)) return isMeantAsNumber(text, first.start, code.end);
    }
    return false;
  });
}
