import { randomBytes, randomUUID } from 'node:crypto';
import { parseArgs } from 'node:util';
import autocannon from 'autocannon';

// A process of its own, so that the flood does not delay the timing of the bystander. It stops by itself.

const { values } = parseArgs({
  options: { flood: { type: 'string' }, url: { type: 'string' }, seconds: { type: 'string' } },
});
const { OUTLAY_KEY: key, OUTLAY_MANDATE: mandateId } = process.env;
const authorization = `Bearer ${key}`;

const inline = { payee_id: 'shop', audience: 'office', currency: 'EUR' };
const session = {
  mandate: { ...inline, max_amount_minor: 500, valid_from: 0, valid_until: 4e9 },
  actions: Array(1_000).fill({ ...inline, intent: 'purchase', amount_minor: 100 }),
};
const evidence = [{ source: 'page', text: randomBytes(130_000).toString('hex') }];

const FLOODS: Readonly<Record<string, { connections: number; request: autocannon.Request }>> = {
  checks: {
    connections: 40,
    request: {
      path: '/mcp',
      headers: { authorization, 'content-type': 'application/json' },
      body: JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: 'drift_session', arguments: session },
      }),
    },
  },
  evidence: {
    connections: 40,
    request: {
      path: '/v1/payments',
      body: JSON.stringify({ mandateId, amount: '1.00', currency: 'EUR', evidence }),
      setupRequest: (request) => ({
        ...request,
        headers: { authorization, 'idempotency-key': randomUUID() },
      }),
    },
  },
  webhooks: { connections: 1_000, request: { path: '/webhooks/paypal', body: 'x'.repeat(2 ** 20) } },
};

const flood = FLOODS[values.flood ?? ''];
if (!flood) throw new RangeError(`There is no flood called ${values.flood}`);
const running = autocannon(
  {
    url: values.url ?? '',
    method: 'POST',
    connections: flood.connections,
    duration: Number(values.seconds),
    requests: [flood.request],
  },
  (error: Error | null) => process.exit(error ? 1 : 0),
);
running.once('response', () => console.log('flooding'));
