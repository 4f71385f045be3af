import {
  Api,
  canRunLocalKafka,
  describeWith,
  postgresProgram,
  ReplicatedPostgres,
  SeparateOutlay,
  ServeAll,
  startLocalKafka,
  until,
} from '#testing';
import { withApprovalsDelayed } from '../executor-gates.fixture.js';
import { change, executorHasSeen, expectHonestLedger, hasBudget, payMany } from './stops.fixture.js';

const SLOW_MS = 240_000;
const NEEDS = { pg_basebackup: postgresProgram('pg_basebackup') };

const isReady = (url) =>
  until(async () => (await new Api(url).get('/readyz')).status === 200, { timeoutMs: 60_000 });

// A broker of its own, because one test stops it.
describeWith({ ...NEEDS, 'Java and Maven for a local Kafka': canRunLocalKafka() })(
  'a stop among five services',
  () => {
    let kafka, postgres: ReplicatedPostgres, outlay: SeparateOutlay;
    beforeAll(async () => {
      [kafka, postgres] = await Promise.all([startLocalKafka(), ReplicatedPostgres.start()]);
      outlay = await SeparateOutlay.start({
        processes: ['payment-executor'],
        postgresUrl: postgres.url,
        brokers: kafka.brokers,
      });
      await (await outlay.newAgent()).pay('1.00', {}, { wait: 60 });
    }, SLOW_MS);
    afterAll(async () => {
      await outlay?.stop();
      await Promise.all([kafka?.stop(), postgres?.stop()]);
    });

    it.each([
      ['hangs', (executor) => executor.signal('SIGSTOP'), (executor) => executor.signal('SIGCONT')],
      ['is down', (executor) => executor.stop(), (executor) => executor.start()],
    ])(
      'is unconfirmed while the executor %s, which sends nothing when it is back',
      async (_name, fail, restore) => {
        const [agent, bystander] = [await outlay.newAgent(), await outlay.newAgent()];
        await fail(outlay.replica('payment-executor'));
        await Promise.all([payMany(agent, 20), payMany(bystander, 1)]);
        expect(await change(outlay, agent, 'revoke')).toMatchObject({
          recall: {
            confirmed: false,
            count: 20,
            message: expect.stringContaining('The executor did not answer'),
          },
          inFlightCount: 20,
        });
        await restore(outlay.replica('payment-executor'));
        await hasBudget(agent, { reserved: '0.00', spent: '0.00' });
        await hasBudget(bystander, { spent: '1.00' });
        expect(await change(outlay, agent, 'revoke')).toMatchObject({
          recall: { confirmed: true, count: 20 },
          inFlightCount: 0,
        });
        expect(await outlay.transfersTo(agent.receiver)).toEqual([]);
      },
    );

    it('is unconfirmed while the broker hangs, and reaches the executor before anything is sent', async () => {
      const agent = await outlay.newAgent();
      kafka.server.signal('SIGSTOP');
      await payMany(agent, 20);
      const answer = await change(outlay, agent, 'revoke').finally(() => kafka.server.signal('SIGCONT'));
      expect(answer.recall).toMatchObject({
        confirmed: false,
        message: expect.stringContaining('not been published'),
      });
      await hasBudget(agent, { reserved: '0.00', spent: '0.00' });
      expect(await outlay.transfersTo(agent.receiver)).toEqual([]);
    });

    it(
      'survives the promotion of a replica that never had it, once it is confirmed',
      async () => {
        const agents = [await outlay.newAgent(), await outlay.newAgent(), await outlay.newAgent()];
        const [revoked, keyed, frozen] = agents;
        const { id: keyId } = await keyed.api.must('GET', '/v1/me');
        await withApprovalsDelayed(outlay, async () => {
          await Promise.all(agents.map((agent) => payMany(agent, 5)));
          await postgres.stallReplication();
          for (const path of [
            `/v1/mandates/${revoked.mandate.id}/revoke`,
            `/v1/keys/${keyId}/revoke`,
            '/v1/freeze',
          ])
            expect((await outlay.admin.must('POST', path)).recall.confirmed).toBe(true);
        });
        await postgres.promote();
        for (const { part, url } of outlay.replicas) if (part !== 'paypal-simulator') await isReady(url);
        expect((await revoked.pay('1.00')).body.reason).toBe('revoked');
        await until(async () => (await keyed.api.get('/v1/me')).status === 401);
        await executorHasSeen(outlay, (await frozen.api.must('GET', '/v1/payments')).items);
        expect(await outlay.admin.must('GET', '/v1/freeze')).toMatchObject({
          frozen: true,
          waiting: { count: 5 },
        });
        for (const { receiver } of agents) expect(await outlay.transfersTo(receiver)).toEqual([]);
        await expectHonestLedger(outlay);
      },
      SLOW_MS,
    );
  },
);

describeWith(NEEDS)('a stop in one process, whose database has an asynchronous replica', () => {
  let postgres: ReplicatedPostgres, outlay: ServeAll;
  beforeAll(async () => {
    postgres = await ReplicatedPostgres.start();
    outlay = await ServeAll.install({}, postgres.url);
    await outlay.sql(outlay.initialised.sql);
    await outlay.beside(['migrate', '--single-process']);
    // Without a user, each service connects in its own role.
    outlay.settings.OUTLAY_DATABASE_URL = Object.assign(new URL(outlay.scratch.url), {
      username: '',
      password: '',
    }).href;
    outlay.settings.OUTLAY_MIGRATE_ON_START = 'false';
    await outlay.start();
  }, SLOW_MS);
  afterAll(async () => {
    await outlay?.stop();
    await postgres?.stop();
  });

  it(
    'is confirmed only when the replica is known to have it, and then survives its promotion',
    async () => {
      const agent = await outlay.newAgent();
      const payments = await withApprovalsDelayed(outlay, async () => {
        const made = await payMany(agent, 5);
        const recallOf = async () => (await change(outlay, agent, 'pause')).recall;
        expect(await recallOf()).toMatchObject({
          confirmed: false,
          message: expect.stringContaining('pg_read_all_stats'),
        });
        return made;
      });
      await outlay.sql(`GRANT pg_read_all_stats TO ${outlay.scratch.name}_mandate_policy`);
      await postgres.stallReplication();
      const freeze = async () => (await outlay.admin.must('POST', '/v1/freeze')).recall;
      expect(await freeze()).toMatchObject({
        confirmed: false,
        message: expect.stringContaining('has not received it'),
      });
      postgres.resumeReplication();
      expect(await freeze()).toMatchObject({ confirmed: true, count: 5 });
      await postgres.promote();
      await until(async () => (await outlay.admin.get('/v1/freeze')).body.frozen, { timeoutMs: 60_000 });
      await executorHasSeen(outlay, payments);
      expect(await outlay.transfersTo(agent.receiver)).toEqual([]);
    },
    SLOW_MS,
  );
});
