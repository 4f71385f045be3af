import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import writeXlsxFile from 'write-excel-file/node';
import { describeReading, readRunFile } from './run-file.js';

const folder = mkdtempSync(join(tmpdir(), 'outlay-run-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content, options = {}) {
  writeFileSync(join(folder, 'run'), content);
  return readRunFile(join(folder, 'run'), { currency: 'EUR', ...options });
}
const fileOf = (...amounts) =>
  ['payee;amount', ...amounts.map((amount, nth) => `p${nth};${amount}`)].join('\n');
const amountsIn = async (...call) => (await read(...call)).items.map(({ amount }) => amount);
const workbook = (sheets) =>
  writeXlsxFile(
    Object.entries(sheets).map(([sheet, rows]) => ({
      sheet,
      data: rows.map((row) => row.map((value) => ({ value }))),
    })),
  ).toBuffer();

it.each([
  '1234.50',
  '1,234.50',
  '1.234,5',
  '1 234,50',
  '1\u202f234,50 €',
  "1'234.50",
  'EUR 1234,50',
  '１，２３４．５０',
  '€1,234.50',
])('reads %s', async (amount) => {
  expect(await amountsIn(fileOf(amount))).toEqual(['1234.50']);
});

it.each([
  [['1,234', '2.50'], 'EUR', ['1234.00', '2.50']],
  [['1.234', '120,-'], 'EUR', ['1234.00', '120.00']],
  [['1,234', '1,000,000'], 'EUR', ['1234.00', '1000000.00']],
  [['¥1,234'], 'JPY', ['1234']],
  [['Fr. 50', 'CHF 1’200.–'], 'CHF', ['50.00', '1200.00']],
])('settles the style of %j', async (amounts, currency, expected) => {
  expect(await amountsIn(fileOf(...amounts), { currency })).toEqual(expected);
});

it.each([
  [fileOf('5', '1,234'), /line 3: the amount "1,234" can be read with a thousands mark.*Write it as 1234/],
  [fileOf('2.50', '1.200'), /line 3: .*thousands mark/],
  [fileOf('2.50', '3.50', '4,50'), /line 4: .*another decimal mark than "2.50" on line 2/],
  [fileOf('$5.00'), /line 2: .*is not in EUR/],
  [fileOf('5.00 INR'), /is not in EUR/],
  [fileOf('5k'), /is not an amount/],
  [fileOf('12€50'), /is not an amount/],
  [fileOf('0.125'), /fraction of a cent/],
  [fileOf('(5.00)'), /is negative/],
  [fileOf('5', ''), /line 3: "p1" has no amount/],
  ['payee,net,gross\na,1,2', /could be the amount: "net", "gross".*--column amount="net"/],
  ['payee,Tax amount,Owed\na,1,6', /no column for the amount/],
  ['payee,Amount (USD)\na,1', /line 1: .*another currency/],
  ['payee,amount,currency\na,1,USD', /line 2: its currency is "USD"/],
  ['payee,amount\na,1,234.50', /more cells than the header/],
  ['payee,amount,memo\na,12,50,', /more cells than the header/],
  ['payee,amount,invoice\na,1,N/A', /not the number of an invoice/],
  ['id,name,amount\n1,Ann,5', /no column for the payee[^]+--column payee=HEADING/],
  [
    'payee,amount\na,1\nb,2\nTotal,4',
    /line 4: it looks like a total of 4.00, but the rows above come to 3.00/,
  ],
  ['payee,amount\na,5\n,5', /line 3: the amount 5.00 has no payee/],
  ['payee,amount\n', /no payments below its header/],
])('refuses %j', (content, message) => expect(read(content)).rejects.toThrow(message));

it('leaves out a hidden row, and says so', async () => {
  const parts = unzipSync(
    await workbook({
      March: [
        ['Payee', 'Amount'],
        ['a', 1],
        ['b', 2],
      ],
    }),
  );
  const sheet = 'xl/worksheets/sheet1.xml';
  parts[sheet] = strToU8(strFromU8(parts[sheet]).replace('<row r="3"', '<row hidden="1" r="3"'));
  expect(await read(zipSync(parts))).toMatchObject({
    items: [{ payee: 'a' }],
    reading: { leftOut: [{ reason: 'hidden_row', place: 'line 3' }] },
  });
});

it('does not take a payment for the header when columns are chosen by position', () =>
  expect(read('a,1.00\nb,2.00', { columns: ['payee=1', 'amount=2'] })).rejects.toThrow('no header row'));

it.each(['Total,,3', 'Gesamtsumme:,,3', ',,3', 'b Total,,3', 'Total (2 rows),,3'])(
  'leaves out the row %s, and says so',
  async (row) => {
    const { items, reading } = await read(`payee,invoice,amount\na,,1\nb,,2\n${row}`);
    expect(items).toHaveLength(2);
    expect(describeReading(reading).at(-1)).toMatch(/is a total.*line 4/);
  },
);

it("gives each item its file's line and fields, whatever the encoding and language", async () => {
  const text =
    'März\r\n\r\nEmpfänger;Betrag in €;Rechnungsnummer;Verwendungszweck;Kst;Ort\r\nmüller;1.200,00;R-1;"Kurs\r\nA";47;Ulm\r\nb;0;;;;\r\nc;3;;;;\r\n';
  const { items, reading } = await read(Buffer.from(`\ufeff${text}`, 'utf16le'), {
    columns: ['metadata.costCode=Kst'],
  });
  expect(items).toEqual([
    {
      line: 4,
      payee: 'müller',
      amount: '1200.00',
      invoice: 'R-1',
      memo: 'Kurs A',
      metadata: { costCode: '47' },
    },
    { line: 7, payee: 'c', amount: '3.00' },
  ]);
  expect(reading).toMatchObject({ unread: ['Ort'], leftOut: [{ reason: 'zero', place: 'line 6' }] });
});

it("makes ids from names as the import does, and takes a refund's only payee", async () => {
  expect((await read('Name,Amount\nFern Studio,5')).items[0].payee).toBe('fern-studio');
  expect((await read('Capture ID,Amount\nC1,5', { defaultPayee: 'customers' })).items).toEqual([
    { line: 2, payee: 'customers', amount: '5.00', captureId: 'C1' },
  ]);
});

it("reads a sheet's numbers without their noise, and lets them settle no text's style", async () => {
  const rows = [
    ['Payee', 'Amount'],
    ['a', 0.1 + 0.2],
    ['b', '1.234,50'],
  ];
  expect(await amountsIn(await workbook({ March: rows }))).toEqual(['0.30', '1234.50']);
  await expect(read(await workbook({ March: rows.with(2, ['b', '1,234']) }))).rejects.toThrow(
    'thousands mark',
  );
  await expect(read(await workbook({ March: rows.with(2, ['b', 1.234]) }))).rejects.toThrow(
    'fraction of a cent',
  );
  const both = await workbook({ March: rows, April: rows.slice(0, 2) });
  await expect(read(both)).rejects.toThrow('Choose one with --sheet');
  expect(await amountsIn(both, { sheet: 'April' })).toEqual(['0.30']);
});
