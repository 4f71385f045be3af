import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readExportMessages, segmentName } from '#ledger-proofs';
import { describeWith, eventually, TEST_POSTGRES } from '#testing';
import { History, named, verify, withTestLedger, type TestLedger } from '../ledger.fixture.js';

/** Backs up, then chains events in an order that reading the topics again would not give. */
async function growPastBackup(ledger: TestLedger): Promise<{ history: History; records: string[] }> {
  const history = new History().register();
  await (await ledger.start()).chain(history.events.splice(0));
  await ledger.backUp();
  for (const event of history.pay('A', '1.00').events.splice(0)) await ledger.chain([event]);
  return { history, records: await ledger.export() };
}

async function expectHalt(ledger: TestLedger, message: string): Promise<void> {
  await eventually(async () => {
    expect((await ledger.alerts()).map((alert) => alert.message)).toContainEqual(
      expect.stringContaining(message),
    );
    expect([await ledger.metric('halted'), await ledger.metric('intact')]).toEqual([1, 0]);
  }, 15_000);
}

async function expectOldPlaces(ledger: TestLedger, records: string[]): Promise<void> {
  await eventually(async () => expect(await ledger.verify()).toMatchObject({ faults: [] }), 20_000);
  const now = await ledger.export();
  expect(now.slice(0, records.length - 1)).toEqual(records.slice(0, -1));
  expect((await verify(now)).faults).toEqual([]);
}

describeWith({ Postgres: TEST_POSTGRES })('a ledger that has lost records', () => {
  it(
    'halts behind its anchor, keeps what arrives, and after a recovery has every record in its old place',
    withTestLedger(async (ledger) => {
      const { history, records } = await growPastBackup(ledger);
      await ledger.stop();
      await ledger.restore();
      await ledger.publish(history.pay('B', '1.00').events);
      await ledger.start();
      await expectHalt(ledger, 'behind its anchor');
      expect(named(await ledger.verify())).toEqual(['truncated 3-6']);
      expect((await ledger.checkpoint()).size).toBe(3);
      expect(await ledger.metric('waiting_events')).toBeGreaterThanOrEqual(3);
      await ledger.stop();
      await ledger.recover();
      await (await ledger.start()).chain(history.events);
      await expectOldPlaces(ledger, records);
    }),
  );

  it(
    'notices, while running, that its last two records were deleted, and gets them back',
    withTestLedger(async (ledger) => {
      const { records } = await growPastBackup(ledger);
      await ledger.superuser.query(
        'DELETE FROM record_batches WHERE first > 4; DELETE FROM checkpoints WHERE size > 5',
      );
      await expectHalt(ledger, 'is behind');
      expect(named(await ledger.verify())).toEqual(['truncated 5-6']);
      await ledger.recover();
      await expectOldPlaces(ledger, records);
    }),
  );

  it(
    'without an anchor, says what it cannot know, and takes the old order from an export',
    withTestLedger(async (ledger) => {
      ledger.environment.OUTLAY_LEDGER_ANCHOR = undefined;
      const { history, records } = await growPastBackup(ledger);
      await ledger.stop();
      // Older offsets would show the loss.
      await ledger.restore({ except: 'topic_offsets' });
      const report = await (await ledger.start()).verify();
      expect([report.intact, report.unchecked.at(-1)]).toEqual([true, expect.stringContaining('no anchor')]);
      await ledger.stop();
      await ledger.recover(readExportMessages(records));
      await (await ledger.start()).chain(history.pay('B', '1.00').events);
      await expectOldPlaces(ledger, records);
    }),
  );

  it(
    'without an anchor, is incomplete when its consumer group has read more than it remembers',
    withTestLedger(async (ledger) => {
      ledger.environment.OUTLAY_LEDGER_ANCHOR = undefined;
      await growPastBackup(ledger);
      await ledger.stop();
      await ledger.restore();
      await ledger.start();
      await eventually(async () => {
        const { intact, faults } = await ledger.verify();
        expect([intact, faults[0]?.message]).toEqual([
          false,
          expect.stringContaining('The ledger is incomplete'),
        ]);
      });
    }),
  );

  it(
    'halts when its stored tree is at odds with the anchor, or the anchor has vanished',
    withTestLedger(async (ledger) => {
      await growPastBackup(ledger);
      await ledger.stop();
      rmSync(ledger.environment.OUTLAY_LEDGER_ANCHOR!, { recursive: true });
      await expectHalt(await ledger.start(), 'The anchor lacks');
      await ledger.recover();
      await eventually(async () => expect((await ledger.verify()).faults).toEqual([]), 20_000);
      await ledger.stop();
      await ledger.superuser.query(
        `UPDATE record_batches SET hashes = overlay(hashes placing sha256('x') from length(hashes) - 31)`,
      );
      await expectHalt(await ledger.start(), 'at odds with its anchor');
    }),
  );

  it(
    'goes on signing while the anchor is down, and fills it afterwards',
    withTestLedger(async (ledger) => {
      const { size } = await (await ledger.start()).checkpoint();
      const obstacle = join(ledger.environment.OUTLAY_LEDGER_ANCHOR!, segmentName(size), '..');
      rmSync(obstacle, { recursive: true });
      writeFileSync(obstacle, '');
      await ledger.publish(new History().register().events);
      await eventually(async () => expect(await ledger.metric('checkpoint_age_seconds')).toBeGreaterThan(2));
      expect([(await ledger.checkpoint()).size, await ledger.metric('records')]).toEqual([3, 3]);
      rmSync(obstacle);
      await eventually(async () => expect(await ledger.metric('checkpoint_age_seconds')).toBeLessThan(2));
      expect(existsSync(join(ledger.environment.OUTLAY_LEDGER_ANCHOR!, segmentName(size)))).toBe(true);
    }),
  );
});
