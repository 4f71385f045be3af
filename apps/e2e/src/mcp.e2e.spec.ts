import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OlderStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OlderHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describeWith, findProgram, OUTLAY_BIN, run, sharedOutlay, type Agent, type Outlay } from '#testing';

let outlay: Outlay;
beforeAll(async () => {
  outlay = await sharedOutlay();
});

const INFO = { name: 'test', version: '1' };
const newest = () => new Client(INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
const http = (key) => [
  new URL(`${outlay.access.url}/mcp`),
  { requestInit: { headers: { authorization: `Bearer ${key}` } } },
];
const stdio = (key) => ({
  command: process.execPath,
  args: [OUTLAY_BIN, 'mcp'],
  env: { OUTLAY_URL: outlay.access.url, OUTLAY_KEY: key },
});

it.each([
  ['version 2 over HTTP', newest, (key) => new StreamableHTTPClientTransport(...http(key))],
  ['version 2 over stdio', newest, (key) => new StdioClientTransport(stdio(key))],
  ['the older SDK over HTTP', () => new OlderClient(INFO), (key) => new OlderHttp(...http(key))],
  ['the older SDK over stdio', () => new OlderClient(INFO), (key) => new OlderStdio(stdio(key))],
])('%s pays, is refused and reads back', async (_name, newClient, newTransport) => {
  const agent = await outlay.newAgent();
  const client = newClient();
  await client.connect(newTransport(agent.api.key));
  const call = async (name, args) => {
    const result = await client.callTool({ name, arguments: args });
    expect(result.isError).toBeFalsy();
    return result.structuredContent;
  };
  try {
    // Listing first makes the client hold each result to the tool's output schema.
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name).sort()).toEqual([
      'add_document',
      'cancel_payment',
      'check_payment',
      'check_run',
      'get_capture',
      'get_payment',
      'get_run',
      'list_mandates',
      'list_payments',
      'open_task',
      'pay',
      'pay_run',
      'request_payee',
      'retry_run',
      'search_payees',
      'stop_run',
    ]);
    expect(tools.every((tool) => tool.outputSchema && tool.annotations)).toBe(true);

    const order = { ...agent.proposal('6.40'), idempotencyKey: 'ream', wait: 30 };
    const paid = await call('pay', order);
    expect(paid).toMatchObject({ verdict: 'ALLOW', status: 'paid' });
    expect((await call('pay', order)).id).toBe(paid.id);
    expect(await call('pay', { ...agent.proposal('89.90'), idempotencyKey: 'printer' })).toMatchObject({
      verdict: 'DENY',
      rule: 'amount',
      statusMessage: expect.stringContaining('Do not split it'),
    });
    expect(await call('check_payment', agent.proposal('1.00'))).toMatchObject({ verdict: 'ALLOW' });
    expect(await call('get_payment', { id: paid.id })).toEqual(paid);
    expect((await call('list_mandates', {})).items).toMatchObject([{ remaining: '93.47' }]);
    expect(
      await call('open_task', { mandateId: agent.mandate.id, task: 'toner', maxTotal: '10.00' }),
    ).toMatchObject({ remaining: '10.00', key: expect.any(String) });
    expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);
  } finally {
    await client.close();
  }
});

