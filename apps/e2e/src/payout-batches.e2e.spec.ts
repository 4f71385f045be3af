import {
  Api,
  describeWith,
  eventually,
  PayPalTap,
  postgresProgram,
  ReplicatedPostgres,
  SeparateOutlay,
  sharedData,
  storedEvents,
  TEST_KAFKA,
  until,
} from '#testing';
import { CallHolder, Gate, installGates } from './executor-gates.fixture.js';

const SLOW_MS = 180_000;
const isPost = ({ method, path }) => method === 'POST' && path === '/v1/payments/payouts';
const isRead = ({ method, path }) => method === 'GET' && path.startsWith('/v1/payments/payouts/');

describeWith({ Kafka: TEST_KAFKA, pg_basebackup: postgresProgram('pg_basebackup') })('payout batches', () => {
  let postgres, tap, holder, outlay, executor;

  beforeAll(async () => {
    [postgres, tap] = [await ReplicatedPostgres.start(), await PayPalTap.start()];
    holder = new CallHolder(tap);
    const own = {
      OUTLAY_PAYPAL_URL: tap.url,
      OUTLAY_EXECUTOR_LEASE_MS: '3000',
      OUTLAY_KAFKA_SESSION_TIMEOUT_MS: '4000',
      OUTLAY_PAYOUT_BATCH_ITEMS: '8',
    };
    outlay = await SeparateOutlay.start({
      processes: ['payment-executor'],
      postgresUrl: postgres.url,
      settingsOf: { 'payment-executor': own },
    });
    tap.target = outlay.access.simulatorUrl;
    executor = outlay.replica('payment-executor');
    await installGates(outlay);
    await outlay.simulator.must('POST', '/_sim/settings', { payoutPageSize: 3 });
  }, SLOW_MS);
  afterAll(async () => {
    await outlay?.stop();
    await Promise.all([postgres?.stop(), tap?.close()]);
  });

  const pace = (until) => outlay.sql(`UPDATE payment_executor.payout_state SET paced_until = ${until}`);

  /** Proposes while no call is free. */
  async function queue(...proposals) {
    await pace(`now() + interval '1 hour'`);
    const ids = [];
    for (const [agent, amount, changes] of proposals) ids.push((await agent.pay(amount, changes)).body.id);
    await until(
      async () =>
        (await outlay.sql('SELECT FROM payment_executor.work WHERE payment_id = ANY($1)', [ids])).length ===
        ids.length,
    );
    return ids;
  }
  const release = () => pace('now()');
  const times = (count, agent) => Array(count).fill([agent, '1.00']);
  const statusesOf = (ids) =>
    Promise.all(ids.map(async (id) => (await outlay.admin.must('GET', `/v1/payments/${id}`)).status));
  const postsOf = (ids) =>
    tap.calls
      .filter((call) => isPost(call) && ids.some((id) => call.body.includes(id)))
      .map(({ body }) => JSON.parse(body).items.map((item) => item.sender_item_id));

  async function expectPaidOnce(agent, ids) {
    await eventually(async () => expect(await statusesOf(ids)).toEqual(ids.map(() => 'paid')), 60_000);
    expect(await outlay.transfersTo(agent.receiver)).toHaveLength(ids.length);
  }

  it('shares a call for each currency, and gives each item its own outcome and trace', async () => {
    const payees = ['good', 'unregistered'].map((id) => ({
      id,
      name: id,
      rail: 'payout',
      account: `${id}@batch.example`,
    }));
    const [euros, dollars] = [await outlay.newAgent({ payees }), await outlay.newAgent({ currency: 'USD' })];
    const ids = await queue(
      ...times(5, euros),
      [euros, '2.00', { payee: 'unregistered' }],
      ...times(2, dollars),
    );
    await release();
    await eventually(async () =>
      expect(await statusesOf(ids)).toEqual([...Array(5).fill('paid'), 'pending', 'paid', 'paid']),
    );
    expect(
      postsOf(ids)
        .map(({ length }) => length)
        .sort(),
    ).toEqual([2, 6]);

    const trace = await until(async () => {
      const found = await euros.api.must('GET', `/v1/trace/${ids[0]}`);
      expect(found.webhooks).toMatchObject([{ matched: true }]);
      return found;
    });
    expect(ids.filter((id) => JSON.stringify(trace).includes(id))).toEqual([ids[0]]);
    const cancelled = await outlay.admin.must('POST', `/v1/payments/${ids[5]}/cancel`, {});
    expect(cancelled.status).toBe('returned');
  });

  it("leads each agent from a shared batch's id to its own payment, and a stranger to none", async () => {
    const [one, other, stranger] = [
      await outlay.newAgent(),
      await outlay.newAgent(),
      await outlay.newAgent(),
    ];
    const ids = await queue([one, '1.00'], [other, '1.00']);
    await release();
    await expectPaidOnce(one, [ids[0]]);
    const { paypalIds } = await one.api.must('GET', `/v1/payments/${ids[0]}`);
    const path = `/v1/trace/${paypalIds.payoutBatchId}`;
    await eventually(async () =>
      expect([await one.api.must('GET', path), await other.api.must('GET', path)]).toMatchObject(
        ids.map((paymentId) => ({ paymentId, related: [] })),
      ),
    );
    expect((await stranger.api.get(path)).status).toBe(404);
  });

  it("puts an agent's payout in the first call, behind another's backlog", async () => {
    const [busy, other] = [await outlay.newAgent(), await outlay.newAgent()];
    const ids = await queue(...times(40, busy), [other, '1.00']);
    await release();
    await expectPaidOnce(busy, ids.slice(0, 40));
    const tried = (await storedEvents(outlay, 'payment_executor')).map(({ event }) => event.data.paymentId);
    expect(tried.filter((id) => ids.includes(id)).slice(0, 8)).toContain(ids[40]);
  });

  it(
    'pays each item once when the executor is killed at each step',
    async () => {
      const agent = await outlay.newAgent();
      const ids = [];
      for (const [side, matches] of [
        ['before', isPost],
        ['after', isPost],
        ['after', isRead],
      ]) {
        const held = holder.hold(side, matches);
        ids.push(...(await queue(...times(5, agent))));
        await release();
        await held.isReached;
        await executor.kill();
        held.release(false);
        await executor.start();
        await expectPaidOnce(agent, ids);
      }
      for (const isCommitted of [true, false]) {
        ids.push(...(await queue(...times(5, agent))));
        const gate = await Gate.shut(outlay, 'events');
        await release();
        await gate.caught();
        await executor.kill();
        if (!isCommitted) await gate.rollBackCaught();
        await gate.open();
        await executor.start();
        await expectPaidOnce(agent, ids);
      }
      const bodies = new Set(
        tap.calls
          .filter((call) => isPost(call) && call.body.includes(agent.receiver))
          .map(({ body }) => body),
      );
      expect(bodies.size).toBe(5);
    },
    SLOW_MS,
  );

  it(
    'finds its batch again after a failover to a replica that never heard of it',
    async () => {
      const agent = await outlay.newAgent();
      const ids = await queue(...times(8, agent));
      await until(async () => (await outlay.sql('SELECT FROM mandate_policy.outbox')).length === 0);
      await postgres.replicated();
      await postgres.stallReplication();
      const held = holder.hold('after', isPost);
      await release();
      await held.isReached;
      await postgres.promote();
      held.release(false);
      for (const replica of outlay.replicas.filter(({ part }) => part !== 'paypal-simulator'))
        await until(async () => (await new Api(replica.url).get('/readyz')).status === 200);
      await release();
      await expectPaidOnce(agent, ids);
      expect(new Set(postsOf(ids).map(String)).size).toBe(1);
    },
    SLOW_MS,
  );

  it('leaves a ledger that passes its audit, and the same state after a rebuild', async () => {
    await eventually(async () =>
      expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true, behind: 0 }),
    );
    const states = () =>
      outlay.sql(
        'SELECT payment_id, progress::jsonb, paid_ids::jsonb FROM payment_executor.executions ORDER BY 1',
      );
    const before = await states();
    expect((await outlay.runAs('payment-executor', 'rebuild', 'payment-executor')).status).toBe(0);
    expect(await states()).toEqual(before);
  });

  describeWith({ 'shared data': sharedData('paypal-openapi') })('and their requests', () => {
    it("are valid by PayPal's OpenAPI files, and say who sends them", () => {
      expect(tap.requestFaults()).toEqual([]);
      const senders = new Set(tap.calls.map(({ headers }) => `${headers['user-agent']} ${headers.accept}`));
      expect([...senders]).toEqual([expect.stringMatching(/^Outlay\/\d\S* application\/json$/)]);
    });
  });
});
