import type { Cents } from '#money';

const escape = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** NFKC also turns the no-break spaces that group digits into plain ones. */
const normalise = (text: string): string => text.normalize('NFKC').replaceAll('\u2019', "'");

function spellingsOf(cents: Cents): string[] {
  const whole = String(cents / 100n);
  const fraction = String(cents % 100n).padStart(2, '0');
  const fractions = fraction.endsWith('0') ? [fraction, fraction.slice(0, 1)] : [fraction];
  return ['', ',', '.', ' ', "'"].flatMap((group) => {
    const grouped = whole.replace(/\B(?=(\d{3})+$)/g, group);
    const points = ['.', ','].filter((point) => point !== group || grouped === whole);
    const spellings = points.flatMap((point) => fractions.map((digits) => grouped + point + digits));
    return fraction === '00' ? [...spellings, grouped] : spellings;
  });
}

/** Whether the amount stands in the text as a number of its own, and not as part of another, a date or a code. */
export function mentionsAmount(text: string, cents: Cents, currency: string): boolean {
  if (cents <= 0n) return false;
  const alternatives = [...new Set(spellingsOf(cents))].map((spelling) => {
    // "1 234,50" holds neither 234,50 nor 1.
    const notLastGroup = /^\d{3}(?!\d)/.test(spelling) ? '(?<!(?<![\\d.,])\\d{1,3} )' : '';
    const notFirstGroup = /^\d{1,3}( \d{3})*$/.test(spelling) ? '(?! \\d{3}(?!\\d))' : '';
    return notLastGroup + escape(spelling) + notFirstGroup;
  });
  const code = escape(currency);
  const before = `(?:(?<=${code})|(?<![\\p{N}\\p{Script=Latin}_#]|\\p{N}[.,'/:-]|(?<!\\p{L})\\.|\\p{Script=Latin}-))`;
  const after = `(?:(?=${code})|(?![\\p{N}\\p{Script=Latin}_%]|[.,'/:-]\\p{N}))`;
  return new RegExp(`${before}(?:${alternatives.join('|')})${after}`, 'u').test(normalise(text));
}

/** A letter or digit of a script that puts spaces between words. */
const WORD_CHARACTER =
  '(?![\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Thai}\\p{sc=Hangul}])[\\p{L}\\p{N}_]';

/** Whether the name stands in the text as whole words, in any case and across line breaks. */
export function mentionsName(text: string, name: string): boolean {
  const words = normalise(name).trim().split(/\s+/).map(escape).join('\\s+');
  if (words === '') return false;
  return new RegExp(`(?<!${WORD_CHARACTER}-?)${words}(?!-?${WORD_CHARACTER})`, 'iu').test(normalise(text));
}