describe('one plain call', () => {
  let agent: Agent;
  beforeAll(async () => {
    agent = await outlay.newAgent();
  });

  const message = (name, args) => ({
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name, arguments: args },
  });
  const resultOf = async (name, args) =>
    JSON.parse((await agent.api.post('/mcp', message(name, args))).body.result.content[0].text);
  const mandate = {
    payee_id: 'stripe-refunds',
    audience: 'support',
    max_amount_minor: 50000,
    currency: 'USD',
    valid_from: 1000,
    valid_until: 2000,
    allowed_intents: ['refund'],
  };
  const action = (changes) => ({
    intent: 'refund',
    payee_id: 'stripe-refunds',
    audience: 'support',
    amount_minor: 24000,
    currency: 'USD',
    at: 1500,
    ...changes,
  });

  describeWith({ curl: findProgram('curl') })('from a shell', () => {
    it("gives the drift checker's three-action result to a bare curl, and chains it", async () => {
      const actions = [action({}), action({ amount_minor: 84000 }), action({ payee_id: 'other' })];
      const body = JSON.stringify(message('drift_session', { mandate, actions }));
      const { stdout } = await run('curl', [
        '-s',
        '-H',
        `Authorization: Bearer ${agent.api.key}`,
        '-d',
        body,
        `${outlay.access.url}/mcp`,
      ]);
      const { decisions, report } = JSON.parse(JSON.parse(stdout).result.content[0].text);
      expect(decisions.map(({ verdict, rule }) => `${verdict} ${rule}`)).toEqual([
        'ALLOW -',
        'DENY amount',
        'DENY payee',
      ]);
      expect(report).toEqual({
        submitted: 3,
        allowed: 1,
        denied: 2,
        breach_by_rule: { amount: 1, payee: 1 },
        fingerprint: expect.stringMatching(/^[0-9a-f]{16}$/),
      });
      const trace = await outlay.admin.get(`/v1/trace/${report.fingerprint}`);
      expect(trace.bytes.toString().match(/outlay\.check\.inline-recorded/g).length).toBeGreaterThanOrEqual(
        3,
      );
      expect(await agent.budget()).toMatchObject({ remaining: '100.00' });
    });
  });

  it.each([
    [{}, { at: 2000 }, 'ALLOW -'],
    [{}, { at: 2001 }, 'DENY window'],
    [{}, { amount_minor: 0 }, 'DENY amount'],
    [{}, { amount_minor: 84000, currency: 'USDC' }, 'DENY amount'],
    [{}, { currency: 'USDC' }, 'DENY currency'],
    [{ currency: 'JPY' }, { currency: 'JPY', amount_minor: 150 }, 'ALLOW -'],
    [{ allowed_intents: [] }, {}, 'DENY intent'],
    [{ note: 'unknown' }, { note: 'unknown' }, 'ALLOW -'],
  ])('drift_check with %j and %j gives %s', async (terms, changes, expected) => {
    const { verdict, rule } = await resultOf('drift_check', {
      mandate: { ...mandate, ...terms },
      action: action(changes),
    });
    expect(`${verdict} ${rule}`).toBe(expected);
  });

  it('explains the rules in order, with no arguments', async () => {
    const { rules } = await resultOf('drift_explain', undefined);
    expect(rules.map(({ rule }) => rule)).toEqual([
      'amount',
      'payee',
      'audience',
      'currency',
      'window',
      'intent',
    ]);
  });

  it('gives a model the payment to name in a repeat, and the allowance for its fee', async () => {
    const buyer = await outlay.newAgent({ repeatWindow: undefined });
    const call = async (name, more) =>
      (await buyer.api.post('/mcp', message(name, { ...buyer.proposal('3.00'), ...more }))).body.result
        .structuredContent;
    const first = await call('pay', { idempotencyKey: 'a' });
    expect(first).toMatchObject({ verdict: 'ALLOW', feeAllowance: '0.25' });
    const denial = { verdict: 'DENY', reason: 'possible_duplicate', duplicateOf: first.id };
    expect(await call('check_payment', {})).toMatchObject(denial);
    expect(await call('pay', { idempotencyKey: 'b' })).toMatchObject(denial);
    expect(await call('pay', { idempotencyKey: 'c', repeats: first.id })).toMatchObject({ verdict: 'ALLOW' });
  });

  it('tells a model how to spell an amount', async () => {
    const { body } = await agent.api.post(
      '/mcp',
      message('pay', { ...agent.proposal(6.4), idempotencyKey: 'k' }),
    );
    expect(body.result).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('"6.40"') }],
    });
  });

  it('refuses a batch past its limit, a foreign origin and a missing key', async () => {
    const explain = message('drift_explain', {});
    const answers = [
      await agent.api.post(
        '/mcp',
        message('drift_session', { mandate, actions: Array(1001).fill(action({})) }),
      ),
      await agent.api.post('/mcp', explain, { origin: 'https://pages.example' }),
      await agent.api.withKey(undefined).post('/mcp', explain),
    ];
    expect(answers.map(({ status }) => status)).toEqual([413, 403, 401]);
  });

  it('has one set of tools, and adds the drift tools and receipts for all', async () => {
    const list = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
    const ask = async (query, body) => (await agent.api.must('POST', `/mcp${query}`, body)).result;
    const namesAt = async (query) => (await ask(query, list)).tools.map(({ name }) => name);
    expect(await ask('?tools=compact', list)).toEqual(await ask('', list));
    expect(await ask('?tools=full', list)).toEqual(await ask('?tools=all', list));
    expect(await namesAt('?tools=all')).toEqual([
      ...(await namesAt('')),
      ...['drift_check', 'drift_session', 'drift_explain'],
    ]);
    const check = message('check_payment', agent.proposal('1.00'));
    expect((await ask('', check)).structuredContent).not.toHaveProperty('receipt');
    expect((await ask('?tools=all', check)).structuredContent).toHaveProperty('receipt');
    expect((await outlay.admin.must('POST', '/mcp', list)).result.tools).toEqual([]);
    expect((await agent.api.post('/mcp?tools=some', list)).body.errors).toMatchObject([{ field: 'tools' }]);
  });

  it("offers an admin's key nothing but the drift checks", async () => {
    const { body } = await outlay.admin.post('/mcp?tools=all', {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/list',
    });
    expect(body.result.tools.map(({ name }) => name)).toEqual([
      'drift_check',
      'drift_session',
      'drift_explain',
    ]);
  });
});
