import { EventStore } from '#eventing';
import { describeIn, until } from '#testing';
import { startPolicy } from '../policy.fixture.js';
import { lockRoots } from './root-locks.js';

describeIn('postgres')('work under several mandates', () => {
  let policy;
  beforeAll(async () => {
    policy = await startPolicy();
  });
  afterAll(() => policy?.stop());

  it('is told of a timeout by the statements that were sent behind it too', async () => {
    const failures = policy.database.transaction(async (tx) => {
      const sent = ['SET LOCAL statement_timeout = 1', 'SELECT pg_sleep(1)', 'SELECT'].map((text) =>
        tx.query(text),
      );
      await Promise.allSettled(sent);
      await sent[2];
    });
    await expect(failures).rejects.toMatchObject({ code: '57014' });
  });

  it('holds none of them while it waits for one, and then all', async () => {
    const { database } = policy;
    const eventStore = policy.replica.get(EventStore);
    const [first, last] = [await policy.register({}), await policy.register({})].sort((a, b) =>
      a.id.localeCompare(b.id),
    );
    const lockedOf = async () =>
      2 -
      (
        await database.query('SELECT FROM streams WHERE id = ANY($1) FOR UPDATE SKIP LOCKED', [
          [first.id, last.id],
        ])
      ).length;
    let work;
    await database.transaction(async (gate) => {
      await eventStore.lock(gate, [last.id]);
      work = database.transaction(async (tx) => {
        await lockRoots(tx, eventStore, [first.id, last.id]);
        return { locked: await lockedOf(), ...(await tx.query('SHOW lock_timeout'))[0] };
      });
      await until(async () => {
        const waiting = await database.query(
          `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'
           AND now() - xact_start > interval '400 ms'`,
        );
        return waiting.length > 0;
      });
      expect(await policy.propose(first, '1.00')).toMatchObject({ verdict: 'ALLOW' });
    });
    expect(await work).toEqual({ locked: 2, lock_timeout: '0' });
  });
});
