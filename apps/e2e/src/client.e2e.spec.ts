import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { OutlayClient, OutlayError, ReceiptError, verifyReceipt } from '#client';
import { sharedOutlay, until } from '#testing';

let outlay, proxy, proxyUrl;
/** What the proxy does to the next requests, and the idempotency keys that it saw. */
let troubles = [];
let keys = [];

beforeAll(async () => {
  outlay = await sharedOutlay();
  proxy = createServer(async (request, response) => {
    const { authorization, 'idempotency-key': key } = request.headers;
    const trouble = troubles.shift();
    keys.push(key);
    if (trouble === 'busy') return response.writeHead(429, { 'retry-after': '0' }).end();
    const answer = await outlay.admin.send(request.method, request.url, await buffer(request), {
      authorization,
      'idempotency-key': key,
    });
    if (trouble === 'lose the answer') return response.destroy();
    response.writeHead(answer.status, { 'content-type': answer.headers['content-type'] }).end(answer.bytes);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  proxyUrl = `http://127.0.0.1:${proxy.address().port}`;
});
afterAll(() => {
  proxy?.close().closeAllConnections();
});

const clientOf = (agent, options = {}) =>
  new OutlayClient({ url: outlay.access.url, key: agent.api.key, ...options });

it('pays once through a lost answer and a 429, under one key', async () => {
  const agent = await outlay.newAgent();
  [troubles, keys] = [['lose the answer', 'busy'], []];
  const { id } = await clientOf(agent, { url: proxyUrl }).pay(agent.proposal('6.40'));
  expect(keys).toEqual([keys[0], keys[0], keys[0]]);
  expect(await clientOf(agent).waitForOutcome(id)).toMatchObject({ status: 'paid' });
  expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);
});

it('hands over the key when it gives up, and that key finds the payment', async () => {
  const agent = await outlay.newAgent();
  troubles = ['lose the answer'];
  const error = await clientOf(agent, { url: proxyUrl, retries: 0 })
    .pay(agent.proposal('6.40'))
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(OutlayError);
  await clientOf(agent).pay(agent.proposal('6.40'), {
    idempotencyKey: error.idempotencyKey,
    waitSeconds: 30,
  });
  expect(await agent.budget()).toMatchObject({ spent: '6.40', reserved: '0.00' });
});

it('hands over the idempotency key when no token can be had for a retry', async () => {
  const agent = await outlay.newAgent();
  [troubles, keys] = [['lose the answer'], []];
  const key = () => (keys.length === 0 ? agent.api.key : Promise.reject(new Error('No token')));
  const error = await clientOf(agent, { url: proxyUrl, key, retries: 1 })
    .pay(agent.proposal('6.40'))
    .catch((thrown) => thrown);
  expect(error).toMatchObject({
    name: 'OutlayError',
    idempotencyKey: keys[0],
    cause: { message: 'No token' },
  });
});

it('returns a denial as a value, and throws a bad request with its field', async () => {
  const agent = await outlay.newAgent();
  expect(await clientOf(agent).pay(agent.proposal('89.90'))).toMatchObject({
    verdict: 'DENY',
    rule: 'amount',
  });
  await expect(clientOf(agent).pay(agent.proposal('6,40'))).rejects.toMatchObject({
    problem: { status: 400, errors: [{ field: 'amount' }] },
  });
});

it('does not wait for a person when paying, and waits through the hold when asked', async () => {
  const agent = await outlay.newAgent({ approvalAbove: '5.00' });
  const held = await clientOf(agent).pay(agent.proposal('6.40'), { waitSeconds: 60 });
  expect(held.status).toBe('held');
  const outcome = clientOf(agent).waitForOutcome(held.id);
  await outlay.admin.must('POST', `/v1/payments/${held.id}/approve`);
  expect(await outcome).toMatchObject({ verdict: 'HOLD', status: 'paid' });
});

it('verifies a receipt offline, and refuses one that was changed or is of a dry run', async () => {
  const agent = await outlay.newAgent();
  const client = clientOf(agent);
  const [{ id, receipt }, jwks] = [await client.pay(agent.proposal('89.90')), await client.receiptKeys()];
  expect(verifyReceipt(receipt, jwks)).toMatchObject({
    paymentId: id,
    verdict: 'DENY',
    proposal: { amount: '89.90' },
  });

  const [header, payload, signature] = receipt.split('.');
  const allowed = Buffer.from(payload, 'base64url').toString().replace('denied', 'approved');
  const changed = [header, Buffer.from(allowed).toString('base64url'), signature].join('.');
  expect(() => verifyReceipt(changed, jwks)).toThrow('changed after it was signed');
  expect(() => verifyReceipt(receipt, { keys: [] })).toThrow(ReceiptError);

  const check = await client.check(agent.proposal('1.00'));
  const line = await until(async () =>
    (await outlay.admin.get('/v1/ledger/export')).bytes
      .toString()
      .split('\n')
      .find((each) => each.includes(check.id)),
  );
  const event = line.slice('{"event":'.length, line.lastIndexOf(',"index":'));
  const dryRun = [header, Buffer.from(event).toString('base64url'), JSON.parse(line).signature].join('.');
  expect(() => verifyReceipt(dryRun, jwks)).toThrow('not the decision on a payment');
});

it('follows the pages of a list', async () => {
  const agent = await outlay.newAgent();
  await Promise.all(Array.from({ length: 120 }, () => agent.pay('89.90')));
  const ids = new Set();
  for await (const { id } of clientOf(agent).payments({ verdict: 'DENY' })) ids.add(id);
  expect(ids.size).toBe(120);
});
