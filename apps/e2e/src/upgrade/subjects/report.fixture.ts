import { Agent, officeTerms } from '#testing';
import { unique } from '../../directory.fixture.js';
import { get, paidAndMatched, post, type Subject } from '../subject.fixture.js';

export const report: Subject = async ({ outlay }) => {
  const agent = await outlay.newAgent({ approvalAbove: '20.00' });
  await paidAndMatched(outlay, (await agent.pay('10.00')).body);
  await agent.pay('41.00');
  await post(outlay, `/v1/payments/${(await agent.pay('21.00')).body.id}/reject`);
  const { body: approved } = await agent.pay('22.00');
  await post(outlay, `/v1/payments/${approved.id}/approve`);
  await paidAndMatched(outlay, approved);

  async function expectReported() {
    const answer = await get(outlay, '/v1/spend?by=agent,intent&from=2020-01-01');
    const own = (rows) => rows.filter((row) => row.agent === agent.mandate.agent);
    expect([answer.items, answer.refusals, answer.holds].map(own)).toMatchObject([
      [{ intent: 'purchase', count: 2, amount: '32.00', fees: '0.64' }],
      [{ intent: 'purchase', reason: 'per_payment', amount: '41.00' }],
      [{ count: 2, approved: 1, rejected: 1, unanswered: 0 }],
    ]);
  }

  return {
    read: async () => (await get(outlay, `/v1/payments/${approved.id}`)).status,
    finish: expectReported,
    async useNewFeatures() {
      await expectReported();
      const name = unique('pounds');
      await post(outlay, '/v1/rates', { from: 'EUR', to: 'GBP', rate: '0.8' });
      await post(outlay, '/v1/budgets', {
        name,
        currency: 'GBP',
        limits: [{ rolling: 'P30D', maxAmount: '9.00' }],
      });
      const terms = officeTerms(agent.mandate.agent, { budgets: [name], supersedes: agent.mandate.id });
      const amended = new Agent(agent.api, await post(outlay, '/v1/mandates', terms));
      expect((await amended.pay('11.50')).body).toMatchObject({ reason: 'budget', remaining: '11.25' });
    },
  };
};
