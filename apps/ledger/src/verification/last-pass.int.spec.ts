import { describeWith, eventually, TEST_POSTGRES, until } from '#testing';
import { History, withOtherTime, withTestLedger } from '../ledger.fixture.js';

describeWith({ Postgres: TEST_POSTGRES })('a ledger that starts again', () => {
  const lastPass = async (ledger) => (await ledger.get('/v1/ledger/verify?fresh=false')).body;

  const editThird = (ledger) =>
    ledger.editRecords((record, index) => (index === 2 ? withOtherTime(record) : record));

  async function restartAfterPass(ledger, whileStopped?: () => Promise<unknown>) {
    const history = new History().register();
    await (await ledger.start()).chain(history.events);
    await until(async () => (await ledger.metric('verified_records')) > 0);
    const { verifiedAt } = await ledger.verify();
    await ledger.stop();
    await whileStopped?.();
    await ledger.start();
    await until(async () => (await ledger.metric('verified_records')) > 0);
    return { history, verifiedAt };
  }

  it(
    'goes on from its last pass, and checks what is new',
    withTestLedger(async (ledger) => {
      const { history, verifiedAt } = await restartAfterPass(ledger);
      await ledger.chain(history.pay('A', '1.00').events);
      await eventually(async () =>
        expect(await ledger.metric('verified_records')).toBe(await ledger.metric('records')),
      );
      expect(await lastPass(ledger)).toMatchObject({ intact: true, verifiedAt });
    }),
  );

  it(
    'does not forget a fault because another replica has gone on',
    withTestLedger(async (ledger) => {
      const history = new History().register();
      await (await ledger.start()).chain(history.events);
      await ledger.start();
      const hasCaughtUp = async () =>
        (await ledger.metric('verified_records')) >= (await ledger.metric('records'));
      // The fixture asks the first replica.
      const turn = () => ledger.replicas.reverse();
      await until(hasCaughtUp);
      turn();
      await editThird(ledger);
      expect(await ledger.verify()).toMatchObject({ intact: false });
      turn();
      await ledger.chain(history.pay('A', '1.00').events);
      await until(hasCaughtUp);
      await ledger.stop();
      await ledger.start();
      await until(async () => (await ledger.metric('verified_records')) > 0);
      expect(await lastPass(ledger)).toMatchObject({ intact: false });
    }),
  );

  it(
    'does not believe a last pass that was edited',
    withTestLedger(async (ledger) => {
      await restartAfterPass(ledger, async () => {
        await ledger.superuser.query(
          `UPDATE last_pass SET signed = replace(signed::text, 'wholePassAtMs\\":', 'wholePassAtMs\\":9')::json`,
        );
        await editThird(ledger);
      });
      expect(await lastPass(ledger)).toMatchObject({ intact: false });
    }),
  );
});
