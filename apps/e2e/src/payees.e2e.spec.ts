import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { officeTerms, sharedOutlay, type Outlay } from '#testing';
import { suppliedAgent, supplier, unique } from './directory.fixture.js';

let outlay: Outlay;
beforeAll(async () => {
  outlay = await sharedOutlay();
});

const answerTo = async (paying) => (({ verdict, reason }) => reason ?? verdict)((await paying).body);
const listing = ({ groups, ...payee }, terms = {}) => outlay.newAgent({ payees: [payee], ...terms });
const output = async (...args) => (({ stdout, stderr }) => stdout + stderr)(await outlay.run(...args));

async function callTool(api, name, input) {
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
  return (await api.must('POST', '/mcp?tools=compact', call)).result;
}

it('stops a suspended account under a mandate that lists it by another id, and ends what has not reached it', async () => {
  const { payeeId, name, approver } = await suppliedAgent(outlay);
  const details = supplier(payeeId, [name]);
  const alias = { ...details, id: 'alias', name: unique('Alias'), account: details.account.toUpperCase() };
  const [agent, shopper] = [
    await listing(alias, { approvalAbove: '10.00' }),
    await listing({ ...alias, rail: 'order' }),
  ];
  const [held, open] = [(await agent.pay('11.00')).body, (await shopper.pay('1.00')).body];

  expect((await outlay.admin.must('POST', `/v1/payees/${payeeId}/suspend`)).recall).toMatchObject({
    confirmed: true,
    count: 1,
  });
  expect((await outlay.admin.must('GET', `/v1/payments/${open.id}?wait=20`)).stop).toMatchObject({
    cause: 'suspension',
  });
  expect(await output('payee', 'suspend', payeeId)).toContain(`No mandate pays ${details.account}`);
  expect(await answerTo(agent.pay('2.00'))).toBe('suspended');
  expect((await approver.post(`/v1/payments/${held.id}/approve`)).status).toBe(409);

  await outlay.admin.must('POST', '/v1/payees', details);
  await approver.must('POST', `/v1/payees/${payeeId}/approve`);
  expect((await approver.must('POST', `/v1/payments/${held.id}/approve`)).status).toBe('approved');
});

it('shows a known supplier under a new id as a changed account, from the request to its rejection and repeat', async () => {
  const agent = await suppliedAgent(outlay);
  const known = supplier(agent.payeeId, [agent.name]);
  const other = await listing({ ...known, id: 'listed' });
  const forged = supplier(unique('new'), [agent.name], { name: `${known.name.toUpperCase()}, Inc.` });
  const request = async () => (await callTool(agent.api, 'request_payee', forged)).structuredContent;

  expect(await request()).toMatchObject({
    status: 'pending',
    cautions: [expect.stringContaining(known.account)],
  });
  expect([await answerTo(agent.pay('1.00')), await answerTo(other.pay('1.00'))]).toEqual([
    'account_change',
    'ALLOW',
  ]);
  expect(await output('payee', 'approve', forged.id)).toMatch(
    new RegExp(`ACCOUNT WOULD CHANGE[^]*go on paying[^]*${other.mandate.id}[^]*${agent.name}[^]*--account`),
  );
  expect(await output('payee', 'list', '--group', agent.name)).toContain(`CHANGED from ${known.account}`);

  await outlay.run('payee', 'reject', forged.id, '--note', 'They never wrote.');
  expect(await answerTo(agent.pay('2.00'))).toBe('ALLOW');
  expect(await output('payee', 'show', forged.id)).toContain('They never wrote.');
  expect(await request()).toMatchObject({ rejected: { note: 'They never wrote.' } });
  expect(await output('payee', 'show', forged.id)).toMatch(/REJECTED BEFORE[^]*They never wrote/);

  await outlay.admin.must('POST', '/v1/payees', forged);
  expect(await answerTo(other.pay('3.00'))).toBe('account_change');
});

it('approves a request with cautions only once its account is confirmed, and shows what stays stopped', async () => {
  const { payeeId, name, approver } = await suppliedAgent(outlay);
  const [details, fraud] = [supplier(payeeId, [name]), supplier(unique('fraud'), [name])];
  const repeat = supplier(unique('repeat'), [name], { account: fraud.account });
  await approver.must('POST', '/v1/payees', fraud);
  await outlay.run('payee', 'reject', fraud.id, '--note', 'A forged letter.');
  await approver.must('POST', '/v1/payees', repeat);
  expect(await outlay.run('payee', 'approve', repeat.id)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/CAUTIONS[^]*A forged letter[^]*--account/),
  });

  await outlay.run('payee', 'suspend', payeeId);
  await approver.must('POST', '/v1/payees', details);
  const shown = await output('payee', 'show', payeeId);
  expect(shown).toContain('approving lifts that');
  expect(shown).not.toContain('No mandate will go on paying');
  expect((await outlay.run('payee', 'approve', payeeId)).status).toBe(2);
  expect(await output('payee', 'approve', payeeId, '--account', details.account)).toContain('is approved');

  const account = `${unique('moved')}@supplier.example`;
  await outlay.run('payee', 'suspend', payeeId);
  await approver.must('POST', '/v1/payees', { ...details, account });
  expect(await output('payee', 'approve', payeeId, '--account', account)).toContain(
    `${details.account} stays stopped`,
  );
});

it("prints whom --all approves, and takes agents' requests only when asked to", async () => {
  const { api, name, approver, payeeId } = await suppliedAgent(outlay);
  const [byPerson, byAgent] = [supplier(unique('person'), [name]), supplier(unique('agent'), [name])];
  await approver.must('POST', '/v1/payees', byPerson);
  await api.must('POST', '/v1/payees', byAgent);
  await api.must('POST', '/v1/payees', supplier(unique('twin'), [name], { name: `Supplier ${payeeId} Ltd` }));

  const first = await output('payee', 'approve', '--all', '--group', name);
  expect(first).toMatch(
    new RegExp(`${byPerson.account}[^]*1 approved, 0 refused[^]*2 that agents asked for`),
  );
  expect(first).not.toContain(byAgent.id);
  expect(await output('payee', 'approve', '--all', '--group', name, '--include-agents')).toMatch(
    new RegExp(`${byAgent.account}[^]*1 approved, 1 refused[^]*changes the account`),
  );
});

it("refuses a refund payee's account in new terms, in a dry run, in an amendment and when signing", async () => {
  const payees = [
    { id: 'customer', name: 'A customer', rail: 'refund', anyCapture: true, account: 'a@example.com' },
  ];
  const { mandate } = await outlay.newAgent();
  const terms = officeTerms(mandate.agent, { payees });
  for (const [query, more] of [
    ['', {}],
    ['?dryRun=true', {}],
    ['', { supersedes: mandate.id }],
  ])
    expect(
      (await outlay.admin.post(`/v1/mandates${query}`, { ...terms, ...more })).body.errors,
    ).toMatchObject([{ field: 'payees[0].account' }]);
  const [file, key] = [
    join(outlay.folder, 'refund-account.json'),
    join(outlay.folder, `${unique('issuer')}.key`),
  ];
  writeFileSync(file, JSON.stringify(terms));
  await outlay.run('keygen', '--out', key);
  expect(await outlay.run('mandate', 'sign', file, '--key', key, '--deployment', 'local')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('payees[0].account must be left out'),
  });
});
