import { describeIn, queryOnce } from '#testing';
import { fromCompactJws } from '#signing';
import { MandateRepository } from '../mandates/mandate.repository.js';
import { startPolicy } from '../policy.fixture.js';
import { StoredState } from './stored-state.js';
import fc from 'fast-check';

const MANY = 1_000;
const FEW = 20;
const BUYER = { id: 'key-agent', name: 'buyer', role: 'agent' };
const ROOMY = { maxTotal: '900000.00' };
const PER_PAYEE = [
  { rolling: 'P30D', per: 'payee', maxAmount: '900000.00' },
  { per: 'payee', maxCount: 900_000 },
];

describeIn('postgres')('totals by payee', () => {
  let policy;
  beforeAll(async () => {
    policy = await startPolicy();
  });
  afterAll(() => policy?.stop());

  const proposalUnder = (mandate) => ({
    mandateId: mandate.id,
    amount: '1.00',
    currency: 'EUR',
    payee: 'bookshop',
    audience: 'office',
    intent: 'purchase',
  });
  const openTask = (parent, terms) =>
    policy.call('POST', `/v1/mandates/${parent.id}/tasks`, { task: 'errand', ...terms }, BUYER);

  async function payOften(mandate) {
    const submissions = Array.from({ length: MANY }, (_, index) => ({
      caller: BUYER,
      proposal: proposalUnder(mandate),
      idempotencyKey: `${mandate.id} ${index}`,
      isApart: true,
    }));
    await policy.call('POST', '/internal/decisions', submissions);
  }

  /** The indexes of `payments`, or the table itself, of which a decision's totals read more than a few rows. */
  async function largeReadsFor(mandate) {
    const record = (await policy.replica.get(MandateRepository).find([mandate.id])).get(mandate.id);
    const count = `SELECT relname AS name, pg_stat_get_xact_tuples_returned(oid)::int AS rows FROM pg_class
      WHERE oid = 'payments'::regclass OR oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = 'payments'::regclass) ORDER BY 1`;
    return policy.database.reserved.transaction(
      async (tx) => {
        const state = new StoredState();
        await state.readMandates(tx, [record]);
        const before = await tx.query(count);
        await state.readSubjects(tx, [{ mandate: record, facts: proposalUnder(mandate) }], {});
        return (await tx.query(count))
          .map(({ name, rows }, at) => ({ name, rows: rows - before[at].rows }))
          .filter(({ rows }) => rows > FEW);
      },
      { reusePlans: true },
    );
  }

  it("read no payments but the mandate's or task's own, and a shared budget's only once", async () => {
    await policy.call('POST', '/v1/budgets', { name: 'all', currency: 'EUR', limits: PER_PAYEE });
    const [busy, sharing] = await Promise.all(
      [0, 1].map(() => policy.register({ ...ROOMY, budgets: ['all'] })),
    );
    const quiet = await policy.register({ ...ROOMY, limits: PER_PAYEE, approvalAbove: '30.00' });
    const own = await policy.register(ROOMY);
    const tasks = [
      await openTask(quiet, { limits: PER_PAYEE, approvals: [{ above: '20.00', count: 1, within: 'P7D' }] }),
      await openTask(own, { limits: PER_PAYEE }),
    ];
    const watched = [quiet, sharing, ...tasks];
    async function largeReadsOfAll() {
      const reads = [];
      for (const each of watched) reads.push(await largeReadsFor(each));
      return reads;
    }
    // The plans are made while the tables are nearly empty, and must do when they are not.
    for (const each of watched) await policy.propose(each, '1.00');
    await largeReadsOfAll();
    await payOften(busy);
    await payOften(await openTask(own, {}));
    await policy.propose(sharing, '1.00', { invoice: 'INV-1' });
    expect(await largeReadsOfAll()).toEqual([[], [], [], []]);
    await queryOnce(policy.url, 'ANALYZE');
    expect(await largeReadsOfAll()).toEqual([[], [], [], []]);
  });

  it('stay exact in a shared budget as payments come, are freed, prove paid and leave the window', async () => {
    const limits = [{ rolling: 'PT1H', per: 'payee', maxCount: 900_000 }];
    await policy.call('POST', '/v1/budgets', { name: 'hourly', currency: 'EUR', limits });
    const payees = ['first', 'second'].map((id) => ({
      id,
      name: id,
      rail: 'payout',
      account: 'one@example.com',
    }));
    const mandate = await policy.register({ ...ROOMY, payees, budgets: ['hourly'] });
    const payments = [];
    async function payAndCompare(payee) {
      const payment = await policy.propose(mandate, '1.00', { payee });
      const [stated] = JSON.parse(fromCompactJws(payment.receipt).text).data.budgets[0].limitUsage;
      const [summed] = await policy.database.query(
        `SELECT           (coalesce(sum(cents + fee_cents), 0) / 100.0)::numeric(12, 2)::text AS "usedAmount", count(*)::int AS "usedCount",
           min(decided_at) + interval '1 hour' AS "resetsAt"
         FROM payments WHERE stream = $2 AND id <> $1 AND status <> 'failed' AND decided_at > $3::timestamptz - interval '1 hour'`,
        [payment.id, mandate.id, payment.decidedAt],
      );
      expect(stated).toMatchObject({ ...summed, resetsAt: summed.resetsAt?.toISOString() ?? null });
      payments.push(payment);
    }
    for (let time = 0; time < 40; time++) await payAndCompare(payees[time % 2].id);
    expect(await policy.database.query(`SELECT FROM meters WHERE budget_id = 'budget/hourly'`)).toHaveLength(
      2,
    );
    for (const [kind, pick] of fc.sample(fc.tuple(fc.nat(2), fc.nat(999)), { seed: 1, numRuns: 40 })) {
      if (kind === 2) await policy.travelTo((await policy.now()) + ((pick % 30) - 6) * 60_000);
      else await policy.report(payments[pick % payments.length], mandate.id, kind === 0 ? 'failed' : 'paid');
      await payAndCompare(payees[pick % 2].id);
    }
  });
});
