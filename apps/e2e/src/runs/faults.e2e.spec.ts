import { SERVICES } from '#contracts';
import {
  Api,
  describeWith,
  PayPalTap,
  postgresProgram,
  ReplicatedPostgres,
  SeparateOutlay,
  TEST_KAFKA,
  until,
} from '#testing';
import { CallHolder } from '../executor-gates.fixture.js';
import { expectHonestLedger, hasBudget } from '../stops/stops.fixture.js';
import { itemsIn, runReaches, timesPaid } from './runs.fixture.js';
import { answered, installRunGates, ParkedRuns } from './steps.fixture.js';

const SLOW_MS = 240_000;

describeWith({ Kafka: TEST_KAFKA, pg_basebackup: postgresProgram('pg_basebackup') })(
  'runs that are each in the middle of another step',
  () => {
    let postgres: ReplicatedPostgres, outlay: SeparateOutlay, tap: PayPalTap, calls, approvers;
    beforeAll(async () => {
      [postgres, tap] = [await ReplicatedPostgres.start(), await PayPalTap.start()];
      outlay = await SeparateOutlay.start({
        processes: SERVICES,
        postgresUrl: postgres.url,
        settingsOf: { 'payment-executor': { OUTLAY_PAYPAL_URL: tap.url } },
      });
      tap.target = outlay.access.simulatorUrl;
      calls = new CallHolder(tap);
      approvers = [await outlay.keyFor('approver'), await outlay.keyFor('approver')];
      await installRunGates(outlay);
    }, SLOW_MS);
    afterAll(async () => {
      await outlay?.stop();
      await Promise.all([postgres?.stop(), tap?.close()]);
    });

    const timesOf = async ({ agent }) => [...new Set(await timesPaid(outlay, agent))];

    async function expectEachPaidOnceOrNotAtAll({ stopping, retrying, ...rest }: ParkedRuns['runs']) {
      await answered(() => stopping.act('stop'));
      const retry = (await answered(retrying.retry)).body;
      expect(retry).toMatchObject({ status: 'held', count: 3 });
      expect((await itemsIn(outlay, retrying.run)).map(({ retriedAs }) => retriedAs)).toEqual(
        (await itemsIn(outlay, retry)).map(({ id }) => id),
      );
      for (const short of [rest.reserving, rest.deciding, rest.waiting]) {
        await short.approvedBy(1);
        expect(await short.read()).toMatchObject({ status: 'held', approvals: { given: 1 } });
        expect(await timesOf(short)).toEqual([0]);
      }
      await Promise.all(
        Object.values(rest).map(async (payroll) => {
          const count = payroll.agent.mandate.payees.length;
          await payroll.approvedBy(2);
          const end = { status: 'completed', approvals: { given: 2 }, byStatus: { paid: { count } } };
          await runReaches(outlay, payroll.run, end);
          await hasBudget(payroll.agent, { reserved: '0.00', spent: `${count}.00` });
          expect(await timesOf(payroll)).toEqual([1]);
        }),
      );
      await hasBudget(stopping.agent, { reserved: '0.00', spent: '0.00' });
      expect(await timesOf(stopping)).toEqual([0]);
    }

    it.each(SERVICES)(
      'pay each item once, and none short of its approvals, though %s is killed',
      async (service) => {
        const parked = new ParkedRuns(outlay, approvers);
        await parked.prepare();
        await parked.park(calls);
        await outlay.replica(service).kill();
        await parked.letGo();
        await outlay.replica(service).start();
        await expectEachPaidOnceOrNotAtAll(parked.runs);
      },
      SLOW_MS,
    );

    it(
      'do so too when a replica that has none of their steps is promoted',
      async () => {
        const parked = new ParkedRuns(outlay, approvers);
        await parked.prepare();
        await postgres.stallReplication();
        await parked.park(calls);
        await postgres.promote();
        await parked.letGo();
        for (const service of SERVICES)
          await until(async () => (await new Api(outlay.replica(service).url).get('/readyz')).status === 200);
        await expectEachPaidOnceOrNotAtAll(parked.runs);
      },
      SLOW_MS,
    );

    it('leave a ledger that verifies', () => expectHonestLedger(outlay));
  },
);
