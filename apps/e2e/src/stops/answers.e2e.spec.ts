import { describeIn, InProcessOutlay, TEST_POSTGRES, until } from '#testing';
import { suppliedAgent, supplier } from '../directory.fixture.js';
import { withApprovalsDelayed } from '../executor-gates.fixture.js';
import { change, payMany, reaches } from './stops.fixture.js';

describeIn('postgres')('what is said of a stop', () => {
  let outlay;
  beforeAll(async () => {
    outlay = await InProcessOutlay.start(TEST_POSTGRES);
  });
  afterAll(() => outlay?.stop());

  const post = (path, body = {}) => outlay.admin.must('POST', path, body);

  it("shows an agent no other agent's payment in its trace or bundle", async () => {
    const agents = [await outlay.newAgent(), await outlay.newAgent()];
    const [[own], [other]] = await withApprovalsDelayed(outlay, async () => {
      const payments = await Promise.all(agents.map((agent) => payMany(agent, 1)));
      await post('/v1/freeze');
      await post('/v1/unfreeze', { waiting: 'drop' });
      return payments;
    });
    await reaches(outlay, own, 'failed');
    const path = `/v1/trace/${own.id}`;
    await until(async () => JSON.stringify(await outlay.admin.must('GET', path)).includes(other.id));
    const trace = JSON.stringify(await agents[0].api.must('GET', path));
    const bundle = await until(() => agents[0].api.must('GET', `${path}/bundle`));
    expect([trace.includes('sending.stopped'), (trace + bundle).includes(other.id)]).toEqual([true, false]);
  });

  it('counts for a second suspension only what that one stopped', async () => {
    const agent = await suppliedAgent(outlay);
    const { payeeId, name, approver } = agent;
    const suspendOver = async (amount) => {
      const [[payment], { recall }] = await withApprovalsDelayed(outlay, async () => [
        await payMany(agent, 1, amount),
        await post(`/v1/payees/${payeeId}/suspend`),
      ]);
      await reaches(outlay, payment, 'failed');
      return recall.totals[0].amount;
    };
    expect(await suspendOver('2.00')).toBe('2.00');
    await post('/v1/payees', supplier(payeeId, [name], { account: `new-${payeeId}@example.com` }));
    await approver.must('POST', `/v1/payees/${payeeId}/approve`, {});
    expect(await suspendOver('1.00')).toBe('1.00');
    expect((await post(`/v1/payees/${payeeId}/suspend`)).recall.count).toBe(1);
  });

  it('does not call a payment dropped whose call PayPal has not answered', async () => {
    const agent = await outlay.newAgent();
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'timeout_after_commit' });
    const [payment] = await payMany(agent, 1);
    await until(async () => (await outlay.transfersTo(agent.receiver)).length === 1);
    await until(async () => (await change(outlay, agent, 'pause')).recall.confirmed);
    await reaches(outlay, payment, 'unknown');
    const { lifted } = await change(outlay, agent, 'resume', { waiting: 'drop' });
    expect(lifted).toMatchObject({ count: 0, unknownCount: 1 });
  });
});
