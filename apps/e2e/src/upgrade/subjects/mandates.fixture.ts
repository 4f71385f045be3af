import { Agent, officeTerms } from '#testing';
import { billOf, citing } from '../../documents/documents.fixture.js';
import { runReaches, sendRun } from '../../runs/runs.fixture.js';
import { get, getAll, paidAndMatched, post, type Subject } from '../subject.fixture.js';

const mandatesOf = (outlay, ...agents) =>
  getAll(
    outlay,
    agents.map(({ mandate }) => `/v1/mandates/${mandate.id}`),
  );
const reasonFor = async (agent, ...proposal) => (await agent.pay(...proposal)).body.reason;
const spend = async (outlay, agent, ...proposal) =>
  paidAndMatched(outlay, (await agent.pay(...proposal)).body);

/** Where it is about noon, so that no day ends while a suite runs. */
function zoneAtNoon() {
  const hoursBehindUtc = new Date().getUTCHours() - 12;
  return `Etc/GMT${hoursBehindUtc < 0 ? '' : '+'}${hoursBehindUtc}`;
}

export const limits: Subject = async ({ outlay }) => {
  const agent = await outlay.newAgent({
    timeZone: zoneAtNoon(),
    limits: [
      { period: 'day', maxAmount: '50.00' },
      { rolling: 'P7D', maxCount: 2 },
    ],
  });
  await spend(outlay, agent, '30.00');
  return {
    read: () => mandatesOf(outlay, agent),
    async finish() {
      expect(await reasonFor(agent, '19.02')).toBe('period');
      await spend(outlay, agent, '10.00');
      expect(await reasonFor(agent, '1.00')).toBe('count');
    },
  };
};

export const tasks: Subject = async ({ outlay }) => {
  const root = await outlay.newAgent();
  const task = await root.openTask({ task: 'fair', maxTotal: '40.00' });
  const inner = await task.openTask({ task: 'stand', maxPerPayment: '25.00' });
  await spend(outlay, inner, '25.00');
  return {
    read: async () => [
      await mandatesOf(outlay, root, task, inner),
      await inner.api.must('GET', '/v1/payments'),
    ],
    async finish() {
      expect(await reasonFor(inner, '14.22')).toBe('total');
      await spend(outlay, inner, '14.21');
      expect(await root.budget()).toMatchObject({ spent: '39.21', fees: '0.78', remaining: '60.01' });
    },
  };
};

export const amendments: Subject = async ({ outlay }) => {
  const first = await outlay.newAgent();
  await spend(outlay, first, '40.00', { invoice: 'A-1' });
  const terms = officeTerms(first.mandate.agent, { maxTotal: '60.00', supersedes: first.mandate.id });
  const second = new Agent(first.api, await post(outlay, '/v1/mandates', terms));
  return {
    read: () => mandatesOf(outlay, first, second),
    async finish() {
      expect(await reasonFor(first, '1.00')).toBe('superseded');
      expect(await reasonFor(second, '1.00', { invoice: 'A-1' })).toBe('duplicate');
      expect(await reasonFor(second, '18.83')).toBe('total');
      // The same terms must have the same id, or sending them again would refill the budget.
      expect(await post(outlay, '/v1/mandates', officeTerms(first.mandate.agent))).toMatchObject({
        id: first.mandate.id,
        status: 'superseded',
      });
    },
    async useNewFeatures() {
      const bill = await citing(second, billOf({ number: 'A-1', total: '1.00' }));
      expect(await reasonFor(second, '1.00', bill)).toBe('duplicate');
    },
  };
};

/** Later filters and limits read columns that a migration had to fill. */
export const searchable: Subject = async ({ outlay }) => {
  const agent = await outlay.newAgent();
  await spend(outlay, agent, '10.00', { invoice: 'FIRST' });
  await spend(outlay, agent, '10.00', { invoice: 'SECOND' });
  return {
    read: () => mandatesOf(outlay, agent),
    async useNewFeatures() {
      const { agent: name, id: supersedes } = agent.mandate;
      const terms = officeTerms(name, { name, supersedes, limits: [{ per: 'payee', maxAmount: '25.00' }] });
      await post(outlay, '/v1/mandates', terms);
      expect((await agent.pay('5.01', { mandateId: name })).body).toMatchObject({
        reason: 'period',
        remaining: '4.60',
      });
      const { items } = await agent.api.must('GET', '/v1/payments?payee=bookshop&minAmount=10');
      expect(items.map(({ invoice }) => invoice)).toEqual(['SECOND', 'FIRST']);
      const bills = ['T-3', 'T-4'].map((invoice) => ({ payee: 'bookshop', amount: '2.00', invoice }));
      const payAt = new Date(Date.now() + 1_000).toISOString();
      const run = (await sendRun(agent, bills, { mandateId: name, payAt })).body;
      await runReaches(outlay, run, {
        status: 'completed',
        byStatus: { paid: { count: 2 } },
      });
    },
  };
};

export const stops: Subject = async ({ outlay }) => {
  const [paused, revoked] = [await outlay.newAgent(), await outlay.newAgent()];
  await post(outlay, `/v1/mandates/${paused.mandate.id}/pause`, { reason: 'Stocktaking' });
  await post(outlay, `/v1/mandates/${revoked.mandate.id}/revoke`, { reason: 'Left' });
  await post(outlay, '/v1/freeze', { reason: 'A drill' });
  expect(await reasonFor(await outlay.newAgent(), '1.00')).toBe('frozen');
  await post(outlay, '/v1/unfreeze');
  return {
    read: async () => [await mandatesOf(outlay, paused, revoked), await get(outlay, '/v1/freeze')],
    async finish() {
      expect([await reasonFor(paused, '1.00'), await reasonFor(revoked, '1.00')]).toEqual([
        'paused',
        'revoked',
      ]);
      await post(outlay, `/v1/mandates/${paused.mandate.id}/resume`);
      await spend(outlay, paused, '1.00');
    },
  };
};
