import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import writeXlsxFile from 'write-excel-file/node';
import { describeReading } from './import-text.js';
import { readPayeeFile } from './payee-file.js';

const folder = mkdtempSync(join(tmpdir(), 'outlay-payees-'));
afterAll(() => rmSync(folder, { recursive: true }));

const sample = (name, ...columns) =>
  readPayeeFile(fileURLToPath(new URL(`samples/payees-${name}`, import.meta.url)), ['suppliers'], columns);
function read(content, ...columns) {
  writeFileSync(join(folder, 'list'), content);
  return readPayeeFile(join(folder, 'list'), ['suppliers'], columns);
}
const rowsOf = ({ payees }) => payees.map(({ id, name, account }) => `${id}|${name}|${account}`);
const sheet = (data, name) => ({ sheet: name, data: data.map((row) => row.map((value) => ({ value }))) });

it.each([
  ['stray-marks.csv', ['203|Fern Studio|ar@fern.example.com', '204|Moss Prints|ar@moss.example.com']],
  ['guarded-id.csv', ['00205|Sage Cleaning|ar@sage.example.com']],
  ['padded-id.xlsx', ['00206|Ash Catering|ar@ash.example.com']],
  [
    'xero.csv',
    ['okra-foods|Okra Foods|billing@okra.example.com', 'plum-paper|Plum Paper|ar@plum.example.com'],
  ],
  ['quickbooks.csv', ['teak-lumber|Teak Lumber|ar@teak.example.com']],
  ['erp-headings.csv', ['SUP-0007|Cork Flooring|ar@cork.example.com']],
])('reads %s', async (name, rows) => {
  expect(rowsOf(await sample(name))).toEqual(rows);
});

it('refuses a stray quotation mark that takes in other rows, but not a note of several lines', async () => {
  const file = (note) => `Name,Email,Note\nAnn,a@example.com,"5 inch\n${note}\n`;
  for (const rest of ['Ben,b@example.com,7" disk', 'Ben,b@example.com,7"'])
    await expect(read(file(rest))).rejects.toThrow('line 2: a quotation mark');
  expect(rowsOf(await read(file('disks"')))).toEqual(['ann|Ann|a@example.com']);
});

it('refuses to choose between two accounts, and takes the one that a person chooses', async () => {
  await expect(sample('paypal-column.csv')).rejects.toThrow(
    'could be the account: "Email", "PayPal Address". Choose one, as in --column account="PayPal Address".',
  );
  const file = await sample('paypal-column.csv', 'account=paypal address');
  expect(rowsOf(file)).toEqual(['201|Larch Joinery|pay@larch.example.com']);
  expect(describeReading(file)).toEqual([
    'Columns read (line 1): id from "Vendor ID", name from "Vendor Name", account from "PayPal Address".',
  ]);
});

it('takes no customer number for a PayPal id, even when told to', async () => {
  await expect(sample('account-number.csv')).rejects.toThrow(
    /no column for the account.\nThe headings on line 1 are "Vendor ID", "Vendor Name", "Account #"/,
  );
  await expect(sample('account-number.csv', 'account=Account #')).rejects.toThrow('looks like a customer');
});

it('leaves out a hidden sheet, and names it', async () => {
  const file = await sample('hidden-sheet.xlsx');
  expect(file.payees).toMatchObject([{ name: 'Elm Glazing', account: 'ar@elm.example.com' }]);
  expect(describeReading(file)).toContain('Left out, because the sheet is hidden: Former.');
});

it("reads QuickBooks Desktop's workbook, and says what it left out", async () => {
  const vendors = [
    ['', 'Active Status', 'Vendor', 'Company', 'Main Email', 'CC Email', 'Account No.'],
    ['', 'Active', 'Teak Lumber', 'Teak Inc.', 'ar@teak.example', 'cc@teak.example', '4400123456701'],
    ['', 'Not-active', 'Old Mill', '', 'ar@mill.example', '', ''],
    ['', 'Active', 'PayPal', 'Vendor', '', '', ''],
    ['', 'Active', 'Filtered', '', 'ar@filtered.example', '', ''],
    ['', '', 'TOTAL', '', '', '', '3'],
  ];
  const parts = unzipSync(
    await writeXlsxFile([sheet([['Export tips']], 'Tips'), sheet(vendors, 'Sheet1')]).toBuffer(),
  );
  const path = 'xl/worksheets/sheet2.xml';
  parts[path] = strToU8(strFromU8(parts[path]).replace('<row r="5"', '<row r="5" hidden="1"'));
  const file = await read(zipSync(parts));
  expect(rowsOf(file)).toEqual(['teak-lumber|Teak Lumber|ar@teak.example']);
  expect(file.leftOut.map(({ reason, place }) => `${reason} ${place}`)).toEqual([
    'no_header Tips',
    'inactive Sheet1, line 3',
    'no_account Sheet1, line 4',
    'hidden_row Sheet1, line 5',
    'footer Sheet1, line 6',
  ]);
});

