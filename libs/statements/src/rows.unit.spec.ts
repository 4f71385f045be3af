import { ACTIVITY, csv, read, withPayment, type Options } from './read.fixture.js';

const [HEADER, SALE, PAYMENT, WITHDRAWAL] = ACTIVITY;

/** A file of one payment. */
const lone = ({ date = '2026-01-14', zone = 'GMT', currency = 'EUR', gross = '-1.00' }): string =>
  csv([
    ['Date', 'Time', 'Time Zone', 'Description', 'Currency', 'Gross', 'Transaction ID'],
    [date, '12:00:00', zone, 'General Payment', currency, gross, 'ID1'],
  ]);
const rowIn = async (file: string, options?: Options) => (await read(file, options)).items[0];

describe('dates', () => {
  const february = { from: '2026-02-01T00:00:00Z', to: '2026-03-01T00:00:00Z' };

  it.each<[string, string, Options, string]>([
    ['1/14/26', 'PST', {}, '2026-01-14T20:00'],
    ['14-01-2026', 'GMT+05:30', {}, '2026-01-14T06:30'],
    ['03.07.2026', 'Europe/Berlin', {}, '2026-07-03T10:00'],
    ['29.03.2026', 'Europe/Berlin', {}, '2026-03-29T10:00'],
    ['3 févr. 2026', 'CET', {}, '2026-02-03T11:00'],
    ['02/05/2026', 'GMT', { dateOrder: 'dmy' }, '2026-05-02T12:00'],
    ['02/05/2026', 'GMT', { period: february }, '2026-02-05T12:00'],
    ['2026-01-14', 'CST', { timeZone: 'Asia/Shanghai' }, '2026-01-14T04:00'],
    ['2026-01-14', '', { timeZone: 'America/Chicago' }, '2026-01-14T18:00'],
  ])('reads %s at noon in %s, given %j', async (date, zone, options, at) => {
    expect((await rowIn(lone({ date, zone }), options)).at).toBe(`${at}:00.000Z`);
  });

  it.each<[string, Options, RegExp]>([
    [lone({ date: '02/05/2026' }), {}, /ambiguous: "02\/05\/2026" on line 2.+dateOrder/],
    [lone({ date: '14/01/2026' }), { dateOrder: 'mdy' }, /line 2 cannot be month first/],
    [lone({ zone: 'CST' }), {}, /"CST" on line 2 is ambiguous/],
    [lone({ zone: '' }), {}, /Line 2 names no time zone/],
    [withPayment({}).replace('03/01/2026', '2026-03-01'), {}, /may have swapped day and month/],
  ])('does not guess (%#)', async (file, options, cause) => {
    await expect(read(file, options)).rejects.toThrow(cause);
  });
});

it.each([
  ['-84', 'EUR', '-84.00'],
  ['(1,120.5)', 'USD', '-1120.50'],
  ['4.626,81-', 'EUR', '-4626.81'],
  ['−2\u00a0026,41 €', 'EUR', '-2026.41'],
  ["-1'000.00", 'CHF', '-1000.00'],
  ['-10,000', 'JPY', '-10000'],
])('reads the amount %s', async (gross, currency, amount) => {
  expect((await rowIn(lone({ gross, currency }))).amount).toBe(amount);
});

it('does not guess whether 1.234 is a thousand', async () => {
  expect(await read(lone({ gross: '-1.234' }))).toMatchObject({
    rows: 0,
    problems: [{ line: 2, message: expect.stringContaining('a thousands mark or a decimal mark') }],
  });
});

