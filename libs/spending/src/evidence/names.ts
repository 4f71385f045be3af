import { withPlainCharacters } from './plain-text.js';
import { STREET } from './streets.js';

/** Each line's spellings stand for one another. Two legal forms never do, since they are two companies. */
const SAME_WORDS: readonly (readonly string[])[] = [
  ['limited liability company', 'llc'],
  ['limited liability partnership', 'llp'],
  ['public limited company', 'plc'],
  ['gesellschaft mit beschränkter haftung', 'gmbh'],
  ['aktiengesellschaft', 'ag'],
  ['limited', 'ltd'],
  ['incorporated', 'inc'],
  ['corporation', 'corp'],
  ['company', 'co'],
  ['proprietary', 'pty'],
  ['private', 'pvt', 'pte'],
  ['brothers', 'bros'],
  ['and', '&', '+', 'und', 'et'],
];
/** A letter may be written out or lose its mark. That does not make "Bauer" and "Baur" one name. No two choices may match the same letters, or a search could take exponential time. */
const SAME_LETTERS: Readonly<Record<string, string>> = {
  ...{ ä: '(?:ä|ae?)', ö: '(?:ö|oe?)', ü: '(?:ü|ue?)', å: '(?:å|aa|a(?!a))' },
  ...{ ae: '(?:a[eë]|ä)', oe: '(?:o[eë]|ö)', ue: '(?:u[eë]|ü)', aa: '(?:aa|å)' },
  ...{ a: '[aäå]', o: '[oö]', u: '[uü]', '+': '\\+' },
};
const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ...{ ß: 'ss', æ: 'ae', œ: 'oe', ø: 'ö', ł: 'l', đ: 'd', ð: 'd', þ: 'th', ı: 'i', ς: 'σ' },
};
/** Scripts that put no spaces between words. */
export const UNSPACED_SCRIPT = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Hangul}]/gu;
/** Where a word may end or go on: at an apostrophe, and between two elements. */
const SEAM = "'";
const BETWEEN_WORDS = `[ ${SEAM}-]?`;
/** Short words may be written with points, as "B.V." and "S.A.R.L." are. */
const INITIALS = /^[a-z]{2,4}$/;
const SHORTEST_TELLING_ID_CHARS = 4;
const ID_LABEL =
  '(?:supplier|vendor|payee|seller|creditor|lieferant(?:en)?|kreditor(?:en)?|fournisseur)[ -]?(?:(?:id|no|nr|number|nummer|code|ref) )?';
/** As in "pay the supplier 30 days later" and "Vendor: 30 Main Street". */
const NO_TERM_OR_STREET = `(?! (?:(?:days?|weeks?|months?|tagen?|jours)\\b|${STREET}))`;

/** Lower-case words with one space, hyphen or seam between them. Accents are gone, but for those that may be written out. */
export function wordsOf(text: string): string {
  return text
    .replace(/[®™℠©]|\((?:R|TM)\)/gi, ' ')
    .replace(/\ue002\ue001/g, SEAM)
    .replace(/[\ue001\ue002]/g, '')
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f](?<![aou]\u0308|a\u030a)/g, '')
    .normalize('NFC')
    .replace(/[ßæœøłđðþıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/[\u2010_]/g, '-')
    .replace(UNSPACED_SCRIPT, ' $& ')
    .replace(/[&+]/g, ' $& ')
    .replace(/[^\p{L}\p{M}\p{N}&+]{2,}|[^\p{L}\p{M}\p{N}&+' -]/gu, ' ');
}

function patternOf(word: string): string {
  const letters = word.match(/[aou]e|aa|./gu) ?? [];
  const isInitials = INITIALS.test(word);
  const spelled = (between: string): string =>
    letters.map((each) => SAME_LETTERS[each] ?? each).join(between);
  return isInitials ? `(?:${spelled(`${SEAM}?`)}|${[...word].join(' ')})` : spelled(`${SEAM}?`);
}

const patternOfWords = (words: string): string => words.split(' ').map(patternOf).join(BETWEEN_WORDS);
const SAME_PATTERNS = new Map(
  SAME_WORDS.flatMap((same) =>
    same.map((each) => [each, `(?:${same.map(patternOfWords).join('|')})`] as const),
  ),
);
const WORD_OF_NAME = new RegExp(
  `(?:${[...SAME_PATTERNS.keys()].filter((each) => each.includes(' ')).join('|')})(?![^ ])|[^ ]+`,
  'g',
);

const standsIn = (words: string, pattern: string): boolean =>
  new RegExp(`(?<![^ ${SEAM}])${pattern}(?![^ ${SEAM}])`).test(words);
const partsOf = (name: string): string => wordsOf(withPlainCharacters(name)).replace(/['-]/g, ' ').trim();

export const withInitialsJoined = (name: string): string =>
  partsOf(name).replace(/(?<=(?:^| )[a-z]) (?=[a-z](?: |$))/g, '');

/** Whether the name stands as whole words in a text, which `wordsOf` has read. */
export function mentionsName(words: string, name: string): boolean {
  if (!/\p{L}/u.test(name)) return mentionsId(words, name);
  const parts = withInitialsJoined(name).match(WORD_OF_NAME) ?? [];
  const pattern = parts.map((word) => SAME_PATTERNS.get(word) ?? patternOf(word)).join(BETWEEN_WORDS);
  return pattern !== '' && standsIn(words, pattern);
}

/** A number or a few letters occur by chance, so such an id counts only after a label, as in "Vendor no. 30". */
export function mentionsId(words: string, id: string): boolean {
  const parts = partsOf(id).replaceAll('+', '\\+').split(' ');
  const isTelling = /\p{L}/u.test(id) && parts.join('').length >= SHORTEST_TELLING_ID_CHARS;
  const pattern = parts.join(/^[\p{L}\d]+(?:[-_][\p{L}\d]+)+$/u.test(id) ? '-' : BETWEEN_WORDS);
  return pattern !== '' && standsIn(words, isTelling ? pattern : ID_LABEL + pattern + NO_TERM_OR_STREET);
}