it.each([
  ["id,name,account\n'00205,'t Hoekje,Ann <a@b.example>", [], ["00205|'t Hoekje|a@b.example"]],
  [
    'id,name,account\n1,A,"MAILTO:a@b.example?subject=Hi"\n2,B,8XKQ2M7PLW4ZA',
    [],
    ['1|A|a@b.example', '2|B|8XKQ2M7PLW4ZA'],
  ],
  [
    'id,name,account,Vendor\n1,A,a@b.example,yes\nname,account,id\nB,b@b.example,2',
    [],
    ['1|A|a@b.example', '2|B|b@b.example'],
  ],
  ['id,name,account\n1,A,a@b.example\nExported on 2 March 2026', [], ['1|A|a@b.example']],
  [
    '*ContactName,EmailAddress,LegalName,Person1Email\nA,a@b.example,A Ltd,p@b.example',
    [],
    ['a|A|a@b.example'],
  ],
  [
    "Supplier,Email\n山田書店,a@b.example\nO'Neil & Söhne,b@b.example",
    [],
    ['山田書店|山田書店|a@b.example', "oneil-söhne|O'Neil & Söhne|b@b.example"],
  ],
  [
    'Номер;Название;Адрес\n1;Лес;a@b.example',
    ['id=номер', 'name=Название', 'account=Адрес'],
    ['1|Лес|a@b.example'],
  ],
  ['id,name,Email,Email\n1,A,a@b.example,b@b.example', ['account=4', 'id='], ['a|A|b@b.example']],
  ['Name,Email,Remit to\nA,a@b.example,p@b.example', ['account=Email'], ['a|A|a@b.example']],
  ['Name,Email,Login\nA,a@b.example,A@b.example', [], ['a|A|a@b.example']],
  ['Name,PayPal,Contact\nA,a@b.example,c@b.example', [], ['a|A|a@b.example']],
  ['Name,Email\nA,mailto:a%2Bb@b.example\nB,\u200bb@b.example', [], ['a|A|a+b@b.example', 'b|B|b@b.example']],
  ['Name,Email,Disabled\nA,a@b.example,0\nB,b@b.example,1', [], ['a|A|a@b.example']],
  ['Name,Email,Active\nA,a@b.example,True\nB,b@b.example,False', [], ['a|A|a@b.example']],
  ['Vendor,Name,Email\n1,A,a@b.example', ['id=Vendor'], ['1|A|a@b.example']],
])('reads %j with %j', async (content, columns, rows) => {
  expect(rowsOf(await read(content, ...columns))).toEqual(rows);
});

it.each([
  ['id,name,account\n1,A,"a@b.example; c@b.example"', [], 'line 2: account holds several addresses'],
  ['id,name,account\n1,A,"a@b.example, C <c@b.example>"', [], 'several addresses'],
  ['id,name,account\n1,A,4400123456701', [], 'looks like a customer'],
  ['id,name,account\n1,A,CUST442345672', [], 'looks like a customer'],
  ['id,name,account\n1,A,CUSTOMER00123', [], 'looks like a customer'],
  ['Name,Email,Remit to\nA,a@b.example,p@b.example', [], 'line 2: the columns "Email" and "Remit to" hold'],
  ['Name,Email,\nA,a@b.example,p@b.example', [], '--column account=3.'],
  ['Name,Email\nA,*a@b.example', [], 'stray mark'],
  ['id,name,account\n#N/A,A,a@b.example', [], 'error #N/A'],
  ['Account,Name,E-mail\n', [], 'as in --column account="E-mail"'],
  ['id,name,account\n1,A,', [], 'line 2: account'],
  ['id,name,account\n4.4E+12,A,a@b.example', [], 'rounded'],
  ['Vendor ID,Supplier Code,Name,Email\n', [], 'could be the id: "Vendor ID", "Supplier Code"'],
  ['Vendor,Name,Email\n', [], 'could be the name: "Vendor", "Name"'],
  ['Name,Email,Remittance e-mail\n', [], 'could be the account'],
  ['Name,Email,Email\n', [], '(columns 2, 3). Choose one, as in --column account=2.'],
  [
    'Name,Email\nA+B,a@b.example\nA-B,b@b.example',
    [],
    'line 3: its name gives the id "a-b", as does that on line 2',
  ],
  ['Name,Email\n\u001b[32mA,a@b.example', [], 'control character'],
  ['Name,Email\n***,a@b.example', [], 'no letter or digit'],
  [
    'Liste\nNr;Lieferant;Konto\n1;A;a@b.example',
    [],
    'The headings on line 2 are "Nr", "Lieferant", "Konto".',
  ],
  ['Name,Email\nA,a@b.example', ['groups=Team'], 'no column "Team" for the groups'],
  ['Name,Email\nA,a@b.example', ['iban=Email'], '--column takes FIELD=HEADING'],
  ['1,A,a@b.example', [], 'has no header row'],
])('refuses %j with %j', async (content, columns, message) => {
  await expect(read(content, ...columns)).rejects.toThrow(message);
});
