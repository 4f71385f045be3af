import { randomUUID } from 'node:crypto';
import { Metrics, StorageQuotaWorker } from '#service';
import { describeIn } from '#testing';
import { DecisionsService } from './decisions/decisions.service.js';
import { FeedService } from './feed/feed.service.js';
import { HoldsService } from './holds/holds.service.js';
import { MandateRepository } from './mandates/mandate.repository.js';
import { OutcomeWaitWorker } from './payments/outcome-wait.worker.js';
import { startPolicy } from './policy.fixture.js';
import { StoredState } from './state/stored-state.js';

describeIn('postgres')('mandate-policy', () => {
  let policy;
  beforeAll(async () => {
    policy = await startPolicy();
  });
  afterAll(() => policy?.stop());

  it('counts an approved hold among the approvals that the executor has not answered', async () => {
    const age = async () =>
      Number(
        /^outlay_approval_age_seconds\S* (.+)$/m.exec(
          await policy.replica.get(Metrics).registry.metrics(),
        )[1],
      );
    const mandate = await policy.register({ approvalAbove: '5.00' });
    const held = await policy.propose(mandate, '10.00');
    expect(await age()).toBe(0);
    await policy.call('POST', `/v1/payments/${held.id}/approve`);
    expect(await age()).toBeGreaterThan(0);
    await policy.report(held, mandate.id, 'paid');
    expect(await age()).toBe(0);
  });

  it("reads none of its root's payments for a new task's limits", async () => {
    const limits = [
      { period: 'month', maxCount: 5 },
      { rolling: 'P7D', maxCount: 5 },
    ];
    const mandate = await policy.register({ limits });
    await policy.propose(mandate, '1.00');
    const task = await policy.call('POST', `/v1/mandates/${mandate.id}/tasks`, { task: 'run' });
    const record = (await policy.replica.get(MandateRepository).find([task.id])).get(task.id);
    await policy.database.query('DELETE FROM meters');
    const metering = [];
    const query = (text, parameters) => {
      if (text.includes('FROM payments')) metering.push(...parameters.flat());
      return policy.database.query(text, parameters);
    };
    await new StoredState().readMandates({ query }, [record]);
    expect(metering).toContain(mandate.id);
    expect(metering).not.toContain(task.id);

    await policy.propose(task, '2.00');
    expect((await policy.call('GET', `/v1/mandates/${task.id}`)).limitUsage).toMatchObject([
      { usedAmount: '2.25', usedCount: 1 },
      { usedAmount: '2.25', usedCount: 1 },
    ]);
  });

  it('lets one caller take only its share of the places to wait', async () => {
    const mandate = await policy.register({});
    const payment = await policy.propose(mandate, '1.00');
    const wait = (caller) => policy.replica.get(OutcomeWaitWorker).wait(payment.id, 'approved', 60, caller);
    const waits = Array.from({ length: 2_500 }, () => wait('noisy'));
    await expect(wait('noisy')).rejects.toMatchObject({ status: 429 });
    waits.push(wait('quiet'));
    await policy.report(payment, mandate.id, 'paid');
    await Promise.all(waits);
    await wait('noisy');
  });

  /** In one batch, on the first replica. */
  function proposeMany(count, caller, mandateId, amount) {
    const facts = { currency: 'EUR', payee: 'bookshop', audience: 'office', intent: 'purchase' };
    const proposal = { ...facts, mandateId, amount };
    return policy.replica
      .get(DecisionsService)
      .decide(Array.from({ length: count }, () => ({ caller, proposal, idempotencyKey: randomUUID() })));
  }

  it('slows an agent that stores records for nothing by withdrawing its holds', async () => {
    const caller = { id: 'key-fickle', name: 'fickle', role: 'agent' };
    const { id } = await policy.register({ agent: 'fickle', approvalAbove: '5.00' });
    policy.replica.get(StorageQuotaWorker).charge('fickle', 2 * 256 * 2 ** 20 - 7_000);
    for (const { payment } of await proposeMany(2, caller, id, '6.00')) {
      expect(payment.verdict).toBe('HOLD');
      await policy.replica.get(HoldsService).reject(payment.id, 'x'.repeat(2_000), caller);
    }
    expect(await proposeMany(2, caller, id, '6.00')).toMatchObject([
      { payment: { verdict: 'HOLD' } },
      { problem: { status: 429 } },
    ]);
    expect(await proposeMany(2, caller, id, '1.00')).toMatchObject(
      Array(2).fill({ payment: { verdict: 'ALLOW' } }),
    );
  });

  it('passes over the changes that a key may not see in few queries, and few at once', async () => {
    const agent = { id: 'key-chatty', name: 'chatty', role: 'agent' };
    const task = { ...agent, id: 'key-task', taskId: 'task-quiet' };
    await proposeMany(60, agent, 'mnd-unknown', '1.00');
    const own = await proposeMany(2, task, 'mnd-unknown', '1.00');
    const { database } = policy;
    const { query } = database;
    const pages = { read: 0, atOnce: 0, mostAtOnce: 0 };
    database.query = (text, ...rest) => {
      if (!text.includes('approved|held')) return query.call(database, text, ...rest);
      pages.read++;
      pages.mostAtOnce = Math.max(pages.mostAtOnce, ++pages.atOnce);
      return query.call(database, text, ...rest).finally(() => pages.atOnce--);
    };
    const read = (cursor) => policy.replica.get(FeedService).read({ limit: '1', wait: '30', cursor }, task);
    try {
      const first = await read();
      expect(pages.read).toBeLessThan(10);
      const second = await read(first.next);
      expect([...first.items, ...second.items].map(({ paymentId }) => paymentId)).toEqual(
        own.map(({ payment }) => payment.id),
      );
      await Promise.all(Array.from({ length: 12 }, () => read(first.next)));
      expect(pages.mostAtOnce).toBeLessThanOrEqual(3);
    } finally {
      database.query = query;
    }
  });

  it('lists by an instant with any offset', async () => {
    const { id } = await policy.register({});
    const range = 'from=2020-01-01T00:00:00%2B23:59&to=9999-12-31T23:59:59-23:59';
    expect((await policy.call('GET', `/v1/mandates?${range}`)).items[0].id).toBe(id);
  });
});
