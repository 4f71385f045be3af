import {
  Agent,
  describeWith,
  eventually,
  postgresProgram,
  queryOnce,
  ReplicatedPostgres,
  ServeAll,
  until,
} from '#testing';
import { Purchase, reservedWith } from '../paypal.fixture.js';

const SKEWED_CLOCK = new URL('../../../../libs/testing/dist/outlay/skewed-clock.js', import.meta.url).href;

describeWith({ pg_basebackup: postgresProgram('pg_basebackup') })(
  'one process whose database lacks what it has sent',
  () => {
    let postgres, outlay;

    beforeAll(async () => {
      postgres = await ReplicatedPostgres.start();
      outlay = await ServeAll.install({}, postgres.url);
      await outlay.start();
    });
    afterAll(async () => {
      await outlay?.stop();
      await postgres?.stop();
    });

    const transfers = async () => (await outlay.simulator.must('GET', '/_sim/transfers')).length;
    const listLag = (eventListLagSeconds) =>
      outlay.simulator.must('POST', '/_sim/settings', { eventListLagSeconds });
    const expectFrozen = (admin = outlay.admin) =>
      eventually(async () =>
        expect(await admin.must('GET', '/v1/freeze')).toMatchObject({
          frozen: true,
          reason: expect.stringContaining('no record of sending it'),
        }),
      );

    async function liftAndPay() {
      await outlay.admin.must('POST', '/v1/unfreeze', {});
      await (await Purchase.make(outlay, 'payout')).reaches('paid');
    }

    it.each([
      ['payout', 'payout', 'its batch number', 600],
      ['refund', 'refund', "the refund's key", 600],
    ])(
      'after a snapshot that forgot a %s, halts before a %s, by %s',
      async (lostRail, nextRail, _by, lagSeconds) => {
        await listLag(lagSeconds);
        const lost = await Purchase.prepare(outlay, lostRail);
        await outlay.forgetting(async () => (await lost.propose()).reaches('paid'));
        const before = await transfers();
        const next = await (
          nextRail === lostRail ? lost : await Purchase.prepare(outlay, nextRail)
        ).propose();
        await expectFrozen();
        await next.reaches('unknown');
        expect(await transfers()).toBe(before);

        await liftAndPay();
        expect(await transfers()).toBe(before + 1);
      },
      120_000,
    );

    it("frees no overdue refund that PayPal's events show as paid after a snapshot", async () => {
      await listLag(0);
      await outlay.simulator.must('POST', '/_sim/faults', { fault: 'rate_limit', times: 1_000 });
      const lost = await Purchase.make(outlay, 'refund');
      await until(
        async () =>
          (
            await outlay.sql(
              `SELECT FROM payment_executor.executions WHERE payment_id = $1 AND progress -> 'lastRefusal' IS NOT NULL AND progress ->> 'openAttempts' = '[]'`,
              [lost.id],
            )
          ).length > 0,
      );
      await outlay.forgetting(async () => {
        await outlay.simulator.must('DELETE', '/_sim/faults');
        await lost.reaches('paid');
        const snapshot = `${outlay.scratch.url}_old`;
        await queryOnce(
          snapshot,
          `UPDATE payment_executor.work SET approval = jsonb_set(approval::jsonb, '{terms,deadline}', to_jsonb(now()))::json`,
        );
      });
      await expectFrozen();
      await lost.reaches('unknown');
      expect(await lost.books()).toEqual(reservedWith(1, 'refund'));
      await liftAndPay();
    }, 120_000);

    it('pays nothing twice after a failover under a clock that is 25 seconds fast', async () => {
      await listLag(600);
      outlay.settings.NODE_OPTIONS = `--import ${SKEWED_CLOCK}?25000`;
      await outlay.crashAndRestart();
      const agent = await outlay.newAgent({ maxPerPayment: '10.00', maxTotal: '21.00' });
      await outlay.sql(`UPDATE payment_executor.payout_state SET paced_until = now() + interval '1 hour'`);
      const ids = [(await agent.pay('10.00')).body.id, (await agent.pay('10.00')).body.id];
      const payAll = async () => {
        await eventually(async () => {
          await outlay.sql('UPDATE payment_executor.payout_state SET paced_until = now()');
          for (const id of ids)
            expect(await agent.api.must('GET', `/v1/payments/${id}`)).toMatchObject({ status: 'paid' });
        });
        expect(await outlay.transfersTo(agent.receiver)).toHaveLength(2);
      };
      await until(
        async () =>
          (await outlay.sql('SELECT FROM payment_executor.work WHERE payment_id = ANY($1)', [ids])).length ===
          2,
      );
      await postgres.stallReplication();
      await payAll();
      await postgres.promote();
      await payAll();
      outlay.settings.NODE_OPTIONS = undefined;
    }, 120_000);

    it('halts the second of two copies to spend, where the old primary still takes writes', async () => {
      const agent = await outlay.newAgent({ maxPerPayment: '10.00', maxTotal: '11.00' });
      await postgres.addReplica();
      const url = await outlay.startCopy(await postgres.split());
      expect((await agent.pay('10.00', {}, { wait: 60 })).body.status).toBe('paid');
      const retrying = new Agent(agent.api.at(url), agent.mandate);
      await eventually(async () =>
        expect((await retrying.pay('10.00', {}, { key: 'again' })).status).toBe(201),
      );
      await expectFrozen(outlay.admin.at(url));
      expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);
    }, 120_000);
  },
);