it.each([
  [{ 'Transaction ID': '2.5E+16' }, 2, 'scientific notation'],
  [{ Date: '31/02/2026' }, 2, 'is not a date'],
  [{ TimeZone: 'Mars' }, 2, 'is not known'],
  [{ Currency: 'Euro' }, 2, 'not a currency code'],
  [{ Gross: '#DIV/0!' }, 2, 'is not an amount'],
  [{ Gross: '-1120.505' }, 2, 'more than two decimals'],
  [{ Time: '29:18:53' }, 3, 'does not exist'],
  [{ Gross: '-120.50' }, 3, 'is not the net'],
])('reports a row with %j by its line', async (changes, rows, cause) => {
  expect(await read(withPayment(changes))).toMatchObject({
    rows,
    problems: [{ line: 3, message: expect.stringContaining(cause) }],
  });
});

it.each([
  [{ Type: 'A new kind of debit' }, { kind: 'unknown' }],
  [{ Type: 'Payment Refund' }, { kind: 'payment' }],
  [{ Type: 'General Currency Conversion' }, { kind: 'conversion' }],
  [{ Status: 'Denied' }, { state: 'failed' }],
  [{ Status: 'A new status' }, { state: 'done' }],
])('classes a debit with %j', async (changes, expected) => {
  expect((await read(withPayment(changes))).items[1]).toMatchObject(expected);
});

it.each([
  ['Debit', 'reversed'],
  ['Memo', 'failed'],
])('takes a cancelled payment whose balance impact is %s as %s', async (impact, state) => {
  const cancelled = PAYMENT.map((cell) => (cell === 'Completed' ? 'Canceled' : cell));
  expect(
    await rowIn(
      csv([
        [...HEADER, 'Balance Impact'],
        [...cancelled, impact],
      ]),
    ),
  ).toMatchObject({ state });
});

describe('balances', () => {
  it('are known at both ends, with and without what a pending row may yet add', async () => {
    for (const rows of [ACTIVITY.slice(1), ACTIVITY.slice(1).toReversed()])
      expect((await read(csv([HEADER, ...rows]))).balances).toMatchObject([
        { currency: 'EUR', opening: ['0.00'], closing: ['800.00', '740.50'] },
      ]);
    expect((await read(lone({}))).balances).toBeNull();
  });

  it('add up newest first, and sorted by something else', async () => {
    for (const rows of [
      [WITHDRAWAL, PAYMENT, SALE],
      [PAYMENT, SALE, WITHDRAWAL],
    ])
      expect((await read(csv([HEADER, ...rows]))).incomplete).toBeNull();
  });

  it.each([
    ['missing', [SALE, WITHDRAWAL]],
    ['doubled', [SALE, PAYMENT, PAYMENT, WITHDRAWAL]],
  ])('show that a row is %s', async (_how, rows) => {
    expect((await read(csv([HEADER, ...rows]))).incomplete).toMatch(/EUR balances do not add up.+line \d/);
  });
});

describe('the rows that only the balance can tell of', () => {
  /** Each row is a day, a type, a status, a gross and a balance, and may have a balance impact. */
  const download = (...rows: string[]) =>
    read(
      [
        `Date,Type,Status,Gross,Balance,${rows[0].split(',').length > 5 ? 'Balance Impact,' : ''}Time,TimeZone,Currency,Transaction ID`,
        ...rows.map((row, index) => `2026-01-${row},10:00:00,GMT,EUR,ID${index}`),
      ].join('\n'),
    );
  const counts = async (...rows: string[]) =>
    (await download(...rows)).countedSeconds?.map(({ doubt, isCounted }) => `${doubt} ${isCounted}`);
  const FIRST = '01,Website Payment,Completed,10.00,10.00';
  const LAST = '09,Website Payment,Completed,1.00,11.00';

  it.each([
    ['05,Shopping Cart Item,Completed,7.00,3.00', 'memo false'],
    ['05,General Authorization,Pending,-7.00,3.00', 'hold false'],
    ['05,Mobile Payment,Denied,-2.00,3.00', 'failed false'],
  ])('count apart from a pending deposit of the same second: %s', async (other, count) => {
    const [paid, funded] = ['05,Payment,Completed,-7.00,3.00', '05,General Card Deposit,Pending,7.00,10.00'];
    expect(await counts(FIRST, paid, other, funded, LAST)).toEqual([count, 'pending_credit true']);
  });

  it('are in doubt in the first second, unless another of its rows shows the balance before', async () => {
    const sale = '01,Website Payment,Pending,10.00,10.00';
    expect(await counts(sale, LAST)).toEqual(['pending_credit null']);
    expect(await counts('01,Payment,Completed,-5.00,0.00', sale, LAST)).toEqual(['pending_credit true']);
  });

  it('count where the balance impact says so, though their type is a memo', async () => {
    expect((await download('01,Invoice,Paid,7.00,7.00,Credit')).items[0].isCounted).toBe(true);
    const coded =
      'Date,Time,TimeZone,Type,Transaction Event Code,Currency,Gross,Transaction ID,Balance Impact';
    expect((await rowIn(`${coded}\n2026-01-01,10:00:00,GMT,Other,T2002,EUR,-7.00,ID1,Debit`)).kind).toBe(
      'unknown',
    );
  });

  it.each([
    ['General Withdrawal,Pending,-5.00', ['10.00']],
    ['Website Payment,Pending,5.00', ['10.00', '15.00']],
  ])('may explain a higher balance in the next file, but no lower one: %s', async (row, closing) => {
    const { balances } = await download(`${FIRST},Credit`, `30,${row},10.00,Memo`);
    expect(balances).toMatchObject([{ closing, shown: ['10.00'] }]);
  });
});

