import { isNumber, spaced, unpadded, type InvoiceNumber, type Tokens } from './invoice-number.js';

/**
 * From the closest: `joined` has every separator between digits left out, and `regrouped` only some. `similar` has a label, a
 * suffix or a letter for a digit. `partly` is the same, where all that they share is a year or a number below 100.
 */
export type Likeness = 'same' | 'joined' | 'regrouped' | 'similar' | 'partly';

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

const isFoundBy = (a: InvoiceNumber, b: InvoiceNumber): boolean =>
  a.whole.some((term) => b.whole.includes(term) || b.parts.includes(term));

function isCommonplace(tokens: Tokens): boolean {
  return /^(\d{1,2}|20\d\d)$/.test(tokens.filter(isNumber).map(unpadded).join(' '));
}

/** Whether `a` is `b` with letters read as digits. Such a letter must not also drop out as a prefix, or `O1` would be like `N1`. */
function isMisread(
  { readings: [plain, zeros, ones] }: InvoiceNumber,
  { readings: [, other] }: InvoiceNumber,
): boolean {
  return (
    shareNumber(zeros, other, false) ||
    shareNumber(ones, other, false) ||
    (plain[0] !== 'o' && within(zeros, other) && !isCommonplace(zeros))
  );
}

/** Undefined for two bills. */
export function likenessOf(a: InvoiceNumber, b: InvoiceNumber): Likeness | undefined {
  if (a.key === b.key) return 'same';
  if (a.joined === b.joined && spellAlike(a.tokens, b.tokens))
    return a.key === a.joined || b.key === b.joined ? 'joined' : 'regrouped';
  if (!isFoundBy(a, b) && !isFoundBy(b, a)) return undefined;
  const [[plainA], [plainB]] = [a.readings, b.readings];
  if (shareNumber(plainA, plainB, true)) return 'similar';
  const part = within(plainA, plainB) ? plainA : within(plainB, plainA) ? plainB : undefined;
  if (part) return isCommonplace(part) ? 'partly' : 'similar';
  const hasLetters = [a, b].some(({ readings: [plain, , ones] }) => ones !== plain);
  return hasLetters && (isMisread(a, b) || isMisread(b, a)) ? 'similar' : undefined;
}
