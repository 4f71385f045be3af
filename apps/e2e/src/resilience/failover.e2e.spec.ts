import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import {
  Api,
  describeWith,
  eventually,
  officeTerms,
  PayPalTap,
  postgresProgram,
  ReplicatedPostgres,
  SeparateOutlay,
  TEST_KAFKA,
  until,
} from '#testing';

const SLOW_MS = 240_000;
const APPROVAL_SECONDS = 20;
const INVOICES = Array.from({ length: 10 }, (_, nth) => `INV-${nth}`);

describeWith({ Kafka: TEST_KAFKA, pg_basebackup: postgresProgram('pg_basebackup') })(
  'the promotion of an asynchronous replica',
  () => {
    let postgres: ReplicatedPostgres;
    let outlay: SeparateOutlay;
    let tap: PayPalTap;

    beforeAll(async () => {
      [postgres, tap] = [await ReplicatedPostgres.start(), await PayPalTap.start()];
      outlay = await SeparateOutlay.start({
        processes: ['payment-executor'],
        postgresUrl: postgres.url,
        settings: { OUTLAY_APPROVAL_SECONDS: String(APPROVAL_SECONDS) },
        settingsOf: { 'payment-executor': { OUTLAY_PAYPAL_URL: tap.url } },
      });
      tap.target = outlay.access.simulatorUrl;
    }, SLOW_MS);
    // This also closes the circuit breaker, which the test before may have opened.
    beforeEach(async () => {
      await (await outlay.newAgent()).pay('1.00', {}, { wait: 60 });
    });
    afterAll(async () => {
      await outlay?.stop();
      await Promise.all([postgres?.stop(), tap?.close()]);
    });

    /** Holds a lock until the failover ends the session. */
    async function lock(statement) {
      const session = new pg.Client(outlay.database.url).on('error', () => undefined);
      await session.connect();
      await session.query(`BEGIN; ${statement}`);
      return session;
    }

    async function promote() {
      await postgres.promote();
      for (const replica of outlay.replicas.filter(({ part }) => part !== 'paypal-simulator'))
        await until(async () => (await new Api(replica.url).get('/readyz')).status === 200);
      await postgres.addReplica();
    }

    /** Ten payments that fill a cap with their allowances, which the replica knows as approved and never attempted. */
    async function tenWaiting() {
      const agent = await outlay.newAgent({ maxPerPayment: '1.00', maxTotal: '12.50' });
      const executor = outlay.replica('payment-executor');
      executor.signal('SIGSTOP');
      const answers = await Promise.all(INVOICES.map((invoice) => agent.pay('1.00', { invoice })));
      expect(answers.map(({ status }) => status)).toEqual(Array(10).fill(201));
      const deadline = sleep((APPROVAL_SECONDS + 1) * 1_000);
      await until(async () => (await outlay.sql('SELECT FROM mandate_policy.outbox')).length === 0);
      await postgres.replicated();
      await postgres.stallReplication();
      return { agent, executor, deadline };
    }

    async function expectNoRefill(agent) {
      await eventually(async () => {
        const { items } = await agent.api.must('GET', '/v1/payments?verdict=ALLOW');
        expect(items.map(({ status }) => status)).not.toContain('approved');
      });
      await Promise.all(INVOICES.map((invoice) => agent.pay('1.00', { invoice }, { wait: 30 })));
      const transfers = await outlay.transfersTo(agent.receiver);
      expect(transfers.length).toBeLessThanOrEqual(10);
      const { spent, reserved } = await agent.budget();
      expect(parseInt(spent) + parseInt(reserved)).toBeGreaterThanOrEqual(transfers.length);
    }

    it(
      'pays nothing whose attempt the broker lacks',
      async () => {
        const { agent, executor, deadline } = await tenWaiting();
        await lock('LOCK TABLE payment_executor.leases');
        executor.signal('SIGCONT');
        await until(
          async () =>
            (await outlay.sql('SELECT FROM payment_executor.outbox HAVING sum(size) >= 10')).length > 0,
        );
        await deadline;
        expect(await outlay.transfersTo(agent.receiver)).toEqual([]);
        await promote();
        await expectNoRefill(agent);
      },
      SLOW_MS,
    );

    it(
      'frees nothing that PayPal paid, though the replica never heard of it, with no step by an operator',
      async () => {
        const { agent, executor, deadline } = await tenWaiting();
        tap.intercept = ({ reply }) => !reply || deadline.then(() => false);
        executor.signal('SIGCONT');
        await until(async () => (await outlay.transfersTo(agent.receiver)).length === 10);
        await deadline;
        await promote();
        tap.intercept = () => true;
        await expectNoRefill(agent);
        await eventually(async () => expect(await agent.budget()).toMatchObject({ spent: '10.00' }));
      },
      SLOW_MS,
    );

    it(
      'keeps what was published, loses only what was not, and pays nothing for that',
      async () => {
        const [agent, revoked] = [await outlay.newAgent(), await outlay.newAgent()];
        await postgres.replicated();
        await postgres.stallReplication();
        await outlay.admin.must('POST', `/v1/mandates/${revoked.mandate.id}/revoke`);
        const kept = (await agent.pay('40.00', {}, { key: 'kept', wait: 60 })).body;
        await until(async () => (await outlay.sql('SELECT FROM mandate_policy.outbox')).length === 0);
        await lock('LOCK TABLE mandate_policy.leases');
        const lost = (await agent.pay('30.00')).body;
        const raised = officeTerms(agent.mandate.agent, {
          maxPerPayment: '50.00',
          supersedes: agent.mandate.id,
        });
        const lostVersion = await outlay.admin.must('POST', '/v1/mandates', raised);
        await promote();

        await eventually(async () => expect((await revoked.pay('1.00')).body.reason).toBe('revoked'));
        expect((await agent.pay('40.00', {}, { key: 'kept' })).body).toMatchObject({ id: kept.id });
        expect((await agent.api.get(`/v1/payments/${lost.id}`)).status).toBe(404);
        expect((await agent.pay('50.00', { mandateId: lostVersion.id })).body.reason).toBe('unknown');
        await eventually(async () =>
          expect(await agent.budget()).toMatchObject({ spent: '40.00', reserved: '0.00' }),
        );
        expect(await outlay.transfersTo(agent.receiver)).toMatchObject([{ amount: '40.00' }]);
        await eventually(async () =>
          expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({
            intact: true,
            behind: 0,
          }),
        );
      },
      SLOW_MS,
    );
  },
);
