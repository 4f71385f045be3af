const wordsIn = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

const LEGAL_FORMS = wordsIn(
  `inc incorporated corp corporation co company cie llc llp lp lllp pllc pc ltd limited ltda plc pty pte pvt
   gmbh mbh ggmbh gesmbh ag kg kgaa ohg gbr ug haftungsbeschrankt ek ev eg se sa sas sasu sarl eurl snc sl slu srl srls spa
   bv bvba nv vof cv decv ab as asa aps oy oyj spzoo sro doo kft zrt lda kk gk sdn bhd ooo`,
);
/** These may stand before the name too. */
const LEADING = wordsIn('the ooo pt uab sia oy ab');
const CONJUNCTIONS = wordsIn('and und et');
/** "Sp. z o.o." is four words. */
const MOST_WORDS_IN_FORM = 4;
const FEWEST_CHARS = 3;
const KEY_CHARS = 200;

const lettersIn = (pairs: string): ReadonlyMap<string, string> =>
  new Map(pairs.split(' ').map((pair) => pair.split(':') as [string, string]));

/** Letters that Unicode does not decompose, and Cyrillic and Greek ones that pass for Latin in either case. */
const PLAIN = lettersIn(
  'ß:ss æ:ae œ:oe ø:o ł:l đ:d ð:d þ:th ı:i ɑ:a ɡ:g а:a в:b е:e к:k м:m н:h о:o р:p с:c т:t у:y х:x і:i ј:j ѕ:s ' +
    'ӏ:i ԁ:d һ:h ԛ:q ԝ:w ѵ:v α:a β:b ε:e ζ:z η:h ι:i κ:k μ:m ν:n ο:o ρ:p τ:t υ:y χ:x ς:σ',
);
/** In a Latin word, small Greek letters pass for others than their capitals do. */
const AMONG_LATIN = lettersIn('ν:v υ:u η:n γ:y ω:w');
const WORD = /[\p{L}\p{M}\p{N}]+/gu;

/** l passes for I, and "rn" for m. A name without Latin letters keeps its digits. */
const shapeOf = (word: string): string =>
  /[a-z]/.test(word) ? word.replace(/[l1]/g, 'i').replace(/0/g, 'o').replace(/rn/g, 'm') : word;

/** The forms that are no ordinary word, as "spa" and "co" are. What follows one is a remark. */
const CLOSING_FORMS = new Set(
  [
    ...wordsIn(
      'inc incorporated corp corporation llc llp pllc ltd limited ltda plc pty pte pvt gmbh ag kg sarl srl bv nv',
    ),
  ].map(shapeOf),
);

function plainOf(name: string): string {
  return name
    .replace(/[™®©℠]/gu, '')
    .replace(/[ϲϹ]/gu, 'c')
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]|\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(WORD, (word) =>
      /[a-z]/i.test(word) ? word.replace(/\P{ASCII}/gu, (letter) => AMONG_LATIN.get(letter) ?? letter) : word,
    )
    .toLowerCase()
    .replace(/\P{ASCII}/gu, (letter) => PLAIN.get(letter) ?? letter);
}

const wordsOf = (text: string): string[] =>
  (text.match(WORD) ?? []).filter((word) => !CONJUNCTIONS.has(word));

/** Without text in brackets and after a dash, unless too little is left to be a name. A hyphen within a word is no dash. */
function wordsBeforeRemarks(plain: string): string[] {
  const unbracketed = plain.replace(/[([{][^)\]}]*([)\]}]|$)/g, ' ');
  const [head = ''] = unbracketed.split(/\s[\p{Pd}−|]|[\p{Pd}−|]\s|[–—―]|--|(?<=\.)-(?=\p{L}{2})/u);
  return (
    [head, unbracketed].map(wordsOf).find((words) => words.join('').length >= FEWEST_CHARS) ?? wordsOf(plain)
  );
}

function upToClosingForm(words: readonly string[]): readonly string[] {
  const start = LEADING.has(words[0] ?? '') ? 2 : 1;
  for (let at = start; at < words.length; at++)
    for (let count = 1; count <= MOST_WORDS_IN_FORM; count++)
      if (CLOSING_FORMS.has(shapeOf(words.slice(at, at + count).join('')))) return words.slice(0, at);
  return words;
}

function withoutLegalForms(words: readonly string[]): readonly string[] {
  for (let count = Math.min(MOST_WORDS_IN_FORM, words.length - 1); count > 0; count--)
    if (LEGAL_FORMS.has(words.slice(-count).join(''))) return withoutLegalForms(words.slice(0, -count));
  return words.length > 1 && LEADING.has(words[0] ?? '') ? words.slice(1) : words;
}

/**
 * What is left of a name without case, punctuation, spacing, accents, look-alike letters, legal form and remarks. Two suppliers
 * that it confuses cost a person a look, so it errs that way. Tables hold its results: a change here needs a migration.
 */
export function nameKeyOf(name: string): string {
  const plain = plainOf(name);
  const key = shapeOf(withoutLegalForms(upToClosingForm(wordsBeforeRemarks(plain))).join(''))
    // Inc, LLC, Ltd and GmbH by their shapes, where no space sets them off.
    .replace(/(?<=.{3})(inc|iic|itd|gmbh)$/u, '')
    // Müller is also written Mueller.
    .replace(/([aou])e+/g, '$1');
  return [...(key || plain.trim())].slice(0, KEY_CHARS).join('');
}
