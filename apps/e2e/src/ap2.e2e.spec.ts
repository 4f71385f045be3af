import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createLocalJWKSet, jwtVerify } from 'jose';
import {
  Agent,
  Ap2Wallet,
  describeIn,
  eventually,
  officeTerms,
  SeparateOutlay,
  withOtherSignature,
} from '#testing';

const wallet = new Ap2Wallet('test');
const REQUIRED = { requireAp2: { issuers: ['user'] } };
const ON_DEMAND = { type: 'payment.agent_recurrence', frequency: 'ON_DEMAND' };
const withBudget = (max) => wallet.open([ON_DEMAND, { type: 'payment.budget', currency: 'EUR', max }]);

describeIn('separate')('AP2', () => {
  let outlay;
  beforeAll(async () => {
    outlay = await SeparateOutlay.start({ processes: [], replicas: { 'mandate-policy': 2 } });
    await outlay.admin.must('POST', '/v1/issuers', { name: 'user', publicKey: wallet.publicKey });
  }, 180_000);
  afterAll(() => outlay?.stop());

  const pay = async (agent, ap2, options?) => (await agent.pay('6.40', { ap2 }, options)).body;
  const reasonOf = async (...given) => (await pay(...given)).reason;
  const get = (path) => outlay.admin.must('GET', path);
  const file = (name, text?) => {
    if (text) writeFileSync(join(outlay.folder, name), text);
    return join(outlay.folder, name);
  };
  async function receiptOf(agent, { id }) {
    const { receipt } = await agent.api.must('GET', `/v1/payments/${id}/ap2-receipt`);
    const keys = createLocalJWKSet(await get('/.well-known/jwks.json'));
    return (await jwtVerify(receipt, keys, { algorithms: ['ES256'], issuer: 'test' })).payload;
  }

  it('pays a closed mandate once, with a receipt, and keeps its chain as erasable text', async () => {
    const agent = await outlay.newAgent(REQUIRED);
    const chain = wallet.close(withBudget(100));
    expect(await agent.api.must('POST', '/v1/checks', agent.proposal('6.40', { ap2: chain }))).toMatchObject({
      verdict: 'ALLOW',
    });
    const paid = await pay(agent, chain, { key: 'one', wait: 30 });
    expect(await receiptOf(agent, paid)).toMatchObject({
      status: 'Success',
      payment_id: paid.id,
      reference: hash('sha256', chain.split('~~')[1].split('~')[0], 'base64url'),
      psp_confirmation_id: paid.paypalIds.payoutItemId,
      network_confirmation_id: paid.paypalIds.transactionId,
    });
    expect((await pay(agent, chain, { key: 'one' })).id).toBe(paid.id);
    const again = await pay(await agent.openTask(), withOtherSignature(chain));
    expect(again).toMatchObject({ verdict: 'DENY', rule: 'mandate', reason: 'ap2_replayed' });
    expect(await receiptOf(agent, again)).toMatchObject({
      status: 'Error',
      error: 'invalid_mandate',
      error_description: again.message,
    });

    expect(await get(`/v1/trace/${paid.id}`)).toMatchObject({
      ap2: chain,
      textVerified: true,
      decision: { ap2: { verified: { issuer: 'user' } } },
    });
    expect((await outlay.run('trace', paid.id, '--bundle', file('bundle'))).stdout).toContain(
      paid.openMandateId,
    );
    const verified = async (path) =>
      (await outlay.run('verify', path, '--key', outlay.access.ledgerKey)).status;
    const altered = file('altered', readFileSync(file('bundle'), 'utf8').replace('~~', '~'));
    expect([await verified(file('bundle')), await verified(altered)]).toEqual([0, 1]);
    await outlay.admin.must('POST', `/v1/payments/${paid.id}/erase`, {});
    expect(JSON.stringify(await get(`/v1/trace/${paid.id}`))).not.toContain('~~');
    expect((await outlay.admin.get('/v1/ledger/export')).bytes.toString()).not.toContain('~~');
    expect(await reasonOf(agent, chain)).toBe('ap2_replayed');
  });

  it('only narrows, and a denial uses nothing up', async () => {
    const [agent, small, plain] = await Promise.all(
      [REQUIRED, { ...REQUIRED, maxPerPayment: '5.00' }, {}].map((terms) => outlay.newAgent(terms)),
    );
    const chain = wallet.close(wallet.open([]));
    expect([
      await reasonOf(agent, undefined),
      await reasonOf(await agent.openTask(), undefined),
      await reasonOf(agent, 'x~~y~'),
      await reasonOf(small, chain),
    ]).toEqual(['ap2_missing', 'ap2_missing', 'ap2_invalid', 'per_payment']);
    expect(await receiptOf(plain, await pay(plain, chain))).toMatchObject({
      error: 'mandates_not_supported',
    });
    expect(
      await receiptOf(agent, await pay(agent, wallet.close(wallet.open([{ type: 'new' }])))),
    ).toMatchObject({ error: 'unresolved_constraint' });
    expect((await agent.pay('6.40', { ap2: 'x'.repeat(70_000) })).status).toBe(400);
    expect((await pay(agent, chain)).verdict).toBe('ALLOW');
    const unknown = await outlay.admin.post(
      '/v1/mandates',
      officeTerms('x', { requireAp2: { issuers: ['nobody'] } }),
    );
    expect(unknown.body.errors).toMatchObject([{ field: 'requireAp2.issuers[0]' }]);
  });

  it('keeps one chain and one budget across replicas and mandates', async () => {
    const agents = await Promise.all([1, 2, 3, 4].map(() => outlay.newAgent(REQUIRED)));
    const allowed = async (chainOf) => {
      const answers = await Promise.all(
        [...agents, ...agents, ...agents].map((agent) => pay(agent, chainOf())),
      );
      return answers.filter(({ verdict }) => verdict === 'ALLOW').length;
    };
    const [chain, open] = [wallet.close(withBudget(100)), withBudget(19.2)];
    expect([await allowed(() => chain), await allowed(() => wallet.close(open))]).toEqual([1, 3]);
    for (const replica of outlay.replicasOf('mandate-policy'))
      expect(await replica.metrics()).toMatch(/^outlay_decisions_total.*DENY.* [1-9]/m);
    await eventually(async () =>
      expect(
        (await Promise.all(agents.map(({ receiver }) => outlay.transfersTo(receiver)))).flat(),
      ).toHaveLength(4),
    );
  });

  it("frees an open mandate with Outlay's own budget, and ends its holds when it is revoked", async () => {
    const agent = await outlay.newAgent({ ...REQUIRED, approvalAbove: '1.00' });
    const open = wallet.open([]);
    const first = await pay(agent, wallet.close(open));
    expect((await agent.api.get(`/v1/payments/${first.id}/ap2-receipt`)).status).toBe(409);
    expect(await reasonOf(agent, wallet.close(open))).toBe('ap2_constraint');
    await outlay.admin.must('POST', `/v1/payments/${first.id}/reject`, {});
    const second = await pay(agent, wallet.close(open));
    expect((await outlay.run('ap2', 'show', second.openMandateId)).stdout).toContain('1, 6.40 EUR');
    expect((await outlay.run('ap2', 'revoke', file('open', `\ufeff${open}\r\n`))).stdout).toContain(
      `${second.openMandateId} was revoked`,
    );
    expect(await get(`/v1/payments/${second.id}`)).toMatchObject({
      status: 'rejected',
      statusDetail: expect.stringContaining('revoked'),
    });
    expect(await reasonOf(agent, wallet.close(withOtherSignature(open)))).toBe('ap2_invalid');
    const approved = await pay(agent, wallet.close(wallet.open([])));
    expect((await outlay.admin.must('POST', `/v1/payments/${approved.id}/approve`, {})).status).toBe(
      'approved',
    );
  });

  it('is tried by a backtest, and ends the holds that an amendment leaves without it', async () => {
    const terms = officeTerms('amended', { name: 'amended', approvalAbove: '1.00' });
    const agent = new Agent(
      await outlay.keyFor('agent', 'amended'),
      await outlay.admin.must('POST', '/v1/mandates', terms),
    );
    const held = await pay(agent, undefined);
    const draft = { ...terms, ...REQUIRED, supersedes: 'amended' };
    const backtest = await outlay.admin.must('POST', '/v1/backtests', { mandateId: 'amended', terms: draft });
    expect(backtest.changed).toMatchObject([{ new: { reason: 'ap2_missing' } }]);
    expect((await outlay.admin.must('POST', '/v1/mandates', draft)).stopped.holds).toMatchObject([
      { id: held.id },
    ]);
  });

  it('leaves a ledger that passes its audit, and the same state after a rebuild', async () => {
    await eventually(async () =>
      expect(await get('/v1/ledger/verify')).toMatchObject({ intact: true, behind: 0 }),
    );
    const state = () =>
      Promise.all([
        outlay.sql('SELECT id, ap2_open_id, ap2_closed_id FROM mandate_policy.payments ORDER BY 1'),
        outlay.sql('TABLE mandate_policy.ap2_revocations'),
        outlay.sql('TABLE mandate_policy.ap2_keys'),
      ]);
    const before = await state();
    expect((await outlay.runAs('mandate-policy', 'rebuild', 'mandate-policy')).status).toBe(0);
    expect(await state()).toEqual(before);
  });
});
