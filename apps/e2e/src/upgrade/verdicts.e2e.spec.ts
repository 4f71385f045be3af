import {
  builtRelease,
  keepToReleasedTerms,
  describeWith,
  needsRelease,
  SingleProcessOutlay,
  TODAY,
  until,
} from '#testing';
import { Purchase } from '../paypal.fixture.js';
import { activityFile, Books, lastHour, sampleStatement } from '../reconciliation.fixture.js';
import { SLOW_MS } from './history.fixture.js';

const DAY_MS = 86_400_000;
const START = Math.floor(Date.now() / 1_000) * 1_000;
const ago = (days: number): string => new Date(START - days * DAY_MS).toISOString();
const monthOf = (name: string) => ({ from: `${name}-01`, to: `${name}-30` });
const inYear = (name: string, year: string): string => String(sampleStatement(name)).replaceAll('2025', year);

const PACIFIC = inYear('pacific-days-declared-utc', '2021');
const HEADLESS = inYear('trr-from-column-header', '2022');
const PERIODS = {
  pacific: { from: '2021-03-01', to: '2021-03-31' },
  headless: monthOf('2022-03'),
  unknownNames: monthOf('2023-03'),
  honest: monthOf('2024-03'),
  transfer: { from: ago(110), to: ago(100) },
};

describeWith(needsRelease(1))('verdicts that release 1 gave under its wrong readings', () => {
  let outlay, books, returned;
  const verdicts = async () =>
    Object.fromEntries(
      await Promise.all(
        Object.entries(PERIODS).map(async ([name, period]) => [name, (await books.report(period)).verdict]),
      ),
    );
  const importWhole = (file, period) => books.upload(file, { ...period, complete: 'true' });
  const sim = (path, body) => outlay.simulator.must('POST', `/_sim/${path}`, body);

  beforeAll(async () => {
    keepToReleasedTerms();
    outlay = await SingleProcessOutlay.start(undefined, {}, await builtRelease(1));
    books = new Books(outlay);
    await importWhole(PACIFIC, PERIODS.pacific);
    await importWhole(HEADLESS, PERIODS.headless);
    await importWhole(inYear('de-hold-and-conversion', '2023'), { ...PERIODS.unknownNames, timeZone: 'UTC' });
    await importWhole(
      activityFile({ id: 'SALE0000000000001', at: '2024-03-15T10:00:00Z', gross: '5.00' }),
      PERIODS.honest,
    );
    await sim('rows', { code: 'T2000', amount: '-900.00', currency: 'EUR', at: ago(105) });
    await books.sync(PERIODS.transfer);
    await sim('faults', { fault: 'error_after_commit' });
    await sim('faults', { fault: 'error_before_commit', times: 1_000 });
    returned = await Purchase.make(outlay, 'payout');
    await returned.reaches('unknown');
    const resolution = { outcome: 'returned', reason: 'A mistake' };
    await until(
      async () => (await outlay.admin.post(`/v1/payments/${returned.id}/resolve`, resolution)).status === 200,
    );
    await outlay.simulator.must('DELETE', '/_sim/faults');
    PERIODS['returned'] = lastHour();
    await books.sync();
  }, SLOW_MS);
  afterAll(() => outlay?.stop());

  it('were passes, but for the names that it did not know', () =>
    until(async () => {
      const { unknownNames, ...rest } = await verdicts();
      expect([unknownNames, new Set(Object.values(rest))]).toEqual([
        'discrepancies',
        new Set(['verified_zero']),
      ]);
      return true;
    }));

  it(
    'are put right from the first report after the upgrade',
    async () => {
      await outlay.process.stop();
      await outlay.start(TODAY);
      expect(await verdicts()).toEqual({
        pacific: 'not_verified',
        headless: 'not_verified',
        unknownNames: 'verified_zero',
        honest: 'verified_zero',
        transfer: 'discrepancies',
        returned: 'discrepancies',
      });
      expect(await books.openKindsOn(returned.id)).toEqual(['paid_though_refused']);
      const { items } = await outlay.admin.must('GET', '/v1/statements');
      expect(items).toMatchObject([
        { warnings: [expect.stringContaining('did not check its time zone')] },
        {},
        { coverage: null, whyNoCoverage: expect.stringContaining('debits as credits') },
        { coverage: { from: '2021-03-02T00:00:00.000Z' }, warnings: [expect.stringContaining('a day less')] },
      ]);
    },
    SLOW_MS,
  );

  it('rest on a new reading once the same file is imported again', async () => {
    expect((await importWhole(HEADLESS, PERIODS.headless)).body.payments).toMatchObject([
      { amount: '42.00' },
    ]);
    expect((await importWhole(PACIFIC, PERIODS.pacific)).body.coverage.from).toBe('2021-03-01T08:00:00.000Z');
  });
});
