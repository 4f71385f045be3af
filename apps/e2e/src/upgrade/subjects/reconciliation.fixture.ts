import { createHash } from 'node:crypto';
import { toCents } from '#money';
import { until } from '#testing';
import { activityFile, Books } from '../../reconciliation.fixture.js';
import { get, getAll, post, without, type Subject } from '../subject.fixture.js';
import { REVOKED_AGENT } from './stopped-accounts.fixture.js';

const MARCH = { from: '2025-03-01', to: '2025-03-31' };
const APRIL = { from: '2025-04-01', to: '2025-04-30' };
const reportOn = async (books, period) => without(await books.report(period), 'generatedAt');

/** Earlier releases had one total for all payees of a name. */
function withPayeesByName({ byPayee, ...total }) {
  const sums = {};
  for (const { name, count, amount } of byPayee)
    sums[name] = {
      count: (sums[name]?.count ?? 0) + count,
      cents: (sums[name]?.cents ?? 0) + Number(toCents(amount)),
    };
  return { ...total, byPayee: sums };
}

export const statements: Subject = async ({ outlay }) => {
  const books = new Books(outlay);
  const file = activityFile(
    { id: 'DEPOSIT0000000001', at: '2025-04-03T10:00:00Z', gross: '15.00' },
    { id: 'AROUND00000000001', at: '2025-04-10T10:00:00Z', gross: '-7.00', name: 'Müller' },
    { id: 'AROUND00000000002', at: '2025-04-11T10:00:00Z', gross: '-8.00' },
  );
  const wrong = activityFile({ id: 'DEPOSIT0000000002', at: '2025-04-20T10:00:00Z', gross: '1.00' });
  await books.withdraw((await books.upload(wrong, APRIL)).body.id);
  const { id } = (await books.upload(file, { ...APRIL, complete: 'true' })).body;
  const [explained, open] = await Promise.all(
    ['AROUND00000000001', 'AROUND00000000002'].map((reference) =>
      until(async () => (await books.findingsOn(reference))[0]),
    ),
  );
  const explain = (finding) =>
    post(outlay, `/v1/reconciliation/findings/${finding.id}/explain`, { note: 'Paid by hand' });
  await explain(explained);
  return {
    notInEvents: true,
    read: async () => [
      await reportOn(books, APRIL),
      await getAll(outlay, [
        '/v1/statements',
        ...[explained, open].map((each) => `/v1/reconciliation/findings/${each.id}`),
      ]),
    ],
    async finish() {
      expect((await books.upload(file, { ...APRIL, complete: 'true' })).body.id).toBe(id);
      expect(await explain(open)).toMatchObject({ status: 'explained' });
      expect(await books.report(APRIL)).toMatchObject({ verdict: 'discrepancies', outOfRegister: [{}, {}] });
    },
    async useNewFeatures() {
      const acceptance = { ids: [explained.id, open.id], category: 'office', note: 'Receipts seen' };
      const { items } = await post(outlay, '/v1/reconciliation/findings/accept', acceptance);
      expect(items[0].notes.map(({ note }) => note)).toEqual(['Paid by hand', 'Receipts seen']);
      expect(await books.report(APRIL)).toMatchObject({ verdict: 'accounted_for' });
    },
  };
};

export const close: Subject = async ({ outlay }) => {
  const books = new Books(outlay);
  await books.upload(activityFile({ id: 'DEPOSIT0000000003', at: '2025-03-20T10:00:00Z', gross: '2.00' }), {
    ...MARCH,
    complete: 'true',
  });
  await until(async () => (await books.report(MARCH)).verdict === 'verified_zero');
  const { id, reportHash } = await post(outlay, '/v1/reconciliation/closes', MARCH);
  const closedReport = async () => (await outlay.admin.get(`/v1/reconciliation/closes/${id}/report`)).bytes;
  return {
    notInEvents: true,
    read: async () => [
      await reportOn(books, MARCH),
      (await get(outlay, '/v1/reconciliation/closes')).items.find((each) => each.id === id),
      String(await closedReport()),
    ],
    async finish() {
      expect(
        createHash('sha256')
          .update(await closedReport())
          .digest('hex'),
      ).toBe(reportHash);
      expect((await outlay.admin.post('/v1/reconciliation/closes', MARCH)).status).toBe(409);
    },
    async useNewFeatures() {
      expect((await get(outlay, '/v1/reconciliation/closes')).items).toContainEqual(
        expect.objectContaining({ id, stands: true }),
      );
      expect(await get(outlay, `/v1/reconciliation/closes/${id}/report?format=csv`)).toContain(
        'DEPOSIT0000000003',
      );
    },
  };
};

