import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { ROUTES, type RouteGroup } from '#contracts';
import { ENDPOINTS } from '#contracts/endpoints';
import { API, exchange, itemsOf, pathOf, send } from './index.js';

let answer: (response: ServerResponse, request: IncomingMessage) => unknown;
const server = createServer((request, response) => void answer(response, request));
const gateway = { url: '', key: 'the-key' };

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  gateway.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
});
afterAll(() => void server.close().closeAllConnections());

const json = (response: ServerResponse, body: unknown, status = 200, type = 'application/json') =>
  response.writeHead(status, { 'content-type': `${type}; charset=utf-8` }).end(JSON.stringify(body));

it('begins each route with the endpoint of its name, which says whether the reply is text', () => {
  expect(ROUTES).toMatchObject(ENDPOINTS);
  for (const { path, replies, isText = false } of Object.values<RouteGroup>(ROUTES).flatMap(Object.values)) {
    const reply = replies[200];
    const isJson = !reply || reply instanceof z.ZodType || 'application/json' in reply;
    expect([path, isText]).toEqual([path, !isJson]);
  }
});

it('keeps text as text in a path and a query, and leaves out only what is undefined', () => {
  expect(pathOf(API.payees.get({ id: 'a/b?c#$&:id' }))).toBe('/v1/payees/a%2Fb%3Fc%23%24%26%3Aid');
  expect(
    pathOf(API.payees.list({ query: { search: 'a&b=+', group: '', status: undefined, limit: 5 } })),
  ).toBe('/v1/payees?search=a%26b%3D%2B&group=&limit=5');
});

it.each([
  [API.keys.revoke({ id: 'k' }), 'application/json', '{}'],
  [API.statements.import({ body: new Blob(['a,b']) }), 'application/octet-stream', 'a,b'],
])('sends the key and the body of $path', async (call, type, body) => {
  answer = async (response, request) => {
    const { authorization, 'content-type': type } = request.headers;
    json(response, [request.method, request.url, authorization, type, await text(request)]);
  };
  expect(await send<unknown>(call, gateway)).toEqual(['POST', call.path, 'Bearer the-key', type, body]);
});

it("returns a denial and an MCP error, and throws a problem and a proxy's JSON", async () => {
  const answered = (body: object, type?: string) => {
    answer = (response) => json(response.setHeader('retry-after', 2), body, 403, type);
    return send(API.keys.me(), gateway);
  };
  expect(await answered({ verdict: 'DENY' })).toEqual({ verdict: 'DENY' });
  expect(await answered({ jsonrpc: '2.0' })).toEqual({ jsonrpc: '2.0' });
  await expect(answered({ detail: 'No.' }, 'application/problem+json')).rejects.toMatchObject({
    message: 'No.',
    status: 403,
    facts: { problem: { detail: 'No.' }, retryAfterMs: 2_000 },
  });
  await expect(answered({ message: 'Forbidden' })).rejects.toThrow('answered 403.');
});

it('takes text only from a route that gives text', async () => {
  answer = (response) => response.end('a page');
  expect(await send(API.ledger.checkpoint(), gateway)).toBe('a page');
  await expect(send(API.keys.me(), gateway)).rejects.toThrow('answered 200.');
});

it('follows no redirect', async () => {
  answer = (response, { url }) =>
    url === '/elsewhere' ? json(response, {}) : response.writeHead(307, { location: '/elsewhere' }).end();
  await expect(send(API.keys.me(), gateway)).rejects.toMatchObject({ status: 307 });
  await expect(send(API.statements.import({ body: new Blob([]) }), gateway)).rejects.toMatchObject({
    status: 0,
  });
});

it('does not quote a key that cannot be sent', async () => {
  const error = await send(API.keys.me(), { ...gateway, key: 'sec\nret' }).catch((error) => error);
  expect([error.facts.isUnsent, error.cause, error.message]).toEqual([
    true,
    undefined,
    expect.not.stringContaining('sec'),
  ]);
});

it('waits longer for a slow route and a long poll, and not at all for a body that its caller reads', async () => {
  const hurried = { ...gateway, timeoutMs: 20 };
  answer = (response) => setTimeout(() => json(response, {}), 150);
  await expect(send(API.keys.me(), hurried)).rejects.toMatchObject({
    status: 0,
    cause: { name: 'TimeoutError' },
  });
  expect(await send(API.reconciliation.sync(), hurried)).toEqual({});
  expect(await send(API.payments.get({ id: 'p', query: { wait: 30 } }), hurried)).toEqual({});

  answer = (response) => response.write('a', () => setTimeout(() => response.end('b'), 1_200));
  const streamed = await exchange(API.keys.me(), { ...gateway, timeoutMs: 1_000 }, (response) => response);
  expect(await streamed.text()).toBe('ab');
});

it('reads every page under the same filters', async () => {
  answer = (response, { url }) =>
    json(response, { items: [url], next: url?.includes('cursor') ? null : 'c 1' });
  const items = [];
  for await (const item of itemsOf(API.keys.list({ query: { name: 'ann' } }), (call) => send(call, gateway)))
    items.push(item);
  expect(items).toEqual(['/v1/keys?name=ann', '/v1/keys?name=ann&cursor=c+1']);
});
