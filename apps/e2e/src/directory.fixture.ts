import { randomBytes } from 'node:crypto';
import { Agent, officeTerms } from '#testing';

export const unique = (prefix) => `${prefix}-${randomBytes(4).toString('hex')}`;

export const supplier = (id, groups, changes = {}) => ({
  id,
  name: `Supplier ${id}`,
  rail: 'payout',
  account: `${id}@supplier.example`,
  groups,
  ...changes,
});

/** An agent that pays by its mandate's name. That also names its group of payees, and its shared budget if it has one. */
export async function suppliedAgent(outlay, changes = {}, yearLimit?) {
  const [name, payeeId] = [unique('supplies'), unique('payee')];
  const approver = await outlay.keyFor('approver');
  await outlay.admin.must('POST', '/v1/payees', supplier(payeeId, [name]));
  await approver.must('POST', `/v1/payees/${payeeId}/approve`);
  if (yearLimit)
    await outlay.admin.must('POST', '/v1/budgets', {
      name,
      currency: 'EUR',
      limits: [{ period: 'year', ...yearLimit }],
    });
  const terms = officeTerms(name, {
    name,
    payees: undefined,
    payeeGroups: [name],
    budgets: yearLimit && [name],
    ...changes,
  });
  const mandate = await outlay.admin.must('POST', '/v1/mandates', terms);
  const agent = new Agent(await outlay.keyFor('agent', name), {
    ...mandate,
    id: name,
    payees: [supplier(payeeId, [name])],
  });
  return Object.assign(agent, {
    name,
    payeeId,
    approver,
    terms,
    firstId: mandate.id,
    amend: (amended, query = '') =>
      outlay.admin.must('POST', `/v1/mandates${query}`, { ...terms, ...amended, supersedes: name }),
  });
}
