import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { centsRoundedUp, formatAmount } from '#money';
import { describeWith, sharedData } from '#testing';
import { read, readPath, type Options, type Read } from './read.fixture.js';

const EXPORTS = sharedData('paypal-exports');
const readExport = (name: string, options?: Options) => readPath(join(EXPORTS, name), options);

const outgoing = ({ items }: Read) =>
  items.filter(({ kind, amount }) => kind === 'payment' && amount.startsWith('-'));
const totalOf = (file: Read) =>
  formatAmount(
    outgoing(file).reduce((sum, { amount }) => sum - centsRoundedUp(amount), 0n),
    'EUR',
  );
const debitsOf = ({ items }: Read, kind: string) =>
  items.filter((row) => row.kind === kind && row.amount.startsWith('-')).length;

describeWith({ "PayPal's public exports": EXPORTS })('public exports', () => {
  it('an English Activity download: withdrawals, conversions and a hold are not payments', async () => {
    const file = await readExport('oca-activity-en.csv');
    expect(file).toMatchObject({ rows: 76, problems: [] });
    expect(
      outgoing(file)
        .map(({ currency, amount }) => `${currency} ${amount}`)
        .sort(),
    ).toEqual(['AUD -100.00', 'USD -195.00']);
    expect(['withdrawal', 'hold', 'unknown'].map((kind) => debitsOf(file, kind))).toEqual([14, 1, 0]);
  });

  it('a Spanish statement: refused until the period or dateOrder settles day and month', async () => {
    await expect(readExport('oca-statement-es.csv')).rejects.toThrow('Day and month are ambiguous');
    const file = await readExport('oca-statement-es.csv', { dateOrder: 'dmy' });
    expect([file.rows, file.problems, outgoing(file)]).toEqual([4, [], []]);
    const period = { from: file.span.first, to: file.span.last };
    expect(await readExport('oca-statement-es.csv', { period })).toEqual(file);
  });

  it('a download without activity is accepted', async () => {
    expect(await readExport('oca-empty-activity-en.csv')).toMatchObject({
      rows: 0,
      problems: [],
      incomplete: null,
    });
  });

  it('a German Activity download: a payment with an impossible time is reported, and still shown', async () => {
    const file = await readExport('sercxanto-activity-de.csv');
    const lines = readFileSync(join(EXPORTS, 'sercxanto-activity-de.csv'), 'utf8').split('\n');
    expect([file.rows, outgoing(file).length, totalOf(file)]).toEqual([7, 3, '132.40']);
    expect(file.problems).toEqual([
      {
        line: lines.findIndex((line) => line.includes('29:18:53')) + 1,
        message: expect.stringContaining('29:18:53'),
      },
    ]);
    expect(file.items.filter(({ kind }) => kind === 'memo')).toHaveLength(1);
  });

  it('a German statement: every row is read, with a byte-order mark or without', async () => {
    const text = readFileSync(join(EXPORTS, 'beancount-statement-de.csv'), 'utf8').replace('\uFEFF', '');
    const file = await read(`\uFEFF${text}`);
    expect([file.rows, file.problems, outgoing(file).length, totalOf(file)]).toEqual([
      341,
      [],
      167,
      '4975.93',
    ]);
    expect(['withdrawal', 'reversal', 'hold', 'unknown'].map((kind) => debitsOf(file, kind))).toEqual([
      1, 1, 1, 0,
    ]);
    expect(await read(text)).toEqual(file);
  });

  it('a transaction detail report: yen come in hundredths, and the footer shows that rows are missing', async () => {
    expect(await readExport('wikimedia-trr-jpy.csv')).toMatchObject({
      items: [{ amount: '150', currency: 'JPY', kind: 'payment' }],
      incomplete: expect.stringContaining('The footer counts 20039 rows'),
    });
  });

  it.each([
    ['amouhzi-legacy-en-gb.csv', /transaction id column is missing.+Activity download/],
    ['laurynas-ddr-dispute.csv', /This is a dispute report/],
  ])('%s is refused with its cause', async (name, cause) => {
    await expect(readExport(name)).rejects.toThrow(cause);
  });
});
