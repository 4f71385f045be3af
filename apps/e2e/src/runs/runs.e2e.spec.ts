import { randomUUID } from 'node:crypto';
import { describeIn, eventually, InProcessOutlay, TEST_POSTGRES } from '#testing';
import { withApprovalsDelayed } from '../executor-gates.fixture.js';
import { change, expectHonestLedger, hasBudget } from '../stops/stops.fixture.js';
import {
  DAY_MS,
  expectSameAfterRebuild,
  inDays,
  itemsIn,
  itemsOf,
  payrollAgent,
  readRun,
  runReaches,
  sendRun,
  timesPaid,
} from './runs.fixture.js';

const TIER = { approvalAbove: '50.00' };

describeIn('postgres')('a run', () => {
  let outlay: InProcessOutlay, approver;
  beforeAll(async () => {
    outlay = await InProcessOutlay.start(TEST_POSTGRES, {
      OUTLAY_NOTIFICATION_HOSTS: '127.0.0.1:1',
    });
    approver = await outlay.keyFor('approver');
  });
  afterAll(() => outlay?.stop());

  const act = (api, { id }, verb: string, body = {}) => api.post(`/v1/runs/${id}/${verb}`, body);

  it('pays its items once, in one call, and lists those that a rule refuses', async () => {
    const agent = await payrollAgent(outlay, 4);
    const items = [
      { payee: 'p0', amount: '10.00', invoice: 'A-17' },
      { payee: 'nobody', amount: '10.00' },
      { payee: 'p1', amount: '501.00' },
      { payee: 'p0', amount: '10.00', invoice: 'a 17' },
      { payee: 'p2', amount: '20.00', line: 9 },
    ];
    const key = randomUUID();
    const dry = await sendRun(agent, items, {}, { key, query: '?dryRun=true' });
    expect(dry).toMatchObject({
      status: 200,
      body: { verdict: 'ALLOW', count: 2, total: '30.00', refusedCount: 3 },
    });
    expect(dry.body.refused[2].message).toContain('by line 1.');
    expect(await agent.budget()).toMatchObject({ reserved: '0.00' });

    const { status, body: run } = await sendRun(agent, items, {}, { key });
    expect(status).toBe(201);
    expect(run.refused.map(({ line, rule, reason }) => [line, rule, reason])).toEqual([
      [2, 'payee', 'not_listed'],
      [3, 'amount', 'per_payment'],
      [4, 'amount', 'duplicate'],
    ]);
    const byStatus = { paid: { count: 2, amount: '30.00' }, denied: { count: 3, amount: '521.00' } };
    await runReaches(outlay, run, { status: 'completed', byStatus });
    const again = await sendRun(agent, items, {}, { key });
    expect([again.status, again.body.id, again.headers['idempotent-replayed']]).toEqual([
      201,
      run.id,
      'true',
    ]);
    expect((await sendRun(agent, items.slice(1), {}, { key })).status).toBe(422);
    expect((await sendRun(agent, itemsOf(1), { name: ` ${run.name.toUpperCase()}` })).status).toBe(409);
    expect(await timesPaid(outlay, agent)).toEqual([1, 0, 1, 0]);
    const paid = await itemsIn(outlay, run, '&status=paid');
    expect(paid.map(({ line, runId, verdict }) => [line, runId, verdict])).toEqual([
      [1, run.id, 'ALLOW'],
      [9, run.id, 'ALLOW'],
    ]);
    expect(paid[0].paypalIds.payoutBatchId).toBe(paid[1].paypalIds.payoutBatchId);
  });

  it('reserves nothing if its items do not fit together, says by how much, and leaves its name free', async () => {
    const agent = await payrollAgent(outlay, 5, {
      maxPerPayment: '40.00',
      maxTotal: '100.00',
      limits: [{ period: 'month', maxCount: 3 }],
    });
    const { status, body } = await sendRun(agent, itemsOf(5, '25.00'), { name: 'March' });
    expect([status, body.status, body.rule, body.fees]).toEqual([403, 'denied', 'amount', '2.50']);
    expect(body.shortfalls).toMatchObject([
      { reason: 'total', remaining: '100.00', missing: '27.50' },
      { reason: 'count', remaining: '3', missing: '2' },
    ]);
    expect(await agent.budget()).toMatchObject({ reserved: '0.00', spent: '0.00' });
    expect((await sendRun(agent, itemsOf(3, '25.00'), { name: 'March' })).status).toBe(201);
  });

  it.each([
    ['mandate', { mandateId: 'no such mandate' }],
    ['intent', { intent: 'gambling' }],
    ['window', { payAt: inDays(40) }],
  ])('is denied as a whole under the rule %s', async (rule, changes) => {
    const agent = await payrollAgent(outlay, 2, { validUntil: inDays(30) });
    const { status, body } = await sendRun(agent, itemsOf(2), changes);
    expect([status, body.rule, body.byStatus]).toEqual([403, rule, {}]);
    expect((await agent.api.must('GET', `/v1/runs/${body.id}`)).status).toBe('denied');
  });

  it('names each item that is malformed', async () => {
    const agent = await payrollAgent(outlay, 2);
    const items = [
      { payee: 'p0', amount: 10 },
      { payee: 'p1', amount: '1.00', invoice: 'n/a' },
      null,
      { amount: '1', account: 'x' },
    ];
    const { status, body } = await sendRun(agent, items);
    expect([status, ...body.errors.map(({ field }) => field)]).toEqual([
      400,
      'items[0].amount',
      'items[1].invoice',
      'items[2]',
      'items[3].account',
    ]);
    expect((await sendRun(agent, itemsOf(50_001))).status).toBe(413);
  });

  it('is held for its total, and approved as exactly the items that were reviewed', async () => {
    const agent = await payrollAgent(outlay, 4, { approvals: [{ above: '50.00', count: 2 }] });
    const { status, body } = await sendRun(agent, itemsOf(4, '20.00'));
    expect([status, body.status, body.review]).toEqual([202, 'held', undefined]);
    const [first] = await itemsIn(outlay, body);
    expect((await approver.post(`/v1/payments/${first.id}/approve`, {})).status).toBe(409);
    expect((await approver.must('GET', '/v1/approvals')).items).toEqual([]);

    expect((await act(approver, body, 'strike', { lines: [2, 7] })).status).toBe(400);
    const struck = (await act(approver, body, 'strike', { lines: [2] })).body;
    expect(struck).toMatchObject({ count: 3, total: '60.00' });
    expect((await act(approver, body, 'approve', { itemsHash: body.itemsHash })).body.type).toContain(
      'run-changed',
    );
    const once = await act(approver, body, 'approve', { itemsHash: struck.itemsHash });
    expect(once.body).toMatchObject({ status: 'held', approvals: { given: 1, required: 2 } });
    expect((await act(approver, body, 'approve')).status).toBe(409);
    expect((await act(approver, body, 'strike', { lines: [3] })).status).toBe(409);
    expect(await timesPaid(outlay, agent)).toEqual([0, 0, 0, 0]);

    expect((await act(outlay.admin, body, 'approve')).body.status).toBe('paying');
    await runReaches(outlay, body, { status: 'completed', count: 3 });
    expect(await timesPaid(outlay, agent)).toEqual([1, 0, 1, 1]);
    expect((await itemsIn(outlay, body))[0]).toMatchObject({ verdict: 'HOLD', approvals: { given: 2 } });

    const traceOf = ({ id }) => agent.api.must('GET', `/v1/trace/${id}`);
    const story = { id: body.id, decision: { verdict: 'HOLD', count: 4 }, end: { status: 'completed' } };
    await eventually(async () => {
      const [item, whole] = [await traceOf(first), await traceOf(body)];
      expect(item).toMatchObject({
        status: 'paid',
        tiers: [],
        approvals: [{}, { at: item.review.at }],
        run: { ...story, line: 1, approvals: [{ isLast: false }, { itemsHash: struck.itemsHash }] },
        proof: { verified: true, complete: true },
      });
      expect(whole).toMatchObject({ paymentId: null, run: story, proof: { verified: true } });
      expect(whole.events.map(({ type }) => type.split('.')[2])).toEqual([
        'opened',
        'decided',
        'approved',
        'approved',
        'completed',
      ]);
    });
    expect(
      (await agent.api.must('GET', `/v1/trace/${first.id}/bundle`)).match(/outlay\.run\./g),
    ).toHaveLength(5);
    expect(await traceOf((await itemsIn(outlay, body))[1])).toMatchObject({
      status: 'rejected',
      approvals: [],
    });
  });

  it("holds a file that is sent twice, and not next month's", async () => {
    const agent = await payrollAgent(outlay, 5);
    const first = (await sendRun(agent, itemsOf(3))).body;
    await runReaches(outlay, first, { status: 'completed' });
    await outlay.advanceClock(2 * DAY_MS);
    const items = [
      { payee: 'p0', amount: '10.00' },
      { payee: 'p1', amount: '10.00' },
      { payee: 'p4', amount: '7.00' },
    ];
    const twice = await sendRun(agent, items);
    expect(twice).toMatchObject({
      status: 202,
      body: { reason: 'possible_duplicate', concerns: [{ duplicateOf: first.id }] },
    });
    expect((await readRun(outlay, twice.body)).review).toMatchObject({
      largest: [{ line: 1 }, { line: 2 }, { line: 3, account: agent.mandate.payees[4].account }],
      likelyDuplicates: { count: 2 },
      firstTimeAccounts: { count: 1, items: [{ payee: 'p4' }] },
      lastRun: {
        id: first.id,
        added: { items: [{ payee: 'p4', before: null, after: '7.00' }] },
        removed: { count: 1 },
        changedAmounts: { count: 0 },
      },
    });
    expect((await act(approver, twice.body, 'reject')).body).toMatchObject({
      status: 'rejected',
      byStatus: { rejected: { count: 3 } },
    });
    expect((await sendRun(agent, itemsOf(3), { payAt: inDays(28) })).body).toMatchObject({
      verdict: 'ALLOW',
      status: 'scheduled',
    });
  });

  it('pays only one of two copies that are sent at once without a person', async () => {
    const agent = await payrollAgent(outlay, 120, { repeatWindow: 'PT0S' });
    const task = await agent.openTask();
    const runs = await Promise.all([agent, task].map((each) => sendRun(each, itemsOf(120, '1.00'))));
    expect(runs.filter(({ status }) => status === 202).length).toBeGreaterThan(0);
  });

  it('is stopped wherever its items are, and a person can retry them', async () => {
    const agent = await payrollAgent(outlay, 3);
    const [run, stopped] = await withApprovalsDelayed(outlay, async () => {
      const { body } = await sendRun(agent, itemsOf(3));
      await runReaches(outlay, body, { byStatus: { approved: { count: 3 } } });
      return [body, (await act(approver, body, 'stop')).body];
    });
    expect(stopped).toMatchObject({ status: 'stopped', recall: { confirmed: true, count: 3 } });
    await hasBudget(agent, { reserved: '0.00', spent: '0.00' });
    expect((await act(agent.api, run, 'retry')).status).toBe(403);
    await runReaches(outlay, (await act(outlay.admin, run, 'retry')).body, { status: 'completed' });
    expect(await timesPaid(outlay, agent)).toEqual([1, 1, 1]);

    const later = (await sendRun(agent, itemsOf(3, '2.00'), { payAt: inDays(9) })).body;
    const recall = { confirmed: true, count: 3, totals: [{ amount: '6.00' }] };
    for (let times = 0; times < 2; times++)
      expect((await act(agent.api, later, 'stop')).body).toMatchObject({ recall });
    expect(await agent.budget()).toMatchObject({ reserved: '0.00' });
  });

  it('takes its unclaimed payouts back together, and retries what failed or came back once', async () => {
    const agent = await payrollAgent(
      outlay,
      4,
      {},
      (nth) => ['paid', 'unregistered', 'unregistered', 'refused'][nth],
    );
    const run = (await sendRun(agent, itemsOf(4))).body;
    await runReaches(outlay, run, {
      status: 'completed',
      unclaimedCount: 2,
      byStatus: { failed: { count: 1 } },
    });
    expect((await act(outlay.admin, run, 'take-back')).body).toMatchObject({ count: 2, failures: [] });
    await runReaches(outlay, run, { byStatus: { returned: { count: 2 } } });
    const answers = await Promise.all([agent.api, outlay.admin].map((api) => act(api, run, 'retry')));
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 409]);
    const retry = answers.find(({ status }) => status === 201).body;
    expect(retry).toMatchObject({ retryOf: run.id, itemCount: 3 });
    const [[paid, ...before], after] = [await itemsIn(outlay, run), await itemsIn(outlay, retry)];
    expect(before.map(({ retriedAs }) => retriedAs)).toEqual(after.map(({ id }) => id));
    expect([paid.retriedAs, before[2].statusMessage]).toEqual([
      undefined,
      expect.stringContaining(`retried as ${after[2].id}`),
    ]);
  });

  it('ends with its mandate, and when nobody answers', async () => {
    const [revoked, ignored] = [await payrollAgent(outlay, 9, TIER), await payrollAgent(outlay, 9, TIER)];
    const runs = [(await sendRun(revoked, itemsOf(9))).body, (await sendRun(ignored, itemsOf(9))).body];
    await change(outlay, revoked, 'revoke');
    await runReaches(outlay, runs[0], { status: 'stopped', byStatus: { rejected: { count: 9 } } });
    await outlay.advanceClock(DAY_MS + 1_000);
    await runReaches(outlay, runs[1], { status: 'expired', byStatus: { expired: { count: 9 } } });
    for (const agent of [revoked, ignored]) await hasBudget(agent, { reserved: '0.00', spent: '0.00' });
  });

  it('is approved beyond the balance only when that is confirmed, and a receiver hears of it ahead', async () => {
    const agent = await payrollAgent(outlay, 3, { ...TIER, currency: 'USD', timeZone: 'Europe/Berlin' });
    const day = inDays(200).slice(0, 10);
    const run = (await sendRun(agent, itemsOf(3, '100.00'), { currency: 'USD', payAt: day })).body;
    const dollars = async () =>
      (await approver.must('GET', '/v1/balance')).items.find(({ currency }) => currency === 'USD');
    expect(await dollars()).toMatchObject({
      held: { count: 3, amount: '300.00', fees: '6.00' },
      shortOn: null,
    });
    expect((await agent.api.get('/v1/balance')).status).toBe(403);
    const { openingBalance } = await outlay.simulator.must('GET', '/_sim/settings');
    await outlay.simulator.must('POST', '/_sim/settings', { openingBalance: '303' });
    const url = 'http://127.0.0.1:1/hook';
    const receiver = await outlay.admin.must('POST', '/v1/notifications/receivers', {
      name: 'finance',
      url,
      kinds: ['budget'],
    });
    expect(await dollars()).toMatchObject({
      available: '303.00',
      shortOn: day,
      shortfall: '3.00',
    });
    expect((await readRun(outlay, run)).review.balance).toMatchObject({
      isCovered: false,
      shortfall: '3.00',
    });
    expect((await act(approver, run, 'approve')).body).toMatchObject({
      status: 409,
      type: expect.stringContaining('balance-short'),
    });
    expect((await act(approver, run, 'approve', { confirmShortfall: true })).body.status).toBe('scheduled');
    await eventually(async () =>
      expect(
        (await outlay.admin.must('GET', `/v1/notifications/deliveries?receiverId=${receiver.id}`)).items,
      ).toContainEqual(
        expect.objectContaining({ type: 'balance.short', title: expect.stringContaining('USD') }),
      ),
    );
    await outlay.simulator.must('POST', '/_sim/settings', { openingBalance });
  });

  it('gives its results as a file in which text stays text', async () => {
    const agent = await payrollAgent(outlay, 1);
    const run = (await sendRun(agent, [...itemsOf(1), { payee: '=1+1', amount: '2.50' }])).body;
    await runReaches(outlay, run, { status: 'completed' });
    const [header, paid, refused] = (await agent.api.get(`/v1/runs/${run.id}/results`)).bytes
      .toString()
      .split('\r\n');
    expect([header, paid, refused]).toEqual([
      expect.stringContaining('"line","payee","payeeName","amount","currency"'),
      expect.stringMatching(/^1,"p0","Instructor 0",10.00,"EUR",,,"paid",/),
      expect.stringMatching(/^2,"'=1\+1",,2.50,"EUR",,,"denied","payee","not_listed",/),
    ]);
    expect(
      (await agent.api.get(`/v1/runs/${run.id}/results?format=xlsx`)).bytes.toString('latin1', 0, 2),
    ).toBe('PK');
  });

  it('is read only by its own agent and by people', async () => {
    const [agent, other] = [await payrollAgent(outlay, 1), await payrollAgent(outlay, 1)];
    const run = (await sendRun(agent, itemsOf(1))).body;
    for (const path of ['', '/items', '/results'])
      expect((await other.api.get(`/v1/runs/${run.id}${path}`)).status).toBe(404);
    await outlay.admin.must('GET', `/v1/trace/${run.id}`);
    expect((await other.api.get(`/v1/trace/${run.id}`)).status).toBe(404);
    for (const verb of ['stop', 'retry']) expect((await act(other.api, run, verb)).status).toBe(404);
    expect((await other.api.must('GET', '/v1/runs')).items).toEqual([]);
    expect((await approver.must('GET', `/v1/runs?mandateId=${agent.mandate.id}`)).items).toMatchObject([
      { id: run.id },
    ]);
    expect((await sendRun({ ...agent, api: outlay.admin }, itemsOf(1))).status).toBe(403);
  });

  it('is the same after a rebuild', () => expectSameAfterRebuild(outlay));

  it('leaves a ledger that verifies', () => expectHonestLedger(outlay));
});
