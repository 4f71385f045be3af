import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { SERVICES } from '#contracts';
import {
  Api,
  describeWith,
  eventually,
  mustRun,
  postgresProgram,
  SeparateOutlay,
  TEST_KAFKA,
  TEST_POSTGRES,
  until,
} from '#testing';
import { suppliedAgent } from './directory.fixture.js';
import { exportedEvents } from './ledger-export.fixture.js';
import { activityFile, Books } from './reconciliation.fixture.js';
import { inDays, sendRun } from './runs/runs.fixture.js';

const SLOW_MS = 240_000;
const MARCH = { from: '2025-03-01', to: '2025-03-31' };
const depositOf = (gross) => activityFile({ id: 'DEPOSIT0000000001', at: '2025-03-20T10:00:00Z', gross });
const schemaOf = (service) => service.replace('-', '_');

describeWith({ Postgres: TEST_POSTGRES, Kafka: TEST_KAFKA, pg_dump: postgresProgram('pg_dump') })(
  'losing data',
  () => {
    let outlay: SeparateOutlay;
    let supplied, supplierState, agent, revoked, leaver, later, checkpointFile, books;

    const dumpOf = (service) => join(outlay.folder, `${service}.dump`);
    const matched = (payment) =>
      eventually(async () =>
        expect((await outlay.admin.must('GET', `/v1/trace/${payment.id}`)).webhooks).toHaveLength(1),
      );

    beforeAll(async () => {
      outlay = await SeparateOutlay.start({ processes: [] });
      [agent, revoked, leaver] = [
        await outlay.newAgent(),
        await outlay.newAgent(),
        await outlay.keyFor('approver'),
      ];
      await matched((await agent.pay('30.00', {}, { key: 'before', wait: 60 })).body);
      books = new Books(outlay);
      const wrong = (await books.upload(depositOf('1.00'), { ...MARCH, complete: 'true' })).body;
      for (const service of SERVICES) {
        await mustRun(postgresProgram('pg_dump'), [
          '-Fc',
          '-n',
          schemaOf(service),
          '-f',
          dumpOf(service),
          outlay.database.url,
        ]);
      }
      await outlay.admin.must('POST', `/v1/mandates/${revoked.mandate.id}/revoke`);
      await outlay.admin.must('POST', `/v1/keys/${(await leaver.must('GET', '/v1/me')).id}/revoke`);
      await books.withdraw(wrong.id);
      supplied = await suppliedAgent(
        outlay,
        { approvals: [{ above: '10.00', count: 2 }] },
        { maxAmount: '50.00' },
      );
      const held = (await supplied.pay('20.00', { invoice: 'A-1' })).body;
      await outlay.admin.must('POST', `/v1/payments/${held.id}/approve`);
      const items = ['6.00', '7.00', '8.00'].map((amount) => ({ payee: supplied.payeeId, amount }));
      const run = (await sendRun(supplied, items, { payAt: inDays(9) })).body;
      await outlay.admin.must('POST', `/v1/runs/${run.id}/strike`, { lines: [1] });
      await outlay.admin.must('POST', `/v1/runs/${run.id}/approve`);
      expect((await supplied.pay('2.00', { payAt: inDays(9) })).body.status).toBe('scheduled');
      await supplied.amend({ maxTotal: '90.00' });
      supplierState = await stateOf(supplied);
      await books.upload(depositOf('2.00'), { ...MARCH, complete: 'true' });
      later = (await agent.pay('40.00', {}, { key: 'after', wait: 60 })).body;
      await matched(later);
      checkpointFile = join(outlay.folder, 'audit.json');
    }, SLOW_MS);
    afterAll(() => outlay?.stop());

    const stateOf = ({ name, payeeId }) =>
      Promise.all(
        [
          `mandates/${name}`,
          `budgets/${name}`,
          `payees/${payeeId}`,
          `payments?mandateName=${name}`,
          'runs',
        ].map((path) => outlay.admin.must('GET', `/v1/${path}`)),
      );

    async function expectNothingLost() {
      await eventually(async () => expect(await stateOf(supplied)).toEqual(supplierState));
      await eventually(async () =>
        expect(await agent.budget()).toMatchObject({ spent: '70.00', reserved: '0.00' }),
      );
      expect((await revoked.pay('1.00')).body.reason).toBe('revoked');
      expect((await leaver.get('/v1/me')).status).toBe(401);
      expect(await agent.pay('40.00', {}, { key: 'after' })).toMatchObject({
        body: later,
        headers: { 'idempotent-replayed': 'true' },
      });
      expect(await outlay.transfersTo(agent.receiver)).toHaveLength(2);
      await eventually(async () =>
        expect(await exportedEvents(outlay, 'payment.approved', agent)).toHaveLength(2),
      );
      await eventually(async () =>
        expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true }),
      );
      expect(
        (await outlay.run('audit', '--state', checkpointFile, '--key', outlay.access.ledgerKey)).status,
      ).toBe(0);
    }

    it.each(SERVICES)(
      '%s, restored from a dump, refuses to act until it is recovered',
      async (service) => {
        const schema = schemaOf(service);
        await until(async () => (await outlay.sql(`SELECT FROM ${schema}.outbox`)).length === 0);
        await outlay.sql(`DROP SCHEMA ${schema} CASCADE`);
        await mustRun(postgresProgram('pg_restore'), [
          '--single-transaction',
          '-d',
          outlay.database.url,
          dumpOf(service),
        ]);
        const restored = await outlay.sql(`SELECT sum(size) FROM ${schema}.events`);

        if (service === 'mandate-policy') expect((await revoked.pay('1.00')).status).toBe(503);
        const probe = new Api(outlay.replica(service).url);
        await eventually(async () =>
          expect((await probe.get('/readyz')).body.detail).toContain(`outlay recover ${service}`),
        );
        if (service === 'gateway') expect((await leaver.get('/v1/me')).status).toBe(503);
        expect(await outlay.sql(`SELECT sum(size) FROM ${schema}.events`)).toEqual(restored);

        expect(await outlay.runAs(service, 'recover', service)).toMatchObject({ status: 0 });
        await until(async () => (await probe.get('/readyz')).status === 200);
        await expectNothingLost();
      },
      SLOW_MS,
    );

    it('counts neither a statement withdrawn since the backup, nor one whose rows were lost', async () => {
      const { items } = await outlay.admin.must('GET', '/v1/statements');
      expect(items).toMatchObject([{ status: 'lost', coverage: null }, { status: 'withdrawn' }]);
      expect(await books.report(MARCH)).toMatchObject({ verdict: 'not_verified', movements: [] });
      const again = await books.upload(depositOf('2.00'), { ...MARCH, complete: 'true' });
      expect(again).toMatchObject({ status: 201, body: { id: items[0].id } });
      expect(await books.report(MARCH)).toMatchObject({
        verdict: 'verified_zero',
        movements: [{ amount: '2.00' }],
      });
    });

    it('ends with PayPal and the ledger in agreement', async () => {
      await outlay.admin.must('POST', '/v1/reconciliation/sync');
      const period = `from=${new Date(Date.now() - 3_600_000).toISOString()}&to=${new Date(Date.now() - 5_000).toISOString()}`;
      expect(await outlay.admin.must('GET', `/v1/reconciliation?${period}`)).toMatchObject({
        verdict: 'verified_zero',
      });
    });

    it(
      'republishes a lost topic, and pays only what had not been paid',
      async () => {
        const executor = outlay.replica('payment-executor');
        await executor.stop();
        const stranded = (await agent.pay('5.00')).body;
        await until(async () => (await outlay.sql('SELECT FROM mandate_policy.outbox')).length === 0);
        const admin = new kafkajs.Kafka({
          brokers: [TEST_KAFKA],
          logLevel: kafkajs.logLevel.NOTHING,
        }).admin();
        await admin.connect();
        await admin
          .deleteTopics({ topics: [outlay.kafkaName('decisions.approved')] })
          .finally(() => admin.disconnect());
        await executor.start();
        expect(await outlay.runAs('mandate-policy', 'republish', 'mandate-policy')).toMatchObject({
          status: 0,
        });
        expect(await agent.api.must('GET', `/v1/payments/${stranded.id}?wait=60`)).toMatchObject({
          status: 'paid',
        });
        expect(await outlay.transfersTo(agent.receiver)).toHaveLength(3);
      },
      SLOW_MS,
    );
  },
);
