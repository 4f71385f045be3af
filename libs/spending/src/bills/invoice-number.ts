import { LRUCache } from 'lru-cache';
import { LABELS, NEGATIONS, NOTES, STAND_INS } from './invoice-words.js';

/** Runs of letters and of digits. Whatever parts them does not matter. */
export type Tokens = readonly string[];

export interface InvoiceNumber {
  /** The same for spellings that differ in case, separators and leading zeros. It keeps where one number ends. */
  readonly key: string;
  /** The same without those ends, as when `2026-0318` is typed `20260318`. */
  readonly joined: string;
  readonly tokens: Tokens;
  /** Without labels and notes: as written, with each O as 0, and with each I or L as 1 too. */
  readonly readings: readonly [Tokens, Tokens, Tokens];
  /** What it is searched by: its digits but for zeros. Of two similar numbers, one's `whole` is in the other's `whole` or `parts`. */
  readonly whole: readonly string[];
  readonly parts: readonly string[];
}

const LATIN_TWINS = new Map(
  [...'авекмнорстухіѕјαβεζηικμνορτυχ'].map((letter, at) => [
    letter,
    'abekmhopctyxisjabezhikmnoptyx'.charAt(at),
  ]),
);

export const isNumber = (token: string | undefined = ''): boolean => /^\d/.test(token);
export const unpadded = (token: string): string => token.replace(/^0+(?=\d)/, '');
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

const plainOf = (text: string): string => unaccented(text).replace(/\bn ?°/g, 'no ');

/** A text in the spelling in which invoice numbers are compared. */
export const inInvoiceSpelling = (text: string): string => plainOf(folded(text));

/** The count in "2nd reminder" or "reminder 2" goes with the note. */
function countsNote(tokens: Tokens, at: number): boolean {
  if (!/^\d$/.test(tokens[at] ?? '') || !tokens.slice(0, at).some(isNumber)) return false;
  const isOrdinal = /^(st|nd|rd|th)$/.test(tokens[at + 1] ?? '') && NOTES.has(tokens[at + 2] ?? '');
  return isOrdinal || (at === tokens.length - 1 && NOTES.has(tokens[at - 1] ?? ''));
}

/** The tokens of a plain text, without labels and notes. */
export function readingOf(text: string): Tokens {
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
  if (words.some(isNumber))
    return (
      /^0+$/.test(words.join('')) ||
      words.some((word) => /^(unknown|undefined|null|tbd|placeholder)$/.test(word))
    );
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

/** Labels and notes keep theirs, unless it stands before a digit. */
const withZerosForO = (word: string): string =>
  LABELS.has(word) || NOTES.has(word) ? word : word.replace(/[oоο]/g, '0');

function parse(invoice: string): InvoiceNumber {
  const text = folded(invoice);
  const tokens = tokensIn(text);
  const plain = plainOf(text);
  const zeroed = /\d/.test(plain) ? plain.replace(/\p{L}*[oоο]\d|\p{L}+/gu, withZerosForO) : plain;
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
export const spaced = (tokens: Tokens): string =>
  tokens.map((token, at) => (isNumber(token) && isNumber(tokens[at - 1]) ? ` ${token}` : token)).join('');

/** A number with more groups, such as a hash, is searched by its beginnings and endings only. */
const MAX_UNITS = 8;

const unitsOf = (reading: Tokens): string[] =>
  (reading.some(isNumber) ? reading.filter(isNumber) : reading).map((unit) => unit.replaceAll('0', ''));

function searchTermsOf(readings: InvoiceNumber['readings']): Pick<InvoiceNumber, 'whole' | 'parts'> {
  const [plain] = readings;
  const units = unitsOf(plain);
  const parts = new Set<string>();
  for (let length = 1; length < Math.min(units.length, MAX_UNITS + 1); length++)
    for (let from = 0; from + length <= units.length; from++)
      if (units.length <= MAX_UNITS || from === 0 || from + length === units.length)
        parts.add(units.slice(from, from + length).join(''));
  // For "Rent March 2026" beside "Rent March". A few letters are a prefix, and no number by themselves.
  const words = plain.filter((token) => !isNumber(token)).join('');
  if (words.length > 3 && plain.some(isNumber)) parts.add(words);
  return { whole: [...new Set(readings.map((reading) => unitsOf(reading).join('')))], parts: [...parts] };
}
