import { setTimeout as sleep } from 'node:timers/promises';
import { verifyReceipt } from '#client';
import { describeIn, eventually, InProcessOutlay, TEST_POSTGRES } from '#testing';
import { suppliedAgent, supplier } from '../directory.fixture.js';
import { change, expectHonestLedger, hasBudget, LARGE, reaches, read } from '../stops/stops.fixture.js';
import {
  DAY_MS,
  expectSameAfterRebuild,
  inDays,
  itemsIn,
  itemsOf,
  payrollAgent,
  runReaches,
  sendRun,
  timesPaid,
} from './runs.fixture.js';

describeIn('postgres')('a payment with a date', () => {
  let outlay: InProcessOutlay, approver;
  beforeAll(async () => {
    outlay = await InProcessOutlay.start(TEST_POSTGRES);
    approver = await outlay.keyFor('approver');
  });
  afterAll(() => outlay?.stop());

  const pass = (days: number) => outlay.advanceClock(days * DAY_MS);
  const schedule = async (agent, amount: string, days: number, changes = {}) =>
    (await agent.pay(amount, { payAt: inDays(days), ...changes })).body;

  it('is reserved now, and goes once after downtime, with those of a run', async () => {
    const [agent, payroll] = [
      await outlay.newAgent(),
      await payrollAgent(outlay, 3, { approvalAbove: '20.00' }),
    ];
    const payment = await schedule(agent, '10.00', 3);
    const run = (await sendRun(payroll, itemsOf(3), { payAt: inDays(3) })).body;
    expect(payment).toMatchObject({ verdict: 'ALLOW', status: 'scheduled' });
    expect(await agent.budget()).toMatchObject({ reserved: '10.25' });
    const keys = await outlay.admin.must('GET', '/.well-known/jwks.json');
    expect(verifyReceipt(payment.receipt, keys)).toMatchObject({ paymentId: payment.id, verdict: 'ALLOW' });
    await pass(2);
    const approved = await approver.must('POST', `/v1/runs/${run.id}/approve`);
    expect(approved).toMatchObject({ status: 'scheduled', byStatus: { scheduled: { count: 3 } } });
    for (const { id } of [payment, (await itemsIn(outlay, run))[0]])
      expect(await outlay.admin.must('GET', `/v1/trace/${id}`)).toMatchObject({ status: 'scheduled' });
    await sleep(1_200);
    expect(await outlay.sql('SELECT FROM payment_executor.executions')).toEqual([]);
    await outlay.whileStopped(() => pass(30));
    await reaches(outlay, payment, 'paid');
    await runReaches(outlay, run, { status: 'completed' });
    expect([await timesPaid(outlay, agent), await timesPaid(outlay, payroll)]).toEqual([[1], [1, 1, 1]]);
  });

  it("takes a day in the mandate's zone, and refuses a time long past or over a year ahead", async () => {
    const agent = await outlay.newAgent({ timeZone: 'Asia/Tokyo' });
    const [eve, day] = [9, 10].map((days) => inDays(days).slice(0, 10));
    expect((await agent.pay('1.00', { payAt: day })).body.payAt).toBe(`${eve}T15:00:00.000Z`);
    expect((await agent.pay('1.00', { payAt: inDays(-0.01) })).body).toMatchObject({ status: 'approved' });
    for (const payAt of [inDays(-2), inDays(367), '1 March', `${day}T09:00:00`])
      expect(await agent.pay('1.00', { payAt })).toMatchObject({
        status: 400,
        body: { errors: [{ field: 'payAt' }] },
      });
  });

  it('counts in the period in which it is paid', async () => {
    const agent = await outlay.newAgent({ ...LARGE, limits: [{ period: 'month', maxAmount: '50.00' }] });
    expect((await schedule(agent, '40.00', 40)).status).toBe('scheduled');
    expect((await agent.pay('40.00')).status).toBe(201);
    expect(await schedule(agent, '20.00', 40)).toMatchObject({ reason: 'period', remaining: '9.20' });
    await pass(40);
    expect((await agent.pay('20.00')).body).toMatchObject({ reason: 'period', remaining: '9.20' });
  });

  it("is no repeat of another month's, and is one of a retry", async () => {
    const agent = await outlay.newAgent({ ...LARGE, repeatWindow: undefined });
    const rents = [];
    for (const days of [30, 60, 90, 120]) rents.push(await schedule(agent, '10.00', days));
    expect(rents.map(({ status }) => status)).toEqual(Array(4).fill('scheduled'));
    expect(await schedule(agent, '10.00', 30)).toMatchObject({
      reason: 'possible_duplicate',
      duplicateOf: rents[0].id,
    });
    expect((await agent.pay('10.00')).status).toBe(201);
  });

  it('is approved, cancelled and revoked meanwhile', async () => {
    const agent = await outlay.newAgent({ approvalAbove: '15.00' });
    const [held, cancelled, revoked] = [
      await schedule(agent, '20.00', 5),
      await schedule(agent, '5.00', 7),
      await schedule(agent, '5.00', 9),
    ];
    await pass(3);
    expect(await approver.must('POST', `/v1/payments/${held.id}/approve`)).toMatchObject({
      status: 'scheduled',
    });
    for (const api of [approver, approver, agent.api])
      expect(await api.must('POST', `/v1/payments/${cancelled.id}/cancel`)).toMatchObject({
        status: 'rejected',
      });
    const reconciled = ({ id }) =>
      outlay.sql(`SELECT decision, approver, decided_at FROM reconciliation.payments WHERE id = '${id}'`);
    await eventually(async () =>
      expect(await Promise.all([held, cancelled, revoked].map(reconciled))).toMatchObject(
        ['scheduled', 'rejected', 'scheduled'].map((decision) => [{ decision }]),
      ),
    );
    await pass(2);
    expect(await reaches(outlay, held, 'paid')).toMatchObject({ approvals: { given: 1 } });
    const trace = await outlay.admin.must('GET', `/v1/trace/${held.id}`);
    expect(trace).toMatchObject({
      decision: { verdict: 'HOLD', payAt: held.payAt },
      approvals: [{ at: trace.review.at }],
    });
    expect([trace.review.at < held.payAt, trace.releasedAt >= held.payAt]).toEqual([true, true]);
    await eventually(async () =>
      expect(await reconciled(held)).toEqual([
        { decision: 'approved', approver: trace.review.by.name, decided_at: new Date(trace.releasedAt) },
      ]),
    );
    expect((await change(outlay, agent, 'revoke')).stopped.holds).toMatchObject([{ id: revoked.id }]);
    await hasBudget(agent, { reserved: '0.00', spent: '20.00' });
  });

  it.each([
    ['release', 'paid', 'completed'],
    ['drop', 'rejected', 'stopped'],
  ])('waits for a pause past its date, until the %s', async (waiting, status, ofRun) => {
    const agent = await payrollAgent(outlay, 2);
    const [due, later] = [await schedule(agent, '1.00', 1), await schedule(agent, '2.00', 3)];
    const run = (await sendRun(agent, itemsOf(2), { payAt: inDays(1) })).body;
    await change(outlay, agent, 'pause');
    await pass(2);
    await sleep(1_200);
    expect(await timesPaid(outlay, agent)).toEqual([0, 0]);
    expect((await change(outlay, agent, 'resume', { waiting })).lifted).toMatchObject({ count: 3 });
    await reaches(outlay, due, status);
    await runReaches(outlay, run, { status: ofRun });
    await pass(2);
    await reaches(outlay, later, 'paid');
  });

  it('ends at its date if its payee is suspended or changing, or its approver revoked', async () => {
    const agents = [
      await suppliedAgent(outlay),
      await suppliedAgent(outlay),
      await suppliedAgent(outlay, { approvalAbove: '1.00' }),
    ];
    const payments = await Promise.all(agents.map((agent) => schedule(agent, '10.00', 2)));
    await outlay.admin.must('POST', `/v1/payees/${agents[0].payeeId}/suspend`);
    await outlay.admin.must(
      'POST',
      '/v1/payees',
      supplier(agents[1].payeeId, [agents[1].name], { account: 'new@supplier.example' }),
    );
    await agents[2].approver.must('POST', `/v1/payments/${payments[2].id}/approve`);
    await outlay.admin.must('POST', `/v1/keys/${(await agents[2].approver.must('GET', '/v1/me')).id}/revoke`);
    await pass(2);
    const ended = await Promise.all(payments.map((payment) => reaches(outlay, payment, 'rejected')));
    expect(ended.map(({ statusDetail }) => statusDetail)).toEqual(
      ['suspended', 'change of', 'revoked'].map((word) => expect.stringContaining(word)),
    );
  });

  it('is held to an amendment: a single one at once, and the items of a run when they go', async () => {
    const agent = await suppliedAgent(outlay, LARGE);
    const [small, large] = [await schedule(agent, '5.00', 2), await schedule(agent, '30.00', 4)];
    const items = ['6.00', '9.00'].map((amount) => ({ payee: agent.payeeId, amount }));
    const run = (await sendRun(agent, items, { payAt: inDays(6) })).body;
    await outlay.admin.must('POST', '/v1/budgets', {
      name: agent.name,
      currency: 'EUR',
      limits: [{ rolling: 'P30D', maxAmount: '15.00' }],
    });
    const amended = await agent.amend({ approvalAbove: '20.00', budgets: [agent.name] });
    expect(amended.stopped.holds).toMatchObject([{ id: large.id }]);
    expect((await read(outlay, small)).status).toBe('scheduled');
    await pass(6);
    await runReaches(outlay, run, { status: 'completed' });
    expect((await itemsIn(outlay, run)).map(({ status }) => status)).toEqual(['paid', 'rejected']);
    const budget = await outlay.admin.must('GET', `/v1/budgets/${agent.name}`);
    expect(budget.limitUsage).toMatchObject([{ usedCount: 2, byAgent: [{ usedCount: 2 }] }]);
  });

  it('is replayed by a backtest in its own period, and an item as its run was judged', async () => {
    const limitOf = (maxAmount) => ({ ...LARGE, limits: [{ period: 'month', maxAmount }] });
    const agent = await suppliedAgent(outlay, { ...limitOf('70.00'), approvalAbove: '35.00' });
    const payments = [];
    for (const days of [40, 80, 80, 80]) payments.push(await schedule(agent, '30.00', days));
    const items = ['20.00', '21.00'].map((amount) => ({ payee: agent.payeeId, amount }));
    expect((await sendRun(agent, items, { payAt: inDays(120) })).status).toBe(202);
    const backtest = (changes) =>
      outlay.admin.must('POST', '/v1/backtests', {
        terms: { ...agent.terms, ...changes },
        mandateId: agent.name,
      });
    expect(await backtest({})).toMatchObject({ counts: { ALLOW: 2, HOLD: 3, DENY: 1 }, changed: [] });
    expect((await backtest(limitOf('50.00'))).changed).toMatchObject([
      { id: payments[2].id, new: { reason: 'period' } },
    ]);
  });

  it('is the same after a rebuild', () => expectSameAfterRebuild(outlay));

  it('leaves a ledger that verifies', () => expectHonestLedger(outlay));
});
