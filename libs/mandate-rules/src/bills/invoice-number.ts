import { LRUCache } from 'lru-cache';
import { LABELS, NEGATIONS, NOTES, STAND_INS } from './invoice-words.js';

/** Runs of letters and of digits. Whatever parts them does not matter. */
type Tokens = readonly string[];

export interface InvoiceNumber {
  /** The same for spellings that differ in case, separators and leading zeros. It keeps where one number ends. */
  readonly key: string;
  /** The same without those ends, as when `2026-0318` is typed `20260318`. */
  readonly joined: string;
  readonly tokens: Tokens;
  /** Without labels and notes: as written, with each O beside a digit as 0, and with each I or L as 1 too. */
  readonly readings: readonly [Tokens, Tokens, Tokens];
  /** What it is searched by: its digits but for zeros. Of two similar numbers, one's `whole` is in the other's `whole` or `ends`. */
  readonly whole: readonly string[];
  readonly ends: readonly string[];
}

/** `joined` is the same but for separators between digits, which in a short number may be chance. */
export type Likeness = 'same' | 'joined' | 'similar';

const LATIN_TWINS = new Map(
  [...'авекмнорстухіѕјαβεζηικμνορτυχ'].map((letter, at) => [
    letter,
    'abekmhopctyxisjabezhikmnoptyx'.charAt(at),
  ]),
);

const isNumber = (token: string | undefined = ''): boolean => /^\d/.test(token);
const unpadded = (token: string): string => token.replace(/^0+(?=\d)/, '');
const tokensIn = (text: string): string[] => text.match(/\d+|[\p{L}\p{M}]+/gu) ?? [];

/** Every script's digits stand in runs of ten, from zero. */
function asciiDigit(digit: string): string {
  const point = digit.codePointAt(0) ?? 0;
  let first = point;
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
  return String((point - first) % 10);
}

function folded(invoice: string): string {
  return invoice
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .replace(/(?!\d)\p{Nd}/gu, asciiDigit)
    .toUpperCase()
    .toLowerCase();
}

const unaccented = (text: string): string =>
  text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');

/** The count in "2nd reminder" or "reminder 2" goes with the note. */
function countsNote(tokens: Tokens, at: number): boolean {
  if (!/^\d$/.test(tokens[at] ?? '') || !tokens.slice(0, at).some(isNumber)) return false;
  const isOrdinal = /^(st|nd|rd|th)$/.test(tokens[at + 1] ?? '') && NOTES.has(tokens[at + 2] ?? '');
  return isOrdinal || (at === tokens.length - 1 && NOTES.has(tokens[at - 1] ?? ''));
}

function readingOf(text: string): Tokens {
  const tokens = tokensIn(text);
  return tokens
    .filter(
      (token, at) =>
        !LABELS.has(token) && !NOTES.has(token) && !countsNote(tokens, at) && !countsNote(tokens, at - 1),
    )
    .map((token) => token.replace(/[^\da-z]/g, (letter) => LATIN_TWINS.get(letter) ?? letter));
}

/** A word for "none" would be taken for a number, and make the next bill without one a duplicate. */
function isPlaceholder(invoice: string): boolean {
  const words = tokensIn(unaccented(folded(invoice)).replace(/\bn[./] ?a\b/, 'na'));
  if (words.some(isNumber)) return /^0+$/.test(words.join(''));
  const isStandIn = (word: string): boolean => STAND_INS.has(word) || LABELS.has(word) || /^xxx+$/.test(word);
  // Joined too, for "s/n" and "t.b.d.".
  return [words, [words.join('')]].some(
    (each) => each.some((word) => NEGATIONS.has(word)) || (each.every(isStandIn) && each.join('') !== 'a'),
  );
}

/** A proposal's number is read when it comes, when it is filed, and when the next ones are compared with it. */
const lately = new LRUCache<string, InvoiceNumber>({ max: 2_000 });

/** Undefined where there is no number. Earlier releases stored placeholders. */
export function readInvoiceNumber(invoice: string | null | undefined): InvoiceNumber | undefined {
  if (invoice === undefined || invoice === null) return undefined;
  if (!lately.has(invoice) && !isPlaceholder(invoice)) lately.set(invoice, parse(invoice));
  return lately.get(invoice);
}

function parse(invoice: string): InvoiceNumber {
  const text = folded(invoice);
  const tokens = tokensIn(text);
  const plain = unaccented(text);
  const zeroed = plain.replace(/(?<=\d)[oоο]+(?!\p{L})|[oоο]+(?=\d)/gu, (run) => '0'.repeat(run.length));
  const oned = zeroed.replace(/(?<=\d)[il]+(?!\p{L})|[il](?=\d)/gu, (run) => '1'.repeat(run.length));
  const asWritten = readingOf(plain);
  const withZeros = zeroed === plain ? asWritten : readingOf(zeroed);
  const readings = [asWritten, withZeros, oned === zeroed ? withZeros : readingOf(oned)] as const;
  return {
    key: spaced(tokens.map(unpadded)),
    joined: tokens.join('').replace(/\d+/g, unpadded),
    tokens,
    readings,
    ...searchTermsOf(readings),
  };
}

