import { migrate, openDatabase } from '#eventing';
import { postgresFrom } from '#service';
import { createScratchDatabase, describeIn, TEST_POSTGRES } from '#testing';
import { paymentExecutor } from '../index.js';
import { lockDue } from './work.repository.js';

const QUEUED = 5_000;
const ROWS_READ = `SELECT sum(pg_stat_get_xact_tuples_returned(oid))::int AS rows FROM pg_class WHERE relname LIKE 'work%'`;

describeIn('postgres')('a plan that was made while nothing was queued', () => {
  it('does not read a backlog again for each payment that it takes', async () => {
    const scratch = await createScratchDatabase(TEST_POSTGRES);
    const connections = postgresFrom({ OUTLAY_DATABASE_URL: scratch.url })('payment_executor');
    const database = await openDatabase(connections, paymentExecutor);
    const wanted = { isPaced: true, limit: 500, except: [], exceptAgents: [] };
    try {
      await migrate(database, paymentExecutor);
      await database.transaction(
        async (tx) => {
          expect(await lockDue(tx, wanted)).toEqual([]);
          await tx.query(
            `INSERT INTO work (payment_id, approval, is_paced) SELECT 'pay-' || nth, '{}', true FROM generate_series(1, ${QUEUED}) AS nth`,
          );
          expect(await lockDue(tx, wanted)).toHaveLength(500);
          const [{ rows }] = await tx.query<{ rows: number }>(ROWS_READ);
          expect(rows).toBeLessThan(10 * QUEUED);
        },
        { reusePlans: true },
      );
    } finally {
      await database.close();
      await scratch.drop();
    }
  });
});