describe('settlement reports', () => {
  const REPORT = `RH,2026/01/07 02:00:00 -0800,A,ACCOUNT123456,011
FH,01
SH,2026/01/06 00:00:00 -0800,2026/01/06 23:59:59 -0800,ACCOUNT123456,
CH,Transaction ID,Invoice ID,Transaction Event Code,Transaction Completion Date,Transaction Debit or Credit,Gross Transaction Amount,Gross Transaction Currency,Fee Debit or Credit,Fee Amount
SB,SALE1,,T0006,2026/01/06 00:00:30 -0800,CR,5000,EUR,DR,100
SB,PAYOUT1,INV-7,T0001,2026/01/06 10:00:00 -0800,DR,1250,EUR,DR,25
SF,EUR,5000,1250,0,125,CR,1000,CR,4625
SC,2
RC,2
FF,2
`;

  it.each([',', '\t'])('state their account and period (%j)', async (delimiter) => {
    expect(await read(REPORT.replaceAll(',', delimiter))).toMatchObject({
      items: [
        { amount: '50.00' },
        { kind: 'payment', amount: '-12.50', at: '2026-01-06T18:00:00.000Z', labels: ['INV-7'] },
      ],
      stated: { account: 'ACCOUNT123456', from: '2026-01-06T08:00:00.000Z', to: '2026-01-07T08:00:00.000Z' },
      problems: [],
      incomplete: null,
    });
  });

  it('count a memo that their balances hold', async () => {
    expect((await read(REPORT.replace('T0001', 'T2002'))).countedSeconds).toEqual([
      { currency: 'EUR', atMs: Date.parse('2026-01-06T18:00:00Z'), doubt: 'memo', isCounted: true },
    ]);
  });

  it.each([
    ['a count differs', REPORT.replace('RC,2', 'RC,3'), 'The footer counts 3 rows'],
    ['an amount was changed', REPORT.replace('DR,1250', 'DR,250'), 'gross debits add up to 2.50'],
    ['the balances differ', REPORT.replace('4625', '4600'), 'balances do not add up'],
    ['the end is cut off', REPORT.slice(0, REPORT.indexOf('SF')), 'cut off'],
    ['the first part is missing', REPORT.replace('FH,01', 'FH,02'), 'Part 1 of the report is missing'],
    [
      'a day is missing between two',
      REPORT + REPORT.replaceAll('01/06', '01/08'),
      'No report covers 2026-01-07T08',
    ],
  ])('are incomplete when %s', async (_name, file, cause) => {
    expect((await read(file)).incomplete).toContain(cause);
  });
});
