import { Metrics } from '#service';
import { describeIn } from '#testing';
import { Directory } from './mandates/directory.js';
import { Standing } from './mandates/standing.js';
import { OutcomeWatch } from './payments/outcome-watch.js';
import { startPolicy } from './policy.fixture.js';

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
    const entry = (await policy.replica.get(Directory).find([task.id])).get(task.id);
    const metering = [];
    const query = (text, parameters) => {
      if (text.includes('FROM payments')) metering.push(...parameters.flat());
      return policy.database.query(text, parameters);
    };
    await Standing.read({ query }, [entry]);
    expect(metering).toContain(mandate.id);
    expect(metering).not.toContain(task.id);

    await policy.propose(task, '2.00');
    expect((await policy.call('GET', `/v1/mandates/${task.id}`)).limitUsage).toMatchObject([
      { usedAmount: '2.00', usedCount: 1 },
      { usedAmount: '2.00', usedCount: 1 },
    ]);
  });

  it('lets one caller take only its share of the places to wait', async () => {
    const mandate = await policy.register({});
    const payment = await policy.propose(mandate, '1.00');
    const wait = (caller) => policy.replica.get(OutcomeWatch).wait(payment.id, 'approved', 60, caller);
    const waits = Array.from({ length: 2_500 }, () => wait('noisy'));
    await expect(wait('noisy')).rejects.toMatchObject({ status: 429 });
    waits.push(wait('quiet'));
    await policy.report(payment, mandate.id, 'paid');
    await Promise.all(waits);
    await wait('noisy');
  });

  it('lists by an instant with any offset', async () => {
    const { id } = await policy.register({});
    const range = 'from=2020-01-01T00:00:00%2B23:59&to=9999-12-31T23:59:59-23:59';
    expect((await policy.call('GET', `/v1/mandates?${range}`)).items[0].id).toBe(id);
  });
});
