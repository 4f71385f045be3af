import { eventually, sharedOutlay } from '#testing';
import { basic, forModel, Front, item } from './front.fixture.js';

let outlay, agent, front, clientId;
beforeAll(async () => {
  outlay = await sharedOutlay();
  agent = await outlay.newAgent();
  front = await Front.of(outlay, agent);
  clientId = `${agent.mandate.id}/office/purchase`;
});

describe('a token', () => {
  it("is given only for an agent's key and a whole client id", async () => {
    const ask = async (id, secret, grant) => {
      const { status, body } = await new Front(outlay, basic(id, secret)).token(grant);
      return [status, body.error, body.error_description];
    };
    const { key } = agent.api;
    expect([
      await ask(agent.mandate.id, key),
      await ask('a/b/c\0', key),
      await ask(clientId, 'outlay_unknown'),
      await ask(clientId, outlay.access.adminKey),
      await ask(clientId, key, 'password'),
    ]).toEqual([
      [401, 'invalid_client', expect.stringContaining('MANDATE/AUDIENCE/INTENT')],
      [401, 'invalid_client', expect.stringContaining('MANDATE/AUDIENCE/INTENT')],
      [401, 'invalid_client', expect.stringContaining('not known')],
      [403, 'unauthorized_client', expect.stringContaining('agent')],
      [400, 'invalid_request', expect.stringContaining('client_credentials')],
    ]);
  });

  it('does not show its key, opens nothing but the front, and cannot be changed', async () => {
    const token = front.authorization.split(' ')[1];
    const decoded = token.split('.').map((part) => Buffer.from(part, 'base64url').toString('latin1'));
    expect([token, ...decoded].join()).not.toContain(agent.api.key);
    expect((await agent.api.withKey(token).get('/v1/mandates')).status).toBe(401);
    for (const other of [token.replace(/\.[^.]{4}([^.]*\.[^.]*)$/, '.AAAA$1'), agent.api.key])
      expect(await new Front(outlay, `Bearer ${other}`).pay([item(agent.receiver, '1.00')])).toMatchObject({
        status: 401,
        body: { error: 'invalid_token' },
      });
  });

  it('ends when its key does', async () => {
    const { id, key } = await outlay.admin.must('POST', '/v1/keys', {
      name: agent.mandate.agent,
      role: 'agent',
    });
    const own = await Front.of(outlay, { ...agent, api: { key } });
    expect((await own.pay([item(agent.receiver, '1.00')])).status).toBe(201);
    await outlay.admin.must('POST', `/v1/keys/${id}/revoke`);
    expect(await own.pay([item(agent.receiver, '1.00')])).toMatchObject({
      status: 401,
      body: { error: 'invalid_token', error_description: expect.stringContaining('revoked') },
    });
  });

  it("neither spends under another agent's mandate nor reads its payouts", async () => {
    const one = item(agent.receiver, '2.00');
    const stranger = await Front.of(outlay, { ...agent, api: (await outlay.newAgent()).api });
    for (const items of [[one], [one, item(agent.receiver, '3.00')]]) {
      expect((await stranger.pay(items)).body.outlay).toMatchObject({ rule: 'mandate', reason: 'unknown' });
      const id = (await front.pay(items)).body.batch_header.payout_batch_id;
      expect((await stranger.call('GET', `/v1/payments/payouts/${id}`)).status).toBe(404);
      expect((await front.call('GET', `/v2/payments/refunds/${id}`)).status).toBe(404);
    }
  });
});

it('allows no other call, and records those that would change something', async () => {
  for (const [method, path] of [
    ['POST', '/v1/customer/disputes/PP-D-1/accept-claim'],
    ['POST', '/v2/checkout/orders'],
    ['POST', '/v1/payments/payouts-item/X/cancel'],
    ['DELETE', '/v2/invoicing/invoices/X'],
    ['GET', '/v1/identity/oauth2/userinfo'],
  ]) {
    const response = await fetch(front.url + path, {
      method,
      headers: { authorization: front.authorization },
    });
    const body = await response.json();
    expect([response.status, body.name]).toEqual([403, 'NOT_AUTHORIZED']);
    expect(forModel({ body })).toMatch(/^Outlay does not allow this call/);
  }
  await eventually(async () => {
    const { bytes } = await outlay.admin.get('/v1/ledger/export');
    expect(bytes.toString()).toContain('paypal POST /v1/customer/disputes');
  });
  const forAnother = await front.pay([item(agent.receiver, '1.00')], 'x', {
    'PayPal-Auth-Assertion': 'a.b.',
  });
  expect(forAnother.status).toBe(403);
});

it("answers a body that is too large, or is no JSON, in PayPal's shape", async () => {
  const send = (body) => front.call('POST', '/v1/payments/payouts', body);
  expect(await send('{')).toMatchObject({ status: 400, body: { name: 'VALIDATION_ERROR' } });
  expect(await send(' '.repeat(4 * 1024 * 1024 + 1))).toMatchObject({
    status: 413,
    body: { name: 'INVALID_REQUEST' },
  });
});
