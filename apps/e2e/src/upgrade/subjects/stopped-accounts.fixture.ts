import { Agent, eventually, officeTerms } from '#testing';
import { suppliedAgent, supplier, unique } from '../../directory.fixture.js';
import { get, getAll, post, type Subject } from '../subject.fixture.js';

/** What earlier releases left without effect: a suspension under another id or of a replaced account, a rejection, and a name that a mandate lists. */
export const stoppedAccounts: Subject = async ({ outlay }) => {
  const { name, payeeId, approver, api } = await suppliedAgent(outlay);
  const [stopped, known] = [supplier(payeeId, [name]), supplier(unique('known'), [name])];
  const listed = [{ ...stopped, id: 'alias', name: 'Alias' }, known].map(({ groups, ...payee }) => payee);
  const agent = await outlay.newAgent({ payees: listed });
  const robbed = await suppliedAgent(outlay);
  const { groups, ...stolen } = supplier(robbed.payeeId, [robbed.name]);
  const lister = await outlay.newAgent({ payees: [stolen] });
  await post(outlay, `/v1/payees/${stolen.id}/suspend`);
  await post(outlay, '/v1/payees', { ...stolen, groups, account: `${unique('safe')}@supplier.example` });
  await robbed.approver.must('POST', `/v1/payees/${stolen.id}/approve`);
  await post(outlay, `/v1/payees/${payeeId}/suspend`);
  const moved = { ...stopped, account: `${unique('moved')}@supplier.example` };
  await api.must('POST', '/v1/payees', moved);
  await approver.must('POST', `/v1/payees/${payeeId}/reject`, { note: 'Not them' });
  return {
    read: () => getAll(outlay, [`/v1/payees/${payeeId}`]),
    async finish() {
      expect((await lister.pay('1.00')).body).toMatchObject({ rule: 'payee', reason: 'suspended' });
      expect((await robbed.pay('1.00')).body.verdict).toBe('ALLOW');
      expect((await agent.pay('1.00')).body).toMatchObject({ rule: 'payee', reason: 'suspended' });
      expect((await api.must('POST', '/v1/payees', moved)).rejectedBefore).toMatchObject({
        review: { note: 'Not them' },
      });
      expect(
        await post(outlay, '/v1/payees', supplier(unique('twin'), [name], { name: `${known.name} Inc.` })),
      ).toMatchObject({
        changesAccount: true,
        stillPaying: { mandates: [{ id: agent.mandate.id }] },
      });
    },
  };
};

/** The upgrade ends this agent's hold, so no `read` may show that or its budget. */
export const REVOKED_AGENT = 'revoked-buyer';

export const revokedKeysHold: Subject = async ({ outlay }) => {
  const mandate = await post(outlay, '/v1/mandates', officeTerms(REVOKED_AGENT, { approvalAbove: '1.00' }));
  const agent = new Agent(await outlay.keyFor('agent', REVOKED_AGENT), mandate);
  const { id } = (await agent.pay('2.00')).body;
  await post(outlay, `/v1/keys/${(await agent.api.must('GET', '/v1/me')).id}/revoke`);
  return {
    read: async () => (await get(outlay, `/v1/payments/${id}`)).verdict,
    finish: () =>
      eventually(async () =>
        expect(await get(outlay, `/v1/payments/${id}`)).toMatchObject({ status: 'rejected' }),
      ),
  };
};
