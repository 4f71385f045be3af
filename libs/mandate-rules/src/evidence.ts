import { decodeHTML } from 'entities';
import type { Cents } from '#money';
import { amountsIn } from './text-amounts.js';

const escape = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** Normalising sorts combining marks in quadratic time. No language needs more than Unicode's stream-safe 30 in a row. */
const LONG_RUN_OF_MARKS = /([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+/gu;

/** Agents send pages and JSON as they got them, with entities and escapes. */
function decoded(text: string): string {
  return decodeHTML(text)
    .replace(/\\[nrt]/g, '\n')
    .replace(/\\u([\da-f]{4})/gi, (_escape, hex: string) => String.fromCharCode(parseInt(hex, 16)))
    .replace(/[\u2019\u02bc]/g, "'")
    .replace(/\p{Cf}/gu, '')
    .replace(LONG_RUN_OF_MARKS, '$1');
}

/** Whether the text states this amount: as a number of its own, with no other currency's mark, and not as part of a date or a code. */
export function mentionsAmount(text: string, cents: Cents, currency: string): boolean {
  if (cents <= 0n) return false;
  for (const amount of amountsIn(decoded(text)))
    if (amount.cents === cents && (amount.currencies?.includes(currency) ?? true)) return true;
  return false;
}

/** A letter or digit of a script that puts spaces between words. */
const WORD_CHARACTER =
  '(?![\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Thai}\\p{sc=Hangul}])[\\p{L}\\p{N}_]';

/** Commas and points are left out, since "Acme, Inc." and "Acme Inc" are one name. So is the kind and length of white space. */
const words = (text: string): string =>
  text
    .normalize('NFKC')
    .replace(/[.,](?=\s|$)/g, '')
    .replace(/\s+/g, ' ')
    .trim();

/** Whether the name stands in the text as whole words, in any case and across line breaks. */
export function mentionsName(text: string, name: string): boolean {
  const sought = words(name.replace(/[\u2019\u02bc]/g, "'").replace(/\p{Cf}/gu, ''));
  if (sought === '') return false;
  return new RegExp(`(?<!${WORD_CHARACTER}-?)${escape(sought)}(?!-?${WORD_CHARACTER})`, 'iu').test(
    words(decoded(text)),
  );
}
