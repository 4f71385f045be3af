import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeWith, sharedData, startOutlay, until, type Outlay } from '#testing';
import { activityFile, Books, rebuildReconciliation, sampleStatement } from './reconciliation.fixture.js';

const MARCH = { from: '2025-03-01', to: '2025-03-31' };
const month = (name: string) => ({ from: `${name}-01`, to: `${name}-28` });
let outlay: Outlay;
let books: Books;

beforeAll(async () => {
  // A deployment may still set this, and it has no effect.
  outlay = await startOutlay({ settings: { OUTLAY_WITHDRAWALS: 'show' } });
  books = new Books(outlay);
});
afterAll(() => outlay?.stop());

/** Imports the file as complete, and withdraws it once its period has been reported on. */
async function tried(file: string | Buffer, period: Record<string, string> = MARCH) {
  const { body: statement } = await books.upload(file, { ...period, complete: 'true' });
  const report = await books.report(period);
  await books.withdraw(statement.id);
  return { statement, report };
}

describe('statements declared complete for March', () => {
  it.each([
    ['it-memo-row', '1 25.00 EUR'],
    ['en-personal-fees', '2 60.00 USD'],
    ['fr-paiement-express', '2 29.50 USD'],
    ['en-wallet-and-credit', '2 32.00 USD'],
    ['en-card-withdrawal', ''],
    ['de-hold-and-conversion', ''],
    ['it-withdrawal-and-hold', ''],
    ['nl-statement', '1 30.00 EUR'],
    ['pl-statement', '1 30.00 PLN'],
    ['ja-activity', '1 1800 JPY'],
  ])('%s has the payments %j, and no unknown debit', async (name, paid) => {
    const { statement, report } = await tried(sampleStatement(name));
    expect(
      statement.payments.map(({ count, amount, currency }) => `${count} ${amount} ${currency}`).join(),
    ).toBe(paid);
    expect(statement.coverage).not.toBeNull();
    const kinds = report.findings.map(({ kind }) => kind).filter((kind) => kind !== 'withdrawal');
    expect(kinds).toEqual(Array(Number(paid[0] ?? 0)).fill('out_of_register'));
  });

  it('a report without its first rows shows its payment, and covers nothing', async () => {
    expect(await tried(sampleStatement('trr-from-column-header'))).toMatchObject({
      statement: {
        payments: [{ amount: '42.00' }],
        coverage: null,
        whyNoCoverage: expect.stringContaining('first rows'),
      },
      report: { verdict: 'discrepancies' },
    });
  });

  it('the Balance Reconciliation report is refused', async () => {
    expect((await books.upload(sampleStatement('balance-report'), MARCH)).body).toMatchObject({
      status: 422,
      detail: expect.stringMatching(/Balance Reconciliation.+Activity download/),
    });
  });

  it.each([
    MARCH,
    { ...MARCH, timeZone: 'UTC' },
    { from: '2025-03-01T00:00:00Z', to: '2025-04-01T00:00:00Z' },
  ])('one cut at Pacific midnight covers only what it can hold of %j', async (period) => {
    expect(await tried(sampleStatement('pacific-days-declared-utc'), period)).toMatchObject({
      statement: { coverage: { from: '2025-03-01T08:00:00.000Z', to: '2025-04-01T00:00:00.000Z' } },
      report: { verdict: 'not_verified', basis: expect.stringMatching(/Warning.+America\/Los_Angeles/) },
    });
  });

  it('and all of March in its own zone', async () => {
    const period = { ...MARCH, timeZone: 'America/Los_Angeles' };
    expect(await tried(sampleStatement('pacific-days-declared-utc'), period)).toMatchObject({
      statement: { warnings: [] },
      report: { gaps: [], outOfRegister: [{ amount: '70.00' }] },
    });
  });
});

const exports = sharedData('paypal-exports');
describeWith({ "PayPal's public exports": exports })('a download that ends on 1 November', () => {
  const file = () => readFileSync(join(exports, 'oca-activity-en.csv'));

  it('covers nothing from the 2nd, though its last rows are of that day in Berlin', async () => {
    expect(
      await tried(file(), { from: '2016-11-02', to: '2016-11-30', timeZone: 'Europe/Berlin' }),
    ).toMatchObject({
      statement: { coverage: null, whyNoCoverage: expect.stringContaining('from 2015-12-29 to 2016-11-01') },
      report: { coverage: [] },
    });
  });
});

it('keeps a warning in the basis when a declaration reaches far past the rows', async () => {
  const file = activityFile({ id: 'SALE0000000000001', at: '2024-01-15T10:00:00Z', gross: '5.00' });
  expect(await tried(file, { from: '2024-01-01', to: '2024-06-30' })).toMatchObject({
    statement: { warnings: [expect.stringContaining('167 days after its last row')] },
    report: { verdict: 'verified_zero', basis: expect.stringMatching(/Warning.+167 days after/) },
  });
});

it('takes GMT in winter for the zone of a British account', async () => {
  const file = activityFile({ id: 'SALE0000000000002', at: '2023-02-15T10:00:00Z', gross: '5.00' });
  expect(await tried(file, { ...month('2023-02'), timeZone: 'America/Los_Angeles' })).toMatchObject({
    statement: { coverage: { from: '2023-02-01T08:00:00.000Z', to: '2023-02-28T23:00:00.000Z' } },
    report: { verdict: 'not_verified' },
  });
});

