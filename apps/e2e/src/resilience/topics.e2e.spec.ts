import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES } from '#contracts';
import {
  Agent,
  Api,
  describeWith,
  eventually,
  KafkaTopics,
  mustRun,
  officeTerms,
  postgresProgram,
  SeparateOutlay,
  TEST_KAFKA,
  TEST_POSTGRES,
  until,
} from '#testing';
import { exportedEvents } from '../ledger-export.fixture.js';
import { driftSession } from './drift.fixture.js';

const SLOW_MS = 240_000;
const MINUTES_20 = 20 * 60_000;

describeWith({ Postgres: TEST_POSTGRES, Kafka: TEST_KAFKA, pg_dump: postgresProgram('pg_dump') })(
  'faults around a deployment',
  () => {
    let outlay: SeparateOutlay;
    let topics: KafkaTopics;

    beforeAll(async () => {
      outlay = await SeparateOutlay.start({ processes: ['payment-executor'] });
      topics = new KafkaTopics(TEST_KAFKA);
      await expectPaid(await outlay.newAgent());
    }, SLOW_MS);
    afterAll(() => outlay?.stop());

    const expectPaid = async (agent, amount = '1.00') =>
      expect((await agent.pay(amount, {}, { wait: 60 })).body.status).toBe('paid');
    const published = () =>
      until(async () => {
        const outboxes = SERVICES.map((service) => `SELECT FROM ${service.replace('-', '_')}.outbox`);
        return (await outlay.sql(outboxes.join(' UNION ALL '))).length === 0;
      });
    const verification = () => outlay.admin.must('GET', '/v1/ledger/verify');
    const expectWhole = () =>
      eventually(async () => expect(await verification()).toMatchObject({ intact: true, behind: 0 }));
    const metric = async (service, name) =>
      Number(new RegExp(`^${name}\\{.*\\} (.+)$`, 'm').exec(await outlay.replica(service).metrics())[1]);
    const readiness = (service) => new Api(outlay.replica(service).url).get('/readyz');

    async function restart(service, change = () => undefined) {
      const replica = outlay.replica(service);
      await replica.stop();
      await change(replica);
      await replica.start();
    }

    it(
      'added partitions stall no payment and raise no alert',
      async () => {
        const agents = await Promise.all(Array.from({ length: 6 }, () => outlay.newAgent()));
        await Promise.all(agents.map((agent) => expectPaid(agent)));
        for (const topic of ['mandates', 'decisions.approved', 'payments'])
          await topics.addPartitions(outlay.kafkaName(topic), 5);
        await until(async () => {
          await Promise.all(agents.map((agent) => expectPaid(agent, '0.01')));
          const ranges = await topics.ranges(outlay.kafkaName('payments'));
          return ranges.some(({ partition, high }) => partition >= 2 && Number(high) > 0);
        });
        await Promise.all(agents.map((agent) => expectPaid(agent)));
        await expectWhole();
        expect(await exportedEvents(outlay, 'ledger.fault-found')).toEqual([]);
      },
      SLOW_MS,
    );

    it(
      "a clock that is 20 minutes off changes no deadline, and shows in the replica's metrics",
      async () => {
        const agent = await outlay.newAgent();
        await restart('payment-executor', (replica) => replica.skewClock(MINUTES_20));
        await expectPaid(agent);
        expect(await metric('payment-executor', 'outlay_clock_skew_seconds')).toBeCloseTo(1_200, -1);

        await restart('mandate-policy', ({ settings }) => (settings.OUTLAY_APPROVAL_SECONDS = '1'));
        let late;
        await restart('payment-executor', async (replica) => {
          replica.skewClock(-MINUTES_20);
          late = (await agent.pay('2.00')).body;
          await restart('mandate-policy', ({ settings }) => delete settings.OUTLAY_APPROVAL_SECONDS);
        });
        expect((await agent.api.must('GET', `/v1/payments/${late.id}?wait=60`)).status).toBe('expired');
        expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);
        expect(await metric('payment-executor', 'outlay_approvals_expired_unsent_total')).toBe(1);
        expect(await metric('payment-executor', 'outlay_clock_skew_seconds')).toBeCloseTo(-1_200, -1);
        await restart('payment-executor', (replica) => replica.skewClock(0));
      },
      SLOW_MS,
    );

    it(
      'a batch that is too large for its topic is split, and an event that is gets 413',
      async () => {
        const name = '購'.repeat(170);
        const mandate = await outlay.admin.must('POST', '/v1/mandates', {
          ...officeTerms('wide'),
          agent: name,
        });
        const agent = new Agent(await outlay.keyFor('agent', name), mandate);
        expect((await driftSession(agent.api, 1_000)).isJudged).toBe(true);
        await published();
        await topics.setMaxMessageBytes(outlay.kafkaName('mandates'), 20_000);
        expect((await driftSession(agent.api, 200)).isJudged).toBe(true);
        await expectPaid(agent);
        await eventually(async () =>
          expect(await exportedEvents(outlay, 'check.inline-recorded', agent)).toHaveLength(1_200),
        );

        await restart('mandate-policy');
        const audiences = Array.from({ length: 400 }, (_, nth) => `${nth}`.padEnd(100, '.'));
        await eventually(async () =>
          expect(
            await outlay.admin.post('/v1/mandates', officeTerms(`big-${Date.now()}`, { audiences })),
          ).toMatchObject({
            status: 413,
            body: { detail: expect.stringContaining('the broker takes 20000') },
          }),
        );
        await published();
        await topics.setMaxMessageBytes(outlay.kafkaName('mandates'), 1_048_588);
      },
      SLOW_MS,
    );

    it(
      'a topic that is made anew and refilled to its old end, while its consumer is busy, is read again',
      async () => {
        const access = outlay.kafkaName('access');
        const agent = await outlay.newAgent();
        await published();
        await expectWhole();
        // A consumer that repeats a batch stays in its group and fetches nothing, so it does not see the deletion.
        await outlay.sql(`
          CREATE FUNCTION ledger.refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'Kept busy' USING ERRCODE = '53000'; END $$;
          CREATE TRIGGER refuse BEFORE UPDATE ON ledger.topic_offsets FOR EACH ROW WHEN (NEW.topic = 'mandates') EXECUTE FUNCTION ledger.refuse()`);
        await agent.pay('99.00');
        await until(() => outlay.replica('ledger').output.includes('Kept busy'));

        await restart('gateway', async () => {
          await topics.delete([access]);
          const empty = { waitForLeaders: false, topics: [{ topic: access, numPartitions: 2 }] };
          await topics.withAdmin((admin) =>
            admin.createTopics(empty).then(() => admin.fetchTopicOffsets(access)),
          );
          const remembered = `SELECT FROM ledger.topic_offsets WHERE topic = 'access' AND next_offset > 0`;
          await until(async () => (await outlay.sql(remembered)).length === 0);
        });
        await until(async () => (await topics.ranges(access)).some(({ high }) => high > 0));
        await published();
        await outlay.sql('DROP FUNCTION ledger.refuse CASCADE');
        await expectWhole();
      },
      SLOW_MS,
    );

    it(
      'events that a consumer group was moved past are fetched from their writer, though no other follows',
      async () => {
        let key;
        await restart('ledger', async () => {
          key = await outlay.admin.must('POST', '/v1/keys', { name: 'passed-over', role: 'auditor' });
          await published();
          const group = { groupId: outlay.kafkaName('ledger'), topic: outlay.kafkaName('access') };
          const partitions = (await topics.ranges(group.topic)).map(({ partition, high }) => ({
            partition,
            offset: `${high}`,
          }));
          await topics.withAdmin((admin) => admin.setOffsets({ ...group, partitions }).then(() => true));
        });
        await expectWhole();
        await eventually(async () =>
          expect(await outlay.admin.must('GET', '/v1/ledger/export')).toContain(key.id),
        );
      },
      SLOW_MS,
    );

    it(
      'events that retention dropped are missed aloud, and fetched from their writers',
      async () => {
        const [agent, ledger, executor] = [
          await outlay.newAgent(),
          outlay.replica('ledger'),
          outlay.replica('payment-executor'),
        ];
        await Promise.all([ledger.stop(), executor.stop()]);
        const approved = await Promise.all(Array.from({ length: 5 }, () => agent.pay('1.00')));
        const silent = await outlay.newAgent();
        await silent.pay('99.00');
        await published();
        for (const topic of ['mandates', 'decisions.approved', 'access'])
          await topics.dropRecords(outlay.kafkaName(topic));

        const policy = outlay.replica('mandate-policy');
        await policy.stop();
        await Promise.all([ledger.start(), executor.start()]);
        await eventually(async () => {
          const { intact, behind, faults } = await verification();
          expect([intact, behind >= 7]).toEqual([false, true]);
          expect(faults.map(({ message }) => message).join()).toContain('The ledger is incomplete');
          expect(await metric('payment-executor', 'outlay_consumer_holes')).toBe(1);
        });

        await policy.start();
        for (const { body } of approved)
          await eventually(async () =>
            expect((await agent.api.must('GET', `/v1/payments/${body.id}`)).status).toBe('paid'),
          );
        await expectWhole();
        expect(await exportedEvents(outlay, 'payment.denied', silent)).toHaveLength(1);
        expect(await outlay.transfersTo(agent.receiver)).toHaveLength(5);
      },
      SLOW_MS,
    );

    describe('deleted topics', () => {
      const deleteTopics = async () => topics.delete(await topics.list(outlay.kafkaName('')));
      const dumpFile = () => join(outlay.folder, 'policy.dump');
      const dump = () =>
        mustRun(postgresProgram('pg_dump'), [
          '-Fc',
          '-n',
          'mandate_policy',
          '-f',
          dumpFile(),
          outlay.database.url,
        ]);

      async function restore() {
        await outlay.sql('DROP SCHEMA mandate_policy CASCADE');
        await mustRun(postgresProgram('pg_restore'), [
          '--single-transaction',
          '-d',
          outlay.database.url,
          dumpFile(),
        ]);
      }

      async function spendAndRevoke() {
        const [spender, revoked] = [
          await outlay.newAgent({ maxPerPayment: '10.00', maxTotal: '10.25' }),
          await outlay.newAgent(),
        ];
        await published();
        await dump();
        await expectPaid(spender, '10.00');
        await outlay.admin.must('POST', `/v1/mandates/${revoked.mandate.id}/revoke`);
        await published();
        const refusals = async () => [(await spender.pay('10.00')).body, (await revoked.pay('1.00')).body];
        return { spender, refusals };
      }

      it(
        'are filled again, so that a later restore still halts',
        async () => {
          await deleteTopics();
          const { spender, refusals } = await spendAndRevoke();
          await restore();
          expect(await refusals()).toMatchObject([{ status: 503 }, { status: 503 }]);
          await eventually(async () =>
            expect((await readiness('mandate-policy')).body.detail).toContain('outlay recover'),
          );
          expect(await outlay.runAs('mandate-policy', 'recover', 'mandate-policy')).toMatchObject({
            status: 0,
          });
          await eventually(async () =>
            expect(await refusals()).toMatchObject([{ reason: 'total' }, { reason: 'revoked' }]),
          );
          expect(await outlay.transfersTo(spender.receiver)).toHaveLength(1);
          await expectWhole();
        },
        SLOW_MS,
      );

      it(
        'halt a restored service until it is given a ledger export',
        async () => {
          const { refusals } = await spendAndRevoke();
          await expectWhole();
          const exportFile = join(outlay.folder, 'ledger.jsonl');
          writeFileSync(exportFile, (await outlay.admin.get('/v1/ledger/export')).bytes);
          const policy = outlay.replica('mandate-policy');
          await policy.stop();
          await topics.delete([outlay.kafkaName('mandates')]);
          await restore();
          policy.launch();
          await eventually(async () =>
            expect((await readiness('mandate-policy')).body.detail).toContain('A topic is not the one'),
          );
          expect((await outlay.runAs('mandate-policy', 'recover', 'mandate-policy')).stderr).toContain(
            '--from',
          );
          expect(await refusals()).toMatchObject([{ status: 503 }, { status: 503 }]);
          expect(
            await outlay.runAs('mandate-policy', 'recover', 'mandate-policy', '--from', exportFile),
          ).toMatchObject({ status: 0 });
          await eventually(async () =>
            expect(await refusals()).toMatchObject([{ reason: 'total' }, { reason: 'revoked' }]),
          );
          await expectWhole();
        },
        SLOW_MS,
      );
    });
  },
);
