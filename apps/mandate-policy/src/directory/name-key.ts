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
const KEY_CHARS = 200;

/** Letters that Unicode does not decompose, and Cyrillic and Greek ones that pass for Latin. */
const PLAIN = new Map(
  (
    'ß:ss æ:ae œ:oe ø:o ł:l đ:d ð:d þ:th ı:i а:a в:b е:e к:k м:m н:h о:o р:p с:c т:t у:y х:x і:i ј:j ѕ:s ' +
    'α:a β:b ε:e ι:i κ:k μ:m ο:o ρ:p τ:t χ:x ς:σ'
  )
    .split(' ')
    .map((pair) => pair.split(':') as [string, string]),
);

function withoutLegalForms(words: readonly string[]): readonly string[] {
  for (let count = Math.min(MOST_WORDS_IN_FORM, words.length - 1); count > 0; count--)
    if (LEGAL_FORMS.has(words.slice(-count).join(''))) return withoutLegalForms(words.slice(0, -count));
  return words.length > 1 && LEADING.has(words[0] ?? '') ? words.slice(1) : words;
}

/**
 * What is left of a name without case, punctuation, spacing, accents and legal form. Two suppliers that it confuses cost a
 * person a look, so it errs that way. Tables hold its results: a change here needs a migration.
 */
export function nameKeyOf(name: string): string {
  const plain = name
    .replace(/[™®©℠]/gu, '')
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]|\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/\P{ASCII}/gu, (letter) => PLAIN.get(letter) ?? letter);
  const words = (plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).filter((word) => !CONJUNCTIONS.has(word));
  const key = withoutLegalForms(words)
    .join('')
    .replace(/(?<=.{3})(inc|llc|ltd|gmbh)$/u, '')
    // Müller is also written Mueller.
    .replace(/([aou])e+/g, '$1');
  return [...(key || plain.trim())].slice(0, KEY_CHARS).join('');
}
