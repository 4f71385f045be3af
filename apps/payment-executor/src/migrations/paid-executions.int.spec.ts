import { migrate, openDatabase } from '#eventing';
import { postgresFrom } from '#service';
import { createScratchDatabase, describeIn, TEST_POSTGRES } from '#testing';
import { otherOwnerOf, readState } from '../executions/executions.repository.js';
import { ExecutorTables1798000001000 } from './1798000001000-executor-tables.js';
import { PaidExecutions1801000008200 } from './1801000008200-paid-executions.js';

const PAID = 25_000;
const BY_HAND = {
  attempts: 1,
  openAttempts: [],
  outcome: { status: 'paid', paypalIds: { refundId: 'R' }, resolution: { reason: 'Seen.' } },
};
const STORE_PAID = `
  INSERT INTO executions SELECT 'pay-' || nth, 'paid', false, json_build_object('attempts', 1, 'outcome',
    json_build_object('status', 'paid', 'paypalIds', json_build_object('payoutBatchId', 'B', 'transactionId', 'T' || nth)))
  FROM generate_series(1, ${PAID}) AS nth`;

describeIn('postgres')('executions that an earlier release stored', () => {
  it('keep their ids and their guard through a migration that is interrupted', async () => {
    const scratch = await createScratchDatabase(TEST_POSTGRES);
    const migrated = async (migrations, onProgress?) => {
      const connections = postgresFrom({ OUTLAY_DATABASE_URL: scratch.url })('payment_executor');
      const database = await openDatabase(connections, { migrations });
      await migrate(database, { migrations }, { onProgress }).catch(async (error) => {
        await database.close();
        throw error;
      });
      return database;
    };
    const all = [ExecutorTables1798000001000, PaidExecutions1801000008200];
    let database = await migrated(all.slice(0, 1));
    try {
      await database.query(STORE_PAID);
      await database.query(`INSERT INTO executions VALUES ('pay-hand', 'paid', false, $1)`, [BY_HAND]);
      await database.close();
      const interrupt = ({ done, total }) => {
        if (done === total) throw new Error('Interrupted');
      };
      await expect(migrated(all, interrupt)).rejects.toThrow('Interrupted');
      const shown = [];
      database = await migrated(all, (progress) => shown.push(progress));

      expect(shown).toEqual([{ what: 'executions', done: PAID + 1, total: PAID + 1 }]);
      expect(await database.query('SELECT count(paid_ids)::int FROM executions')).toEqual([{ count: PAID }]);
      expect((await readState(database, 'pay-7')).outcome).toEqual({
        status: 'paid',
        paypalIds: { payoutBatchId: 'B', transactionId: 'T7' },
      });
      expect(await readState(database, 'pay-hand')).toEqual(BY_HAND);
      expect(await otherOwnerOf(database, 'T7', 'pay-8')).toBe('pay-7');
      expect(await otherOwnerOf(database, 'B', 'pay-8')).toBeUndefined();
      await expect(database.query(`UPDATE executions SET status = 'failed'`)).rejects.toThrow('is paid');
    } finally {
      await database.close();
      await scratch.drop();
    }
  });
});
