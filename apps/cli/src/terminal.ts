import { createInterface } from 'node:readline';

const locale = process.env.LC_ALL || process.env.LC_CTYPE || process.env.LANG || '';
const showsUnicode = process.platform === 'win32' || /utf-?8/i.test(locale);

/** Control and direction characters could rewrite what a person reads. */
const UNSAFE = showsUnicode ? /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu : /[^ -~]/gu;

const escapeCharacter = (character: string): string =>
  character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');

/** One line that any terminal shows as it is, whoever wrote the text. */
export const plain = (text: string): string => text.replace(UNSAFE, escapeCharacter);

/** The console keeps an amount on one line with a no-break space, which a terminal may lack and a search would miss. */
const forReading = (text: string): string => plain(text.replace(/(?<=\d)\u00a0/g, ' '));

/** Pass a long list as an array: spreading 100,000 lines overflows the stack. */
type Lines = (string | readonly string[])[];

/** An agent's text is set off, so that none of its lines can pass for one of ours. */
export const quoted = (text: string): string[] =>
  text.split(/\r\n|[\n\r\u2028\u2029]/).map((line) => `| ${line}`);

export const section = (title: string, lines: readonly string[]): string[] =>
  lines.length === 0 ? [] : ['', title, ...lines.map((line) => `  ${line}`)];

export function print(...lines: Lines): void {
  process.stdout.write(
    lines
      .flat()
      .map((line) => `${forReading(line)}\n`)
      .join(''),
  );
}

export function printError(line: string): void {
  process.stderr.write(`${plain(line)}\n`);
}

export const isInteractive = (): boolean => process.stdin.isTTY === true && process.stderr.isTTY === true;

/** On standard error. Anything but a yes is a no, and so is the end of the input. */
export async function askYesOrNo(question: string): Promise<boolean> {
  const lines = createInterface({
    input: process.stdin,
    output: process.stderr,
    prompt: `${question} [y/N] `,
  });
  lines.prompt();
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return !answer.done && /^\s*y(es)?\s*$/i.test(answer.value);
}

/** The escapes are JSON's own, so the value is unchanged. */
export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2).split('\n').map(plain).join('\n')}\n`);
}

export interface JsonOption {
  readonly json?: boolean;
}

/** Prints `value` for a program, or `lines` for a person. */
export function report(options: JsonOption, value: unknown, ...lines: Lines): void {
  if (options.json) printJson(value);
  else print(...lines);
}

export function table(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(forReading));
  const widthOf = (column: number): number =>
    cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0);
  const widths = (cells[0] ?? []).map((_cell, column) => widthOf(column));
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export interface ProgressLine {
  readonly update: (done: number, total?: number) => void;
  readonly end: () => void;
}

/** On standard error: one line that a terminal rewrites, or elsewhere a new one every few seconds. */
export function progressLine(what: string): ProgressLine {
  const { isTTY } = process.stderr;
  let shownAt = -Infinity;
  return {
    update: (done, total) => {
      if (performance.now() - shownAt < (isTTY ? 100 : 5_000)) return;
      shownAt = performance.now();
      const text = `${what}: ${done}${total === undefined ? '' : ` of ${total}`}`;
      process.stderr.write(isTTY ? `\r${text}\x1b[K` : `${text}\n`);
    },
    end: () => void (isTTY && process.stderr.write('\r\x1b[K')),
  };
}
