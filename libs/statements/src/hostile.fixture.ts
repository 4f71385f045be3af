import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { rowsOf, workbookOf } from './files/workbook.fixture.js';
import { ACTIVITY, csv } from './read.fixture.js';

export interface Hostile {
  readonly bytes: Uint8Array;
  /** The characters that it unpacks to. */
  readonly size: number;
}

/** Up to four pieces, each repeated, so that a small case can hold a long run of anything. */
function runsOf(pieces: readonly string[], characters: number): fc.Arbitrary<string> {
  const run = fc
    .tuple(fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 }), fc.nat(12))
    .map(([parts, halvings]) => {
      const unit = parts.join('');
      return unit.repeat(Math.ceil((characters >> halvings) / unit.length));
    });
  return fc.array(run, { maxLength: 4 }).map((runs) => runs.join(''));
}

/** What makes a parser or a pattern go back over its input. */
const TEXT = [
  '"',
  '""',
  ',',
  ';',
  '\t',
  '|',
  '\n',
  '\r',
  ' ',
  '\0',
  '1',
  '1,',
  '1.0',
  '1:',
  '-',
  '(',
  'A',
  'é',
];
const WORDS = ['\n"01/01/2026",', 'Date,', 'a/b', '="', '上午', '\uFEFF', 'SB,', '_x0041_', '[', 'T'];

const ROWS = [
  '<row><c r="XFD1"><v>1</v></c></row>',
  '<row r="1048576"><c r="DX9" t="s"><v>0</v></c><c r="AAA9" s="1"><v>7</v></c></row>',
  '<row r="1e99"><c s="2"><v>1e308</v></c><c s="3"><v>-0</v></c><c t="d"><v>T00:00:00</v></c></row>',
  '<row><c t="s"><v>1</v></c></row>',
  '<row hidden="1"/>',
  '<c r="ZZZZZZ1"><v>1</v></c>',
  '<c><v>1</v></c>',
  '<row>',
  '<a b="',
  ' c="d"',
  '<!--',
  '<![CDATA[',
  '&amp;',
  '&#x41',
];
const TEXTS = ['<si/>', '<si><t>', '</t></si>', '<si><r><t>x</t></r></si>', '1', '<rPh>', '_x000D_'];
const FORMATS = ['0', '[', '"', '\\', '*0', '_', ';', '#', '@', 'd', '[<=9]', '[$-409]', '-'];

function textFiles(characters: number): fc.Arbitrary<Hostile> {
  const noise = runsOf([...TEXT, ...WORDS], characters);
  const [header, , payment] = ACTIVITY;
  const inCell = fc
    .tuple(runsOf([...TEXT, ...WORDS], Math.min(characters, 30_000)), fc.nat(header.length - 1))
    .map(([text, column]) => csv([header, ...Array(5).fill(payment.with(column, text))]));
  const text = fc.oneof(
    noise,
    noise.map((rest) => csv(ACTIVITY) + rest),
    noise.map((rest) => `RH,1\n${rest}`),
    inCell,
  );
  return fc
    .tuple(text, fc.boolean())
    .map(([all, isPacked]) => ({ bytes: isPacked ? gzipSync(all) : Buffer.from(all), size: all.length }));
}

function workbooks(characters: number): fc.Arbitrary<Hostile> {
  const whole = (pieces: string[]) => runsOf(pieces, characters);
  const formats = fc.array(runsOf(FORMATS, 400), { minLength: 3, maxLength: 3 });
  const rows = fc.oneof(whole(ROWS.slice(0, 5)), whole(ROWS));
  return fc
    .tuple(rows, fc.oneof(fc.constant(''), whole(TEXTS)), formats, fc.nat(30), fc.boolean())
    .map(([noise, more, codes, emptySheets, hasHeader]) => {
      const sheet = { rows: (hasHeader ? rowsOf(ACTIVITY) : '') + noise };
      const texts = `<si><t>x</t></si><si><t>${'1 '.repeat(500)}</t></si>${more}`;
      const bytes = workbookOf([sheet, ...Array(emptySheets).fill({ rows: '' })], { texts, formats: codes });
      return { bytes, size: sheet.rows.length + texts.length };
    });
}

/** Files made to cost time or memory, and some of them with a byte changed or their end cut off. */
export function hostileFiles(characters: number): fc.Arbitrary<Hostile> {
  const damage = fc.option(fc.tuple(fc.nat(), fc.option(fc.nat(255))), { freq: 2 });
  return fc.tuple(fc.oneof(textFiles(characters), workbooks(characters)), damage).map(([file, harm]) => {
    if (!harm || file.bytes.length === 0) return file;
    const [at, byte] = [harm[0] % file.bytes.length, harm[1]];
    return { ...file, bytes: byte === null ? file.bytes.subarray(0, at) : file.bytes.with(at, byte) };
  });
}
