import { ACTIVITY, csv, read } from '../read.fixture.js';
import { rowsOf, tablesOf, textCell, workbookOf } from './workbook.fixture.js';

const [HEADER, SALE, PAYMENT, WITHDRAWAL] = ACTIVITY;

it.each([
  ['00000', '206', '00206'],
  ['00000', '1234567', '1234567'],
  ['000-0000', '206', '000-0206'],
  ['"V"0000', '7', 'V0007'],
  ['000\\.000\\-00', '206', '000.002-06'],
  ['[$-409]00000_ ;[Red]-00000', '206', '00206'],
  ['[<=99999]00000;00000-0000', '1234567', '00123-4567'],
  ['00000', '12.34', '12.34'],
  ['00000', '-12', '-12'],
  ['#,##0.00', '1200', '1200'],
  ['0.00E+00', '1200', '1200'],
  ['General', '206', '206'],
])('reads a number in the format %s, stored as %s, as %s', async (format, stored, text) => {
  const rows = `<row><c s="1"><v>${stored}</v></c></row>`;
  const [{ lines }] = await tablesOf(workbookOf([{ rows }], { formats: [format] }));
  expect(lines[0].cells).toEqual([text]);
});

describe('hidden sheets and rows', () => {
  const workbook = workbookOf([
    { rows: rowsOf([HEADER, SALE]) + rowsOf([PAYMENT], 'hidden="1"') },
    { rows: rowsOf([HEADER, WITHDRAWAL]), state: 'veryHidden' },
    { rows: '', state: 'hidden' },
  ]);

  it('are marked', async () => {
    const tables = await tablesOf(workbook);
    expect(tables.map(({ hidden }) => hidden)).toEqual([undefined, true, true]);
    expect(tables[0].lines.map(({ hidden }) => hidden)).toEqual([undefined, undefined, true]);
  });

  it('count in a statement, so that hiding a debit does not remove it', async () => {
    expect(await read(workbook)).toEqual(await read(csv(ACTIVITY)));
  });

  it('are called hidden in a refusal', async () => {
    const file = workbookOf([{ rows: rowsOf(ACTIVITY) }, { rows: rowsOf([PAYMENT]), state: 'hidden' }]);
    await expect(read(file)).rejects.toThrow('In the hidden sheet "Sheet2"');
  });
});

it('keeps far columns under their headings, without the empty ones between', async () => {
  const rows = [
    [textCell('id', 'A1'), textCell('name', 'ZZ1'), textCell('note', 'XFD1')],
    [textCell('7', 'A2'), textCell('late', 'XFD2')],
  ].map((cells) => `<row>${cells.join('')}</row>`);
  const [{ lines }] = await tablesOf(workbookOf([{ rows: rows.join('') }]));
  expect(lines.map(({ cells }) => cells.slice(128))).toEqual([
    ['name', 'note'],
    ['', 'late'],
  ]);
});
