import { readFileSync } from 'node:fs';
import iconv from 'iconv-lite';
import { EVENT_CODES } from './codes.js';
import { kindOfCode, kindOfRow } from './index.js';
import { csv, read, type Read } from './read.fixture.js';

const MARCH = { period: { from: '2025-03-01T00:00:00Z', to: '2025-04-01T00:00:00Z' } };
const sample = (name: string): string =>
  readFileSync(new URL(`../samples/${name}.csv`, import.meta.url), 'utf8').replace('\uFEFF', '');
const debitsOf = ({ items }: Read): string[] =>
  items
    .filter(({ amount }) => amount.startsWith('-'))
    .map((row) => `${row.kind} ${row.amount} ${row.currency}`);

it.each([
  ['it-memo-row', ['memo -25.00 EUR', 'payment -25.00 EUR']],
  ['en-personal-fees', ['payment -10.00 USD', 'payment -50.00 USD']],
  ['fr-paiement-express', ['payment -21.50 USD', 'payment -8.00 USD']],
  ['en-wallet-and-credit', ['payment -12.00 USD', 'payment -20.00 USD']],
  ['en-card-withdrawal', ['withdrawal -12.00 USD']],
  ['de-hold-and-conversion', ['hold -40.00 CHF', 'conversion -95.00 CHF']],
  ['it-withdrawal-and-hold', ['withdrawal -40.00 EUR', 'hold -9.00 EUR']],
  ['nl-statement', ['payment -30.00 EUR', 'withdrawal -50.00 EUR']],
  ['pl-statement', ['payment -30.00 PLN']],
  ['ja-activity', ['payment -1800 JPY']],
])('reads %s', async (name, debits) => {
  const file = await read(sample(name), MARCH);
  expect([debitsOf(file), file.problems, file.incomplete]).toEqual([debits, [], null]);
});

it.each([
  ['pl-statement', 'windows-1250'],
  ['ja-activity', 'shift_jis'],
  ['ja-activity', 'utf-16'],
  ['de-hold-and-conversion', 'windows-1252'],
])('reads %s alike in %s', async (name, encoding) => {
  expect(await read(iconv.encode(sample(name), encoding), MARCH)).toEqual(await read(sample(name), MARCH));
});

it("takes a personal account's fees with either sign", async () => {
  const text = sample('en-personal-fees');
  expect(await read(text.replace(/"-(1\.75|3\.38)"/g, '"$1"'))).toEqual(await read(text));
});

describe('a report without its first rows', () => {
  const headless = sample('trr-from-column-header');
  const section = '"SH",2025/03/14 00:00:00 -0700,2025/03/14 23:59:59 -0700,"ACCOUNT123456",""\n';

  it.each([
    ['from its column names', headless],
    ['with semicolons', headless.replaceAll(',', ';')],
    ['from its section', `${section}${headless.trim()}\n"SC",1\n`],
  ])('is still a report, and is not whole: %s', async (_name, text) => {
    const file = await read(text);
    expect([debitsOf(file), file.incomplete]).toEqual([
      ['payment -42.00 USD'],
      expect.stringContaining('first rows'),
    ]);
  });

  it.each([
    ['without row types', headless.replace(/^"(CH|SB)",/gm, '')],
    ['without column names', headless.slice(headless.indexOf('"SB"'))],
    ['below a download', `${sample('en-card-withdrawal')}${headless}`],
  ])('is refused %s', async (_name, text) => {
    await expect(read(text)).rejects.toThrow('first rows');
  });
});

it('refuses the Balance Reconciliation report, and any other without column names', async () => {
  const text = sample('balance-report');
  await expect(read(text)).rejects.toThrow(/Balance Reconciliation report.+Activity download/);
  await expect(read(text.replace('BALANCE_', 'OTHER_'))).rejects.toThrow(/another kind.+Activity download/);
});

describe('a debit', () => {
  it.each([
    'T2000',
    'T2001',
    'T2003',
    'T2004',
    'T2099',
    'T0199',
    'T0299',
    'T0399',
    'T0499',
    'T0799',
    'T1399',
    'T1599',
    'T1799',
    'T2199',
    '',
  ])('coded %j is unknown, whatever harmless name it has', (code) => {
    expect([kindOfCode(code, true), kindOfRow(code && 'Payment Hold', code, true)]).toEqual([
      'unknown',
      'unknown',
    ]);
  });

  it("is of one kind by its name in PayPal's table and by its code", () => {
    const named = EVENT_CODES.flatMap(({ code, names }) =>
      (names ? names.split('|') : []).map((name) => ({ code, name })),
    );
    expect(named.length).toBeGreaterThan(150);
    expect(named.filter(({ code, name }) => kindOfRow(name, '', true) !== kindOfCode(code, true))).toEqual(
      [],
    );
  });

  it('is not harmless for a harmless word in its name, or for its name against the balance', async () => {
    const header = [
      'Date',
      'Time',
      'TimeZone',
      'Type',
      'Currency',
      'Gross',
      'Transaction ID',
      'Balance Impact',
    ];
    const rows = ['Fee Платеж', 'Invoice'].map((type) => [
      '2025-03-14',
      '10:00:00',
      'GMT',
      type,
      'EUR',
      '-1.00',
      'ID',
      'Debit',
    ]);
    expect(debitsOf(await read(csv([header, ...rows])))).toEqual(['unknown -1.00 EUR', 'unknown -1.00 EUR']);
  });
});