/** With a space only between two numbers. */
const spaced = (tokens: Tokens): string =>
  tokens.map((token, at) => (isNumber(token) && isNumber(tokens[at - 1]) ? ` ${token}` : token)).join('');

/** Whether `other` is these tokens, perhaps padded with other zeros or with numbers run together. None may be split. */
function spells(tokens: Tokens, other: Tokens): boolean {
  const text = spaced(other);
  let at = 0;
  for (const [nth, token] of tokens.entries()) {
    if (text[at] === ' ') at++;
    const sought = unpadded(token);
    // A zero that another number follows at once leaves that number its own zeros.
    const mayPad = (): boolean =>
      sought !== '0' ||
      (text[at + 1] === '0' && (!isNumber(tokens[nth + 1]) || /^0+( |$)/.test(text.slice(at))));
    while (isNumber(token) && text[at] === '0' && mayPad()) at++;
    if (!text.startsWith(sought, at)) return false;
    at += sought.length;
  }
  return at === text.length;
}

const spellAlike = (a: Tokens, b: Tokens): boolean => spells(a, b) || spells(b, a);

const within = (part: Tokens, whole: Tokens): boolean =>
  part.length > 0 && ` ${whole.map(unpadded).join(' ')} `.includes(` ${part.map(unpadded).join(' ')} `);

/** The words before the first number, all from there to the last, and the words after it. */
function partsOf(tokens: Tokens): [Tokens, Tokens, Tokens] {
  const [first, end] = [tokens.findIndex(isNumber), tokens.findLastIndex(isNumber) + 1];
  return first < 0 ? [[], tokens, []] : [tokens.slice(0, first), tokens.slice(first, end), tokens.slice(end)];
}

/** One side may have more words, but where both have one it is the same: `-A` and `-B` are two bills. */
const agree = (a: Tokens, b: Tokens): boolean =>
  a.join('') === b.join('') || a.every((word, at) => word === (b[at] ?? word));

function shareNumber(a: Tokens, b: Tokens, mayLackPrefix: boolean): boolean {
  const [[beforeA, numberA, afterA], [beforeB, numberB, afterB]] = [partsOf(a), partsOf(b)];
  const sharePrefix =
    beforeA.join('') === beforeB.join('') ||
    (mayLackPrefix && agree(beforeA.toReversed(), beforeB.toReversed()));
  return numberA.length > 0 && sharePrefix && agree(afterA, afterB) && spellAlike(numberA, numberB);
}

/** Undefined for two bills. */
export function likenessOf(a: InvoiceNumber, b: InvoiceNumber): Likeness | undefined {
  if (a.key === b.key) return 'same';
  if (a.joined === b.joined && spellAlike(a.tokens, b.tokens)) return 'joined';
  if (
    !a.whole.some((term) => b.whole.includes(term) || b.ends.includes(term)) &&
    !b.whole.some((term) => a.ends.includes(term))
  )
    return undefined;
  const [[plainA, zerosA, onesA], [plainB, zerosB, onesB]] = [a.readings, b.readings];
  const isSimilar =
    shareNumber(plainA, plainB, true) ||
    within(plainA, plainB) ||
    within(plainB, plainA) ||
    // A letter that is read as a digit must not also drop out as a prefix, or `O1` would be like `N1`.
    ((onesA !== plainA || onesB !== plainB) &&
      (shareNumber(zerosA, zerosB, false) ||
        shareNumber(onesA, zerosB, false) ||
        shareNumber(zerosA, onesB, false)));
  return isSimilar ? 'similar' : undefined;
}

/** Cuts further from both ends than this are not searched by, so that a hash has few. */
const MAX_UNITS_CUT = 2;

function searchTermsOf(readings: InvoiceNumber['readings']): Pick<InvoiceNumber, 'whole' | 'ends'> {
  const [whole, ends] = [new Set<string>(), new Set<string>()];
  for (const reading of new Set(readings)) {
    const units = (reading.some(isNumber) ? reading.filter(isNumber) : reading).map((unit) =>
      unit.replaceAll('0', ''),
    );
    whole.add(units.join(''));
    for (let cut = 1; cut < units.length && reading === readings[0]; cut++)
      if (Math.min(cut, units.length - cut) <= MAX_UNITS_CUT)
        ends.add(units.slice(0, cut).join('')).add(units.slice(cut).join(''));
  }
  return { whole: [...whole], ends: [...ends] };
}
