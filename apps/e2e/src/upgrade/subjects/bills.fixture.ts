import { Agent, officeTerms } from '#testing';
import { get, paidAndMatched, post, type Subject } from '../subject.fixture.js';

const answerOf = ({ body }) => body.reason ?? body.verdict;
const paid = async (outlay, agent, ...proposal) =>
  paidAndMatched(outlay, (await agent.pay(...proposal)).body);

/** Another agent and mandate for the same account, under another id. */
async function twinOf(outlay, { mandate }, changes = {}) {
  const name = `twin-of-${mandate.agent}`;
  const terms = officeTerms(name, { payees: [{ ...mandate.payees[0], id: 'twin' }], ...changes });
  return new Agent(await outlay.keyFor('agent', name), await post(outlay, '/v1/mandates', terms));
}

/** It holds what would be stopped today, which must not alarm the audit, and must count against what comes. */
export const bills: Subject = async ({ outlay }) => {
  const agent = await outlay.newAgent({ approvalAbove: '10.00' });
  const twin = await twinOf(outlay, agent);
  const evidence = [{ source: 'inbox/7.eml', text: 'Invoice 7 for order 88: 3.00' }];
  const payments = await Promise.all([
    paid(outlay, agent, '8.00', { invoice: 'INV-1' }),
    paid(outlay, agent, '8.00', { invoice: 'INV/1' }),
    paid(outlay, agent, '3.00', { invoice: '7', evidence }),
    paid(outlay, agent, '2.00', { invoice: 'Unknown' }, { key: 'unknown' }),
  ]);
  const { body: rejected } = await agent.pay('30.00', { invoice: 'INV-2' });
  await post(outlay, `/v1/payments/${rejected.id}/reject`, { note: 'Not ordered' });
  return {
    notInEvents: true,
    read: () => Promise.all([...payments, rejected].map(({ id }) => get(outlay, `/v1/payments/${id}`))),
    async finish() {
      expect([
        answerOf(await twin.pay('1.00', { invoice: 'inv 01' })),
        answerOf(await twin.pay('3.00', { invoice: '88', evidence })),
        answerOf(await twin.pay('1.00', { invoice: 'INV-2' })),
        answerOf(await agent.pay('2.00', { invoice: 'INV-3' })),
        answerOf(await agent.pay('1.00', { invoice: 'INV-4' })),
      ]).toEqual(['duplicate', 'possible_duplicate', 'rejected_before', 'possible_duplicate', 'HOLD']);
      const retry = await agent.pay('2.00', { invoice: 'Unknown' }, { key: 'unknown' });
      expect(retry.body).toMatchObject({ id: payments[3].id, status: 'paid' });
    },
  };
};

export const twinHolds: Subject = async ({ outlay }) => {
  const agent = await outlay.newAgent({ approvalAbove: '10.00' });
  const twin = await twinOf(outlay, agent, { approvalAbove: '10.00' });
  const holds = [
    (await agent.pay('20.00', { invoice: 'A-1' })).body,
    (await twin.pay('20.00', { invoice: 'A-1' })).body,
  ];
  return {
    read: () => Promise.all(holds.map(({ id }) => get(outlay, `/v1/payments/${id}`))),
    async finish() {
      expect(await post(outlay, `/v1/payments/${holds[1].id}/approve`)).toMatchObject({
        feeAllowance: '0.40',
      });
      expect((await outlay.admin.post(`/v1/payments/${holds[0].id}/approve`)).status).toBe(409);
      await paidAndMatched(outlay, holds[1]);
      expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);
    },
  };
};

/** Totals that were used to the last cent, before fees counted. */
export const fees: Subject = async ({ outlay }) => {
  const spent = await outlay.newAgent({ maxTotal: '40.00' });
  await paid(outlay, spent, '40.00');
  const waiting = await outlay.newAgent({ maxTotal: '40.00', approvalAbove: '10.00' });
  const { body: held } = await waiting.pay('40.00');
  return {
    read: () => Promise.all([spent.budget(), waiting.budget()]),
    async finish() {
      expect(await spent.budget()).toEqual({
        total: '40.00',
        reserved: '0.00',
        spent: '40.00',
        fees: '0.80',
        remaining: '0.00',
      });
      expect(await outlay.admin.post(`/v1/payments/${held.id}/approve`)).toMatchObject({
        status: 409,
        body: { detail: expect.stringMatching(/allowance of 0\.80.*stays held/) },
      });
    },
  };
};

/** New terms may not give a refund's payee an account. These go on working, and the account is still not compared. */
export const refundAccount: Subject = async ({ outlay }) => {
  const payees = [
    { id: 'customer', name: 'A customer', rail: 'refund', account: 'shop@example.com', anyCapture: true },
  ];
  const agent = await outlay.newAgent({ payees });
  return {
    read: () => agent.budget(),
    async finish() {
      expect(await post(outlay, '/v1/mandates', officeTerms(agent.mandate.agent, { payees }))).toMatchObject({
        id: agent.mandate.id,
      });
      const capture = await outlay.simulator.must('POST', '/_sim/captures', {
        amount: '9.00',
        currency: 'EUR',
      });
      await paid(outlay, agent, '9.00', { captureId: capture.id });
    },
  };
};
