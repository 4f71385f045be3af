import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import writeXlsxFile from 'write-excel-file/node';
import { readRunFile } from './run-file.js';

const folder = mkdtempSync(join(tmpdir(), 'outlay-run-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** In a text, ` / ` ends a line. */
async function paid(content, options = {}) {
  writeFileSync(join(folder, 'run'), typeof content === 'string' ? content.replaceAll(' / ', '\n') : content);
  const { items } = await readRunFile(join(folder, 'run'), { currency: 'EUR', ...options });
  return items.map(({ payee, amount }) => `${payee} ${Number(amount)}`).join(', ');
}
const reads = (cases) =>
  it.each(cases)('reads %s', async (file, items) => expect(await paid(file)).toBe(items));
const refuses = (cases) =>
  it.each(cases)('refuses %s', (file, message) => expect(paid(file)).rejects.toThrow(message));

describe('totals', () => {
  const [TWO, FOUR] = ['Payee,Amount / a,10 / b,20', 'Payee,Amount,Invoice,Memo'];
  const LABELS = [
    'Total',
    'total',
    'Total March 2027',
    'Total for March',
    'TOTAL Q1',
    'March total',
    'Summe März',
    'Soma',
    'Sum',
    'Total payable (EUR)',
    '3月合計',
  ];
  reads([
    [`${FOUR} / a,100,A-1,Lessons / b,100,B-1,Total for March / c,50,C-1,Lessons`, 'a 100, b 100, c 50'],
    [`${FOUR} / a,100,,Lessons / b,100,,Total`, 'a 100, b 100'],
    [`${FOUR} / a,5,,Total for March / a,5,,Total for March / ,10,,Total`, 'a 5, a 5'],
    [`${FOUR} / a,100,A-1, / soma,100,S-1,`, 'a 100, soma 100'],
    ['Payee,Amount / a,10 / soma,7 / b,20', 'a 10, soma 7, b 20'],
    ['Name,Amount / Total Fitness,7 / Ann,20 / Total,27', 'total-fitness 7, ann 20'],
    ['Payee,Amount / a,10 / a Total,10 / b,1 / b,2 / Total for b,3 / Grand Total,13', 'a 10, b 1, b 2'],
    ['Payee,Amount / Total,30 / a,10 / b,20', 'a 10, b 20'],
    ['No,Payee,Amount / 1,a,10 / 2,b,20 / Total,2 payees,30', 'a 10, b 20'],
    [`${TWO} / total-fitness,30`, 'a 10, b 20, total-fitness 30'],
    ...[2, 469].map((tally) => [`${FOUR} / a,10,234, / b,20,235, / Total,30,${tally},`, 'a 10, b 20']),
    [`${TWO} / Gesamtschule,30`, 'a 10, b 20, Gesamtschule 30'],
    ...LABELS.map((label) => [`${TWO} / ${label},30`, 'a 10, b 20']),
  ]);
  refuses([
    ...LABELS.map((label) => [
      `${TWO} / ${label},35`,
      /line 4: it looks like a total of 35.00.*come to 30.00/,
    ]),
    ...[
      'soma,30',
      'suma,35',
      'Total Berlin,30',
      'Total Berlin,35',
      'Total Berlin,35 / c,5',
      'total,30 / c,5',
    ].map((row) => [`${TWO} / ${row}`, /line 4: .* could be a payment or a total/]),
    ['Payee,Amount / a,100 / soma,100 / c,50', /line 3: "soma" could be a payment or a total/],
    [`${FOUR} / a,10,, / b,20,, / b,30,,Total`, /line 4: "b" could be a payment or a total/],
    [`${FOUR} / a,10,, / b,20,, / ,30,C-1,Total for March`, /line 4: .*has no payee/],
    [`${FOUR} / a,10,, / b,20,, / ,30,,Lessons`, /line 4: .*has no payee/],
    [`${FOUR} / a,10,, / b,,,Total for March`, /line 3: "b" has no amount/],
    [`${FOUR} / a,10,, / ,,b,20.00`, /line 3: "b" has no amount/],
    [`${TWO} / c;20,00`, /line 4: .*another mark/],
  ]);

  it('pays a payee that the mandate names, unless it stands where the total would', async () => {
    const options = { listedPayees: ['soma'] };
    expect(await paid('Payee,Amount / a,9 / soma,9 / c,5', options)).toBe('a 9, soma 9, c 5');
    expect(await paid(`${TWO} / soma,35`, options)).toBe('a 10, b 20, soma 35');
    await expect(paid(`${TWO} / Total,30`, { listedPayees: ['Total'] })).rejects.toThrow(
      'payment or a total',
    );
  });
});

describe('a comma in an amount', () => {
  const [BILLS, MEMOS] = ['Payee,Amount,Invoice', 'Payee,Amount,Memo'];
  reads([
    [`${BILLS} / a,100,234 / b,250,235 / Total,350`, 'a 100, b 250'],
    [`${BILLS} / a,100,17 / b,250,482 / c,30,`, 'a 100, b 250, c 30'],
    [`${BILLS} / a,5,101 / b,12.5,102 / c,7,1001`, 'a 5, b 12.5, c 7'],
    [`${BILLS} / a,100,417 / b,12.50,980`, 'a 100, b 12.5'],
    [`${BILLS} / a,100,7 / b,200,1002 / c,5,C-1`, 'a 100, b 200, c 5'],
    [`${BILLS},, / a,100,234,,`, 'a 100'],
    [`${BILLS} / a,"1,234.50",17`, 'a 1234.5'],
    ['Payee,Amount,Hours / a,200,10 / b,400,20', 'a 200, b 400'],
    ['Payee;Amount;Memo / a;12;50', 'a 12'],
    [`${MEMOS} / a,12,5 lessons`, 'a 12'],
  ]);
  refuses(
    [
      `${BILLS} / a,1,234.50 / b,12.50,B7`,
      `${BILLS} / a,1,234.50`,
      `${BILLS} / a,1,234 / b,20,B7`,
      `${BILLS} / a,1,234 / b,20,1002`,
      `${BILLS} / a,25,000`,
      `${BILLS} / a,123,456 / b,20`,
      `${BILLS} / a,12,50 / b,13,75`,
      `${BILLS} / a,12,34 / b,20,00`,
      `${BILLS},Memo / a,1,234,B1 / b,20.00,B2`,
      `${BILLS} / a,1,500 / b,2,500 / c,300,101`,
      'Payee,Amount,Fee / a,1,234.50 / b,12.50,0.30',
      `${MEMOS} / a,12,50`,
      `${MEMOS} / a,0,50 / b,7,x`,
      `${MEMOS} / a,€1,234.50`,
      `${MEMOS} / a,1 234,56 €`,
      `${MEMOS} / a,1.234,56`,
      'Payee,Amount,Cost centre / a,12,50 / b,7.25,Sales',
    ].map((file) => [file, /line 2: .*could be one amount that its comma has cut in two/]),
  );
});

describe('a stray quotation mark', () => {
  const MEMOS = 'Payee,Amount,Memo';
  reads([
    [`${MEMOS} / a,10,5" disk / b,20,"7"" disk"`, 'a 10, b 20'],
    [`${MEMOS} / a,10,"March, 3 lessons / April, 2 lessons" / b,20,`, 'a 10, b 20'],
    ['Memo,Payee,Amount / "One / two",a,10', 'a 10'],
  ]);
  refuses([
    [`${MEMOS} / a,10.00,"5 inch / b,20.00,x / c,30.00,7" disk`, /line 2: a quotation mark .* to line 4/],
    [`${MEMOS} / a,10,"5 inch / b,20,7"`, /line 2: a quotation mark/],
    [`${MEMOS} / a,10,"5 inch / b,"1,200.00",x`, /line 2: a quotation mark/],
    [`${MEMOS} / a,10,"5 inch / b,20,x`, /line 2 is never closed. Remove it/],
    ['Payee;Memo;Amount / a;"5 inch;10,00 / b;7";20,00', /line 2: a quotation mark/],
    [`${MEMOS} / a,5, / ,,"Note / b,20,7"`, /line 3: a quotation mark/],
    ['Payee,Amount,"Memo / a,10,7" / b,20,x', /line 1: a quotation mark/],
  ]);
});

describe("the amount's column", () => {
  const UNITS = [
    'Amount (cents)',
    'amount_cents',
    'amountMinor',
    'Amount in thousands',
    "Amount ('000)",
    'Amount (k€)',
    'Betrag in TEUR',
    'Amount (minor units)',
    'Amount %',
  ];
  reads([
    ['Payee,Amount (EUR),Due,Paid / a,10,01.03.2027,0.00', 'a 10'],
    ['Payee,Total,Outstanding / a,10,10.00', 'a 10'],
    ['Payee,Paid,Balance due / a,4,6', 'a 6'],
  ]);
  refuses([
    ...UNITS.map((heading) => [`Payee,${heading} / a,1050`, /line 1: .*another unit.*--column amount=/]),
    ['All figures in thousands / Payee,Amount / a,2', /line 1: the title .*another unit/],
    [
      'Payee,Total,Paid,Outstanding / a,100,40,60',
      /line 1: .*--column amount="Outstanding" or --column amount="Total"/,
    ],
    ['Payee,Amount,Already paid / a,100,40', /line 1: beside "Already paid"/],
    ['Payee,Total,Paid to date / a,100,40', /line 1: beside "Paid to date"/],
    ['Payee,Total,Outstanding / a,12,-', /line 1: beside "Outstanding"/],
    ['Empfänger;Betrag;Offen / a;100;60', /line 1: beside "Offen"/],
  ]);

  async function workbook(format, columns = '') {
    const rows = [
      [{ value: 'Payee' }, { value: 'Amount' }],
      [{ value: 'a' }, { value: 0.15, type: Number, format }],
    ];
    const parts = unzipSync(await writeXlsxFile(rows).toBuffer());
    const sheet = 'xl/worksheets/sheet1.xml';
    parts[sheet] = strToU8(strFromU8(parts[sheet]).replace('<sheetData', `${columns}<sheetData`));
    return zipSync(parts);
  }

  it.each([
    ['0%', '', /line 2: .*shown as a percentage/],
    ['0.00', '<cols><col min="2" max="3" hidden="1"/></cols>', /line 1: the column "Amount" is hidden/],
  ])(
    'is refused with the format %s and the columns %j, unless it is chosen',
    async (format, columns, message) => {
      const file = await workbook(format, columns);
      await expect(paid(file)).rejects.toThrow(message);
      expect(await paid(file, { columns: ['amount=Amount'] })).toBe('a 0.15');
    },
  );

  it('is the one that a person chooses', async () => {
    const file = 'Payee,Total,Paid,Outstanding / a,100,40,60';
    expect(await paid(file, { columns: ['amount=Outstanding'] })).toBe('a 60');
  });
});
