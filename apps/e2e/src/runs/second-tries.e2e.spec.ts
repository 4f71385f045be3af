import { describeIn, InProcessOutlay, TEST_POSTGRES } from '#testing';
import { suppliedAgent } from '../directory.fixture.js';
import { change, LARGE } from '../stops/stops.fixture.js';
import { DAY_MS, inDays, itemsIn, itemsOf, payrollAgent, runReaches, sendRun } from './runs.fixture.js';

describeIn('postgres')('a run that is sent or tried again', () => {
  let outlay: InProcessOutlay;
  beforeAll(async () => {
    outlay = await InProcessOutlay.start(TEST_POSTGRES);
  });
  afterAll(() => outlay?.stop());

  const act = (api, { id }, verb: string) => api.post(`/v1/runs/${id}/${verb}`, {});
  const repeating = ({ id }, words = '') => ({
    status: 'held',
    concerns: [{ duplicateOf: id, message: expect.stringContaining(words) }],
  });

  it('is a likely duplicate of one that waited a week, while that waits and once it has paid', async () => {
    const paused = await payrollAgent(outlay, 2);
    const slow = await payrollAgent(outlay, 2, { approvalAbove: '15.00', holdFor: 'P10D' });
    const late = (await sendRun(paused, itemsOf(2), { payAt: inDays(0.5) })).body;
    const held = (await sendRun(slow, itemsOf(2))).body;
    await change(outlay, paused, 'pause');
    await outlay.advanceClock(7 * DAY_MS);
    expect((await sendRun(slow, itemsOf(2))).body).toMatchObject(repeating(held));
    await change(outlay, paused, 'resume', { waiting: 'release' });
    await runReaches(outlay, late, { status: 'completed' });
    const copy = (await sendRun(paused, itemsOf(2))).body;
    expect(copy).toMatchObject(repeating(late));
    await act(paused.api, copy, 'stop');
    await outlay.advanceClock(6 * DAY_MS);
    expect((await sendRun(paused, itemsOf(2))).body.verdict).toBe('ALLOW');
  });

  it.each([
    ['a person', () => outlay.admin, 'HOLD'],
    ['its agent', (agent) => agent.api, 'ALLOW'],
  ])('under a new name, after %s stopped it, is judged by who did', async (_who, apiOf, verdict) => {
    const [agent, date] = [await payrollAgent(outlay, 2), { payAt: inDays(2) }];
    const first = (await sendRun(agent, itemsOf(2), date)).body;
    await act(apiOf(agent), first, 'stop');
    const again = (await sendRun(agent, itemsOf(2))).body;
    expect(again).toMatchObject(verdict === 'HOLD' ? repeating(first, 'a person stopped') : { verdict });
  });

  it('can be retried after a retry was stopped while it was held, whatever names are taken', async () => {
    const agent = await payrollAgent(outlay, 2, { approvalAbove: '15.00' }, () => 'refused');
    const run = (await sendRun(agent, itemsOf(2), { name: 'May' })).body;
    await sendRun(agent, itemsOf(1, '1.00'), { name: 'May (retry 1)' });
    await act(outlay.admin, run, 'approve');
    await runReaches(outlay, run, { status: 'completed' });
    await act(outlay.admin, (await act(agent.api, run, 'retry')).body, 'stop');
    expect((await itemsIn(outlay, run)).map(({ retriedAs }) => retriedAs)).toEqual([undefined, undefined]);
    expect((await act(agent.api, run, 'retry')).body).toMatchObject({ status: 'held', count: 2 });
  });

  it('is named by an amendment, and can be retried if that ended its items', async () => {
    const agent = await suppliedAgent(outlay, LARGE);
    const send = async (days) =>
      (await sendRun(agent, [{ payee: agent.payeeId, amount: '40.00' }], { payAt: inDays(days) })).body;
    const [soon, later] = [await send(1), await send(40)];
    expect((await agent.amend({ maxTotal: '50.00' })).warnings).toEqual(
      [later.id, soon.id, '31.60 EUR over'].map((words) => expect.stringContaining(words)),
    );
    await outlay.advanceClock(DAY_MS);
    await runReaches(outlay, soon, { status: 'completed', byStatus: { rejected: { count: 1 } } });
    await act(agent.api, later, 'stop');
    await runReaches(outlay, (await act(agent.api, soon, 'retry')).body, {
      byStatus: { paid: { count: 1 } },
    });
  });
});
