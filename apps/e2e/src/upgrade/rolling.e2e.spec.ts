import { SERVICES } from '#contracts';
import {
  Agent,
  describeWith,
  eventually,
  needsRelease1,
  release1,
  SeparateOutlay,
  TEST_KAFKA,
  TEST_POSTGRES,
  TODAY,
  until,
} from '#testing';
import { History, SLOW_MS } from './history.fixture.js';
import { get, Inbox, paidAndMatched } from './subject.fixture.js';

const BEHIND_GATEWAY = SERVICES.filter((service) => service !== 'gateway');

// The steps follow one another as `helm upgrade` and `helm rollback` do. The first gateway stays at release 1.
describeWith({ ...needsRelease1(), Postgres: TEST_POSTGRES, Kafka: TEST_KAFKA })(
  'a rolling upgrade, with two replicas of each service',
  () => {
    let release, inbox, outlay, history;

    beforeAll(async () => {
      [release, inbox] = [await release1(), await Inbox.open()];
      const replicas = Object.fromEntries(SERVICES.map((service) => [service, 2]));
      outlay = await SeparateOutlay.start({ release, replicas, settings: inbox.settings });
    }, 2 * SLOW_MS);
    afterAll(async () => {
      await outlay?.stop();
      inbox?.close();
    });

    const roll = (services, index, to) =>
      Promise.all(services.map((service) => outlay.replica(service, index).restartAs(to)));
    const decisionsBy = async (replica) =>
      [...(await replica.metrics()).matchAll(/^outlay_decisions_total\S* (\d+)$/gm)].reduce(
        (sum, [, count]) => sum + Number(count),
        0,
      );

    /** Both gateways propose three times what the cap allows, and every replica of `mandate-policy` decides some of it. */
    async function expectOneCapHolds() {
      const agent = await outlay.newAgent({ maxTotal: '50.00', maxPerPayment: '5.00' });
      const agents = outlay
        .replicasOf('gateway')
        .map(({ url }) => new Agent(agent.api.at(url), agent.mandate));
      for (const each of agents) await until(() => each.budget());
      const decided = () => Promise.all(outlay.replicasOf('mandate-policy').map(decisionsBy));
      const before = await decided();

      const caller = async (each) => [await each.pay('5.00'), await each.pay('5.00'), await each.pay('5.00')];
      const answers = (
        await Promise.all(agents.flatMap((each) => Array.from({ length: 5 }, () => caller(each))))
      ).flat();
      const allowed = answers.filter(({ status }) => status === 201).map(({ body }) => body);
      expect(allowed).toHaveLength(10);
      expect(answers.filter(({ body }) => body.reason === 'total')).toHaveLength(20);
      (await decided()).forEach((count, index) => expect(count).toBeGreaterThan(before[index]));

      for (const payment of allowed) await paidAndMatched(outlay, payment);
      expect(await outlay.transfersTo(agent.receiver)).toHaveLength(10);
      for (const each of agents) {
        expect(await each.budget()).toMatchObject({ spent: '50.00', reserved: '0.00' });
        await expectEveryReplicaAnswers(outlay.admin.at(each.api.url), allowed[0]);
      }
      await expectNothingSetAside();
    }

    /** Replicas take turns, so each route is asked twice. */
    async function expectEveryReplicaAnswers(admin, { id }) {
      const twice = async (...call) => [await admin.send(...call), await admin.send(...call)];
      const both = (answer) => [answer, answer];
      expect(await twice('GET', `/v1/trace/${id}`)).toMatchObject(
        both({ status: 200, body: { paymentId: id } }),
      );
      expect(await twice('GET', '/v1/reconciliation/findings')).toMatchObject(both({ status: 200 }));
      expect(
        await twice('POST', `/v1/payments/${id}/resolve`, { outcome: 'failed', reason: 'Too late' }),
      ).toMatchObject(both({ status: 409 }));
    }

    async function expectNothingSetAside() {
      for (const service of SERVICES)
        expect(await outlay.replica(service).metrics()).toMatch(/^outlay_set_aside_messages\S* 0$/m);
      await eventually(async () =>
        expect(await get(outlay, '/v1/ledger/verify')).toMatchObject({ intact: true }),
      );
    }

    it(
      'leaves release 1 working when the schema is migrated under it',
      async () => {
        await expectOneCapHolds();
        await outlay.migrate();
        await expectOneCapHolds();
      },
      SLOW_MS,
    );

    it(
      "works with today's gateway before release 1's services",
      async () => {
        await roll(['gateway'], 1, TODAY);
        await expectOneCapHolds();
      },
      SLOW_MS,
    );

    it(
      'works with one replica of each release in every service',
      async () => {
        await roll(BEHIND_GATEWAY, 1, TODAY);
        await expectOneCapHolds();
      },
      SLOW_MS,
    );

    it(
      "works with release 1's gateway before today's services",
      async () => {
        // As the changelog advises, for a clean way back.
        for (const { settings } of outlay.replicasOf('payment-executor'))
          settings.OUTLAY_PAYOUT_BATCH_ITEMS = '1';
        await Promise.all([roll(['payment-executor'], 1, TODAY), roll(BEHIND_GATEWAY, 0, TODAY)]);
        await expectOneCapHolds();
        history = await History.fill({ outlay, release: TODAY, inbox });
        await history.keepEvidence();
      },
      SLOW_MS,
    );

    it(
      'rolls back to release 1, which reads and finishes what was stored meanwhile',
      async () => {
        await history.leaveUnanswered();
        await Promise.all([roll(BEHIND_GATEWAY, 0, release), roll(SERVICES, 1, release)]);
        await outlay.simulator.must('DELETE', '/_sim/faults');
        expect(Object.values(await outlay.migrate(release)).flat()).toEqual([]);
        await history.expectSeenByOlder();
        await history.finish();
        await expectOneCapHolds();
        await history.expectEvidenceHolds();
      },
      SLOW_MS,
    );
  },
);
