import { buffer } from 'node:stream/consumers';
import { strFromU8, unzipSync } from 'fflate';
import { DateTime } from 'luxon';
import { toCsv } from './csv.js';
import { money, type Sheet } from './sheet.js';
import { toXlsx } from './xlsx.js';

const noon = DateTime.fromISO('2025-07-01T10:00:00Z', { zone: 'Europe/Berlin' });
const sheets: Sheet[] = [
  { name: 'Verdict', rows: [['Verdict', 'verified_zero']] },
  {
    name: 'Payments',
    rows: [
      ['Task', 'Approver', 'Amount', 'Time'],
      ...Array.from({ length: 450 }, (_, index) => [
        `=${index}</t>&\u0001_x0041_ 紙`,
        undefined,
        money('6.40', 'EUR'),
        { time: noon },
      ]),
    ],
  },
];

it('writes every row of a workbook, with text as text, amounts as numbers and times on the wall clock', async () => {
  const parts = unzipSync(await buffer(toXlsx(sheets)));
  const rows = strFromU8(parts['xl/worksheets/sheet2.xml']).match(/<row .*?<\/row>/g);
  expect(rows).toHaveLength(451);
  expect(rows.at(-1)).toBe(
    '<row r="451"><c r="A451" s="0" t="inlineStr"><is><t xml:space="preserve">=449&#60;/t&#62;&#38; _x005F_x0041_ 紙</t></is></c>' +
      '<c r="C451" s="3"><v>6.40</v></c><c r="D451" s="4"><v>45839.5</v></c></row>',
  );
  const targets = strFromU8(parts['xl/_rels/workbook.xml.rels']).match(/(?<=Target=")[^"]+/g);
  expect(targets.map((target) => `xl/${target}` in parts)).toEqual([true, true, true]);
});

it('gives yen no decimals, a day no time, and the 27th column two letters', async () => {
  const row = [
    money('1500', 'JPY'),
    money('0.50', 'JPY'),
    { time: noon, isDay: true },
    ...Array(23),
    money('1', 'EUR'),
  ];
  const parts = unzipSync(await buffer(toXlsx([{ name: 'Wide', rows: [row] }])));
  const formats = strFromU8(parts['xl/styles.xml'])
    .split('<cellXfs>')[1]
    .match(/(?<=numFmtId=")\d+/g);
  const cells = strFromU8(parts['xl/worksheets/sheet1.xml']).matchAll(/<c r="(\w+)" s="(\d)"><v>([^<]+)/g);
  // 3 is #,##0 and 4 is #,##0.00.
  expect([...cells].map(([, place, style, value]) => [place, formats[style], value])).toEqual([
    ['A1', '3', '1500'],
    ['B1', '4', '0.50'],
    ['C1', '165', '45839'],
    ['AA1', '4', '1'],
  ]);
});

it('cuts a text that no cell can hold, and shows the cut', async () => {
  const rows = [['x'.repeat(32_767), 'x'.repeat(32_768)]];
  const parts = unzipSync(await buffer(toXlsx([{ name: 'Notes', rows }])));
  expect(strFromU8(parts['xl/worksheets/sheet1.xml']).match(/xx+…?/g)).toEqual([
    'x'.repeat(32_767),
    `${'x'.repeat(32_766)}…`,
  ]);
});

it('writes every row of a CSV file, each table but the first under its name', async () => {
  const lines = (await buffer(toCsv(sheets))).toString().split('\r\n');
  expect(lines.slice(0, 3)).toEqual(['\uFEFF"Verdict","verified_zero"', '', '"Payments"']);
  expect(lines).toHaveLength(455);
  expect(lines.at(-2)).toMatch(/^"'=449.+",,6\.40,2025-07-01T12:00:00\.000\+02:00$/);
});
