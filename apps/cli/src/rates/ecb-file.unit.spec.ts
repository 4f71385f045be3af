import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';
import { removeFolder, scratchFolder } from '#testing';
import { readEcbFile } from './ecb-file.js';

const folder = scratchFolder('rates');
afterAll(() => removeFolder(folder));

async function read(content) {
  const path = join(folder, 'eurofxref');
  writeFileSync(path, await content);
  return (await readEcbFile(path)).map(({ from, to, rate, day }) => `${day} ${from} ${to} ${rate}`);
}

function zipped(text) {
  const zip = new ZipFile();
  zip.addBuffer(Buffer.from(text), 'eurofxref.csv');
  zip.end();
  return buffer(zip.outputStream);
}

const DAILY = 'Date, USD, JPY, ISK, \n04 January 2027, 1.0812, 161.30, 149.10, \n';
const XML = `<?xml version="1.0" encoding="UTF-8"?>
<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01"><Cube><Cube time='2027-01-04'>
<Cube currency='USD' rate='1.0812'/><Cube currency='JPY' rate='161.30'/><Cube currency='ISK' rate='149.10'/>
</Cube></Cube></gesmes:Envelope>`;

it.each([
  ['the daily CSV', DAILY],
  ['its zip', zipped(DAILY)],
  ['the XML', XML],
  ['the XML as UTF-16', Buffer.from(`\ufeff${XML}`, 'utf16le')],
  ['a CSV with a mark and CRLF', `\ufeff${DAILY.replaceAll('\n', '\r\n')}\r\n`],
  ['a CSV from a German spreadsheet', 'Date;USD;JPY\n04.01.2027;1,0812;161,30\n'],
])("reads PayPal's currencies in %s", async (_name, content) => {
  expect(await read(content)).toEqual(['2027-01-04 EUR USD 1.0812', '2027-01-04 EUR JPY 161.30']);
});

it('reads the history oldest first, without the days on which a currency had no rate', async () => {
  expect(await read('Date,USD,BRL,\n2027-01-04,1.08,6.1,\n1999-01-04,1.1789,N/A,\n')).toEqual([
    '1999-01-04 EUR USD 1.1789',
    '2027-01-04 EUR USD 1.08',
    '2027-01-04 EUR BRL 6.1',
  ]);
});

it('takes the order of day and month from the whole file', async () => {
  expect(await read('Date,USD\n1/4/2027,1.08\n12/31/2026,1.07\n')).toEqual([
    '2026-12-31 EUR USD 1.07',
    '2027-01-04 EUR USD 1.08',
  ]);
});

it.each([
  ['Date,USD\n1/4/2027,1.08\n', /line 2: "1\/4\/2027" is not a day/],
  ['Date,USD,GBP\n2027-01-04,1,08,0.85\n', /line 2 does not have one cell for each column/],
  ['Date,USD,GBP\n2027-01-04,0.85\n', /line 2 does not have one cell for each column/],
  ['Date,USD\n2027-01-04,0\n', /the rate of USD, "0", is not a number above zero/],
  ['Date,USD\n2027-01-04,1.08\n2027-01-04,1.09\n', /two rates of USD for 2027-01-04/],
  [XML.slice(0, -40), /Download the file again/],
  ['Payee,Amount\nada,1\n', /has no rates of the European Central Bank/],
])('names what is wrong with %j', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
