import { CST, Lexer } from 'yaml';

const ODD_SPACE = /(?! )[\p{Zs}\u200b\u2060\ufeff]/u;
const RUN_OF_SPACES = /[\p{Zs}\t\u200b\u2060\ufeff]+/gu;
/** The lexer's own signals, which are no part of the source. */
const SIGNALS: readonly string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];

const plain = (run: string): string => run.replace(/\p{Zs}/gu, ' ').replace(/[^ \t]/g, '');

/** Between two words a space is part of the value. Anywhere else it was meant as layout. */
function withPlainLayout(token: string): string {
  return token.replace(RUN_OF_SPACES, (run, at: number) => {
    const [before, after] = [token.slice(Math.max(0, at - 2), at), token.charAt(at + run.length)];
    const isLayout = /(?:^|[\n:,[{]|(?:^|\s)-)$/.test(before) || /^[\n:,\]}#]?$/.test(after);
    return isLayout ? plain(run) : run;
  });
}

/** Text that is pasted from a page or a chat has no-break and zero-width spaces, which YAML takes for letters. Quoted text keeps them. */
export function withoutPastedSpaces(source: string): string {
  if (!ODD_SPACE.test(source)) return source;
  // Indentation first, since it decides where the lexer ends a value.
  const indented = source.replace(/^[\p{Zs}\u200b\u2060\ufeff]+/gmu, plain);
  return Array.from(new Lexer().lex(indented))
    .filter((token) => !SIGNALS.includes(token))
    .map((token) => (/^["']/.test(token) ? token : withPlainLayout(token)))
    .join('');
}