it("shows a cut tail by the next month's opening balance, until the whole file is imported", async () => {
  const [january, february] = [{ from: '2022-01-01', to: '2022-01-31' }, month('2022-02')];
  const importRows = (period: object, ...rows: string[]) =>
    books.upload(['Date,Time,TimeZone,Type,Currency,Gross,Balance,Transaction ID', ...rows].join('\n'), {
      ...period,
      complete: 'true',
    });
  const sale = '2022-01-20,10:00:00,UTC,Website Payment,EUR,100.00,100.00,SEAM1';
  await importRows(january, sale);
  await importRows(february, '2022-02-10,10:00:00,UTC,Website Payment,EUR,5.00,35.00,SEAM3');
  expect(await books.report(january)).toMatchObject({
    verdict: 'not_verified',
    gaps: [{ from: '2022-01-20T10:00:00.000Z' }],
    basis: expect.stringMatching(/EUR balance is 100.00 after.+but 30.00 before/),
  });
  expect((await books.report(february)).gaps).toMatchObject([{ to: '2022-02-10T10:00:01.000Z' }]);
  await importRows(january, sale, '2022-01-30,10:00:00,UTC,General Payment,EUR,-70.00,30.00,SEAM2');
  expect(await books.report(january)).toMatchObject({ gaps: [], outOfRegister: [{ reference: 'SEAM2' }] });
  expect((await books.report(february)).verdict).toBe('verified_zero');
});

it('a withdrawal is a finding until it is accepted, and the message states it', async () => {
  const row = { at: '2025-05-20T10:00:00Z', name: '' };
  const file = activityFile(
    { ...row, id: 'BANK0000000000001', gross: '-50000.00', type: 'General Withdrawal' },
    { ...row, id: 'BACK0000000000001', gross: '-12.00', type: 'Chargeback' },
  );
  await books.upload(file, { ...month('2025-05'), complete: 'true' });
  const { verdict, findings } = await books.report(month('2025-05'));
  expect([verdict, findings]).toMatchObject(['discrepancies', [{ kind: 'withdrawal', amount: '50000.00' }]]);
  const acceptance = { ids: [findings[0].id], category: 'sweep', note: 'To our bank' };
  await outlay.admin.must('POST', '/v1/reconciliation/findings/accept', acceptance);
  expect(await books.report(month('2025-05'))).toMatchObject({
    verdict: 'accounted_for',
    message:
      'Accounted for: 1 debit had no decision, and it was expected or accepted by a named person. Money also left as 1 withdrawal of 50000.00 EUR and 1 chargeback or reversal of 12.00 EUR.',
  });
});

it('finance classes an unknown name once, which passes no debit that has a counterparty', async () => {
  const type = 'Monatsgebühr Plus';
  const debit = (id: string, at: string, name = '') => ({
    id: id.padEnd(17, '0'),
    at: `${at}-20T10:00:00Z`,
    gross: '-5.00',
    type,
    name,
  });
  const kindsIn = async (name: string) => (await books.report(month(name))).findings.map(({ kind }) => kind);
  const classAs = (kind: string, name = type) =>
    outlay.run('reconcile', 'class', name, kind, 'By invoice 88');
  await books.upload(activityFile(debit('JUNE', '2025-06')), { ...month('2025-06'), complete: 'true' });
  expect(await kindsIn('2025-06')).toEqual(['unknown_debit']);
  expect((await outlay.run('reconcile', 'types')).stdout).toMatch(/Monatsgebühr Plus +unknown +1 +0/);
  expect((await classAs('fee')).status).toBe(0);
  expect(await books.report(month('2025-06'))).toMatchObject({
    verdict: 'accounted_for',
    counts: { explained: 1 },
    movements: [{ kind: 'fee' }],
  });

  await books.upload(activityFile(debit('JULY', '2025-07'), debit('NAMED', '2025-07', 'A stranger')));
  expect((await books.report(month('2025-07'))).findings).toMatchObject([
    { kind: 'unknown_debit', reference: 'NAMED000000000000' },
  ]);
  await books.upload(
    `Date,Time,TimeZone,Type,Currency,Gross,Transaction ID\n2025-08-20,10:00:00,GMT,${type},EUR,-5.00,NOCOLUMN`,
  );
  expect(await kindsIn('2025-08')).toEqual(['unknown_debit']);
  await classAs('payment');
  expect([await kindsIn('2025-06'), await kindsIn('2025-07')]).toEqual([
    ['out_of_register'],
    ['out_of_register', 'out_of_register'],
  ]);

  const refusals = [
    ['T2000'],
    ['General Payment'],
    ['Never seen'],
    [type, await outlay.keyFor('auditor')],
  ] as const;
  const answers = await Promise.all(
    refusals.map(([name, api = outlay.admin]) =>
      api.post('/v1/reconciliation/types', { name, kind: 'fee', note: 'No' }),
    ),
  );
  expect(answers.map(({ status }) => status)).toEqual([409, 409, 404, 403]);
  await until(async () =>
    (await outlay.admin.must<string>('GET', '/v1/ledger/export')).includes('By invoice 88'),
  );
  expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true });
});

it('has the same findings and classes after a rebuild', async () => {
  const state = () =>
    Promise.all(
      ['findings?limit=500', 'types'].map((path) => outlay.admin.must('GET', `/v1/reconciliation/${path}`)),
    );
  const before = await state();
  expect(await rebuildReconciliation(outlay)).toBe(0);
  await books.report(month('2025-07'));
  expect(await state()).toEqual(before);
});
