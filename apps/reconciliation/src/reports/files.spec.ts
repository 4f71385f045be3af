import { strFromU8, unzipSync } from 'fflate';
import { DateTime } from 'luxon';
import { toCsv } from './csv.js';
import type { Sheet } from './sheets.js';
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
        { number: '6.40', isMoney: true },
        { time: noon },
      ]),
    ],
  },
];

it('writes every row of a workbook, with text as text, amounts as numbers and times on the wall clock', async () => {
  const parts = unzipSync(await toXlsx(sheets));
  const rows = strFromU8(parts['xl/worksheets/sheet2.xml']).match(/<row .*?<\/row>/g);
  expect(rows).toHaveLength(451);
  expect(rows.at(-1)).toBe(
    '<row r="451"><c r="A451" s="0" t="inlineStr"><is><t xml:space="preserve">=449&#60;/t&#62;&#38; _x005F_x0041_ 紙</t></is></c>' +
      '<c r="C451" s="3"><v>6.40</v></c><c r="D451" s="4"><v>45839.5</v></c></row>',
  );
  const targets = strFromU8(parts['xl/_rels/workbook.xml.rels']).match(/(?<=Target=")[^"]+/g);
  expect(targets.map((target) => `xl/${target}` in parts)).toEqual([true, true, true]);
});

it('writes every row of a CSV file, each table but the first under its name', async () => {
  const lines = (await toCsv(sheets)).toString().split('\r\n');
  expect(lines.slice(0, 3)).toEqual(['\uFEFF"Verdict","verified_zero"', '', '"Payments"']);
  expect(lines).toHaveLength(455);
  expect(lines.at(-2)).toMatch(/^"'=449.+",,6\.40,2025-07-01T12:00:00\.000\+02:00$/);
});