/** Two months that were closed as a verified zero: one with a withdrawal, and one with a debit that someone explained. */
export const excusedMonths: Subject = async ({ outlay }) => {
  const books = new Books(outlay);
  const months = { '01': 'General Withdrawal', '02': 'A type that is new' };
  const closes = [];
  for (const [month, type] of Object.entries(months)) {
    const period = { from: `2024-${month}-01`, to: `2024-${month}-28` };
    const debit = { id: `EXCUSED00000000${month}`, at: `2024-${month}-15T10:00:00Z`, gross: '-900.00', type };
    await books.upload(activityFile(debit), { ...period, complete: 'true' });
    await until(async () => {
      for (const { id } of await books.findingsOn(debit.id))
        await post(outlay, `/v1/reconciliation/findings/${id}/explain`, { note: 'Ours' });
      return (await books.report(period)).verdict === 'verified_zero';
    });
    closes.push({ period, ...(await post(outlay, '/v1/reconciliation/closes', period)) });
  }
  const hashOf = async ({ id }) =>
    createHash('sha256')
      .update((await outlay.admin.get(`/v1/reconciliation/closes/${id}/report`)).bytes)
      .digest('hex');
  return {
    notInEvents: true,
    read: () => Promise.all(closes.map(hashOf)),
    async useNewFeatures() {
      expect(await Promise.all(closes.map(({ period }) => books.report(period)))).toMatchObject([
        {
          closes: [
            {
              verdict: 'verified_zero',
              verdictNow: 'discrepancies',
              stands: false,
              reportHash: await hashOf(closes[0]),
            },
          ],
          adjustments: [{ subject: 'finding', was: null, now: 'withdrawal, open', amount: '900.00' }],
        },
        {
          closes: [{ stands: false, adjustments: 1, reportHash: await hashOf(closes[1]) }],
          adjustments: [{ subject: 'verdict', was: 'verified_zero', now: 'accounted_for' }],
        },
      ]);
    },
  };
};

/** The account as Transaction Search shows it, with every payment so far and one made around Outlay. */
export const search: Subject = async ({ outlay }) => {
  const books = new Books(outlay);
  const around = await books.payAround();
  const period = { from: new Date(Date.now() - 3_600_000).toISOString(), to: new Date().toISOString() };
  await until(async () => {
    await books.sync();
    const { gaps, outOfRegister } = await books.report(period);
    return gaps.length === 0 && outOfRegister?.some(({ reference }) => reference === around.id) === true;
  });
  return {
    notInEvents: true,
    async read() {
      const { refusals, totals, ...report } = await reportOn(books, period);
      // The upgrade ends a revoked key's hold, which is one more refusal by a mandate.
      const { items } = await get(outlay, `/v1/payments?agent=${REVOKED_AGENT}&status=rejected`);
      const counts = refusals.map(({ rule, count }) => [
        rule,
        rule === 'mandate' ? count - items.length : count,
      ]);
      return { ...report, totals: totals.map(withPayeesByName), refusals: Object.fromEntries(counts) };
    },
    async finish() {
      await books.sync();
      expect(await books.openKindsOn(around.id)).toEqual(['out_of_register']);
    },
    async useNewFeatures() {
      await books.sync(period);
      const { items } = await get(outlay, `/v1/reconciliation/journal?${new URLSearchParams(period)}`);
      const decided = items.filter(({ accountedFor }) => accountedFor === 'decision');
      expect(decided.length).toBeGreaterThan(0);
      expect(decided.filter(({ intent, fee }) => intent === null || fee === null)).toEqual([]);
    },
  };
};
