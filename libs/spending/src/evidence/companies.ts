import { mentionsName, withInitialsJoined } from './names.js';

const wordsIn = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** Without their spaces and points. */
const FORMS = wordsIn(
  `limitedliabilitycompany limitedliabilitypartnership publiclimitedcompany gesellschaftmitbeschränkterhaftung aktiengesellschaft
   inc incorporated corp corporation co company cie llc llp lp pllc ltd limited ltda lda plc pty proprietary pte pvt private & and und et
   gmbh mbh ggmbh gesmbh ag kg kgaa ohg og gbr ug haftungsbeschränkt partg ek ev eg eu se sa sas sasu sarl eurl snc sl slu srl srls spa
   bv bvba nv vof cv ab as asa aps oy oyj ou spzoo sro doo kft zrt kk gk sdn bhd ooo uab sia 株式会社 有限会社 合同会社 有限公司`,
);
/** These may stand before the name. */
const LEADING = wordsIn('sa sas sasu sarl eurl ab oy as uab sia ooo pt 株式会社 有限会社 合同会社');
const MOST_WORDS_IN_FORM = 4;

function withoutForms(words: readonly string[]): readonly string[] {
  for (let count = Math.min(MOST_WORDS_IN_FORM, words.length - 1); count > 0; count--) {
    if (FORMS.has(words.slice(-count).join(''))) return withoutForms(words.slice(0, -count));
    if (LEADING.has(words.slice(0, count).join(''))) return words.slice(count);
  }
  return words;
}

const areAlike = (a: string, b: string): boolean =>
  (a === b && a !== '') || (mentionsName(a, b) && mentionsName(b, a));

/** Whether two names are one company's. One may leave the legal form out, but two forms are two companies. */
export function isSameName(...names: [string, string]): boolean {
  const [a = '', b = ''] = names.map((name) => withInitialsJoined(name).replace(/^the /, ''));
  const bare = (name: string): string => withoutForms(name.split(/ +/)).join(' ');
  return areAlike(a, b) || areAlike(bare(a), b) || areAlike(a, bare(b));
}
