import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { parse } from 'yaml';
import { PAYMENT_STATUSES } from '#contracts';
import { officeTerms, OUTLAY_BIN, PROJECT_ROOT, sharedOutlay, type Agent, type Outlay } from '#testing';

let outlay: Outlay, agent: Agent;
beforeAll(async () => {
  outlay = await sharedOutlay();
  const [bookshop] = officeTerms(randomUUID()).payees;
  agent = await outlay.newAgent({ maxTotal: '500.00', payees: [bookshop, { ...bookshop, id: '4100' }] });
});

const send = async (method, params, path = '/mcp') =>
  (await agent.api.must('POST', path, { jsonrpc: '2.0', id: 1, method, params })).result;
const call = (name, args) => send('tools/call', { name, arguments: args });
const listed = async (path?) => (await send('tools/list', {}, path)).tools;
const order = (changes) => agent.proposal('6.40', { idempotencyKey: randomUUID(), ...changes });

describe("the tools' schemas", () => {
  /** Each schema within this one, with its depth. */
  const partsOf = (schema, depth = 1) => [
    { schema, depth },
    ...[...Object.values(schema.properties ?? {}), ...[schema.items ?? []].flat()].flatMap((part) =>
      partsOf(part, depth + 1),
    ),
    ...(schema.anyOf ?? []).flatMap((choice) => partsOf(choice, depth)),
  ];
  // Anthropic's strict mode, also on Bedrock, has no bounds. Gemini has no `const`, and OpenAI no `default` or `oneOf`.
  const KEYWORDS = 'type description properties required additionalProperties items enum anyOf format'.split(
    ' ',
  );

  it.each(['/mcp', '/mcp?tools=all'])('at %s keep to what every model API documents', async (path) => {
    const tools = await listed(path);
    expect(tools.length).toBeGreaterThan(10);
    expect(tools.length).toBeLessThanOrEqual(20);
    expect(JSON.stringify(tools)).not.toContain('propertyNames');
    for (const { name, description, inputSchema } of tools) {
      expect(name).toMatch(/^[a-z]\w{0,63}$/);
      expect([name, description.length <= 1024]).toEqual([name, true]);
      expect(inputSchema.type).toBe('object');
      const parts = partsOf(inputSchema);
      expect(parts.length).toBeLessThanOrEqual(100);
      for (const { schema, depth } of parts) {
        expect(KEYWORDS).toEqual(expect.arrayContaining(Object.keys(schema)));
        expect(depth).toBeLessThanOrEqual(10);
        expect(schema.type).toEqual(
          schema.anyOf ? undefined : expect.stringMatching(/^(object|array|string|integer|number|boolean)$/),
        );
        expect([undefined, 'date-time']).toContain(schema.format);
        expect('items' in schema).toBe(schema.type === 'array');
        if (schema.enum) expect(schema.type).toBe('string');
        if (schema.type !== 'object') continue;
        expect(schema.additionalProperties).toBe(false);
        const fields = Object.keys(schema.properties);
        expect(fields).toEqual(expect.arrayContaining(schema.required ?? []));
        expect(fields.filter((field) => !/^[a-z]\w{0,63}$/.test(field))).toEqual([]);
        // Gemini refuses an empty object anywhere else.
        if (depth > 1) expect(fields).not.toEqual([]);
      }
    }
  });

  it('take null for every optional field, as strict mode sends them', async () => {
    const withNulls = (schema, value) => {
      if (Array.isArray(value)) return value.map((item) => withNulls(schema.items, item));
      if (!schema.properties || value === undefined) return value ?? null;
      const fields = Object.entries(schema.properties);
      return Object.fromEntries(fields.map(([name, field]) => [name, withNulls(field, value[name])]));
    };
    const { amount, payee, ...terms } = agent.proposal('1.00');
    const evidence = [{ source: 'page', text: 'Paper' }];
    const tools = await listed();
    for (const [name, args, expected] of [
      ['pay', order({ evidence }), { verdict: 'ALLOW' }],
      ['check_run', { ...terms, name: 'March', items: [{ amount, payee, evidence }] }, { verdict: 'ALLOW' }],
      [
        'open_task',
        { mandateId: terms.mandateId, task: 'toner', limits: [{ period: 'day', maxCount: 1 }] },
        { task: 'toner' },
      ],
      ['search_payees', { mandateId: terms.mandateId }, { items: [{ id: 'bookshop' }, { id: '4100' }] }],
      ['list_payments', {}, { next: null }],
    ]) {
      const { inputSchema } = tools.find((tool) => tool.name === name);
      expect(await call(name, withNulls(inputSchema, args))).toMatchObject({ structuredContent: expected });
    }
  });
});

describe('arguments of another type', () => {
  it.each([
    [{ metadata: '{"costCode": "4711"}' }, { metadata: { costCode: '4711' } }],
    [{ metadata: { costCode: 4711 } }, { metadata: { costCode: '4711' } }],
    [{ metadata: '{"costCode": 4711}', evidence: 'null' }, { metadata: { costCode: '4711' } }],
    [{ invoice: 20417 }, { invoice: '20417' }],
    [{ payee: 4100, idempotencyKey: 17 }, { payee: '4100' }],
    [{ evidence: ['{"source": "page", "text": 640}'], wait: '30' }, { status: 'paid' }],
  ])('are read in %j', async (changes, expected) => {
    const { structuredContent } = await call('pay', order(changes));
    expect(structuredContent.verdict).toBe('ALLOW');
    expect(await agent.api.must('GET', `/v1/payments/${structuredContent.id}`)).toMatchObject(expected);
  });

  it('are read as flags, counts and lists, and when all of them come as one text', async () => {
    const terms = {
      requireEvidence: 'True',
      allowMemos: 'false',
      payees: [4100],
      approvals: '[{"above": "5.00", "count": "2"}]',
    };
    const opened = await call(
      'open_task',
      JSON.stringify({ mandateId: agent.mandate.id, task: 7, ...terms }),
    );
    expect(opened.structuredContent).toMatchObject({
      task: '7',
      requireEvidence: true,
      payees: ['4100'],
      approvals: [{ above: '5.00', count: 2 }],
    });
  });

  it.each([
    [{ amount: 6 }, 'amount must'],
    [{ amount: 6.4 }, 'amount must'],
    [{ invoice: 'A-1', invoiceTotal: 12 }, 'invoiceTotal must'],
    [{ invoice: 2027.1 }, 'invoice must'],
    [{ invoice: 2 ** 53 }, 'invoice must'],
    [{ metadata: 'cost code 4711' }, 'metadata must'],
    [{ metadata: '{"__proto__": "x"}' }, 'metadata must'],
    [{ wait: '61' }, 'wait must'],
  ])('are refused in %j', async (changes, error) => {
    expect(await call('pay', order(changes))).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(error) }],
    });
  });
});

describe('a client with the Tasks extension', () => {
  const clients = [];
  afterAll(() => Promise.all(clients.map((client) => client.close())));

  const overHttp = ({ url, key }, path = '/mcp') =>
    new StreamableHTTPClientTransport(new URL(url + path), {
      requestInit: { headers: { authorization: `Bearer ${key}` } },
    });
  const overStdio = ({ url, key }) =>
    new StdioClientTransport({
      command: process.execPath,
      args: [OUTLAY_BIN, 'mcp', '--all'],
      env: { OUTLAY_URL: url, OUTLAY_KEY: key },
    });
  async function connect(transport, extensions) {
    const versionNegotiation = { mode: { pin: '2026-07-28' } };
    const client = new Client({ name: 'host', version: '1' }, { versionNegotiation, extensions });
    clients.push(client);
    await client.connect(transport);
    // Listing first makes the client hold each result to the tool's output schema.
    await client.listTools();
    return client;
  }
  async function tasksOver(transport) {
    const tasks = new TasksClientExtension();
    await connect(transport, [tasks]);
    return tasks;
  }
  async function buyerOver(transportOf) {
    const buyer = await outlay.newAgent({ approvalAbove: '10.00' });
    const tasks = await tasksOver(transportOf(buyer.api));
    const paying = (amount, more?) => ({
      name: 'pay',
      arguments: buyer.proposal(amount, { idempotencyKey: amount, ...more }),
    });
    return { buyer, tasks, paying, pay: (amount, more?) => tasks.callTool(paying(amount, more)) };
  }
  const review = (action, { taskId }) => outlay.admin.must('POST', `/v1/payments/${taskId}/${action}`, {});
  const endOf = (tasks, { taskId }) => tasks.waitFor(taskId, { pollIntervalMs: 50 });

  it.each([
    ['HTTP', overHttp, undefined],
    ['stdio, with whole answers', overStdio, expect.any(String)],
  ])('follows a hold as a task until it is paid, over %s', async (_name, transportOf, receipt) => {
    const { buyer, tasks, pay } = await buyerOver(transportOf);
    expect(await pay('1.00', { wait: 30 })).toMatchObject({ kind: 'result' });
    const { task } = await pay('32.00');
    expect(task).toMatchObject({ status: 'working', statusMessage: expect.stringContaining('No money') });
    expect((await pay('32.00')).task.taskId).toBe(task.taskId);
    await tasks.update(task.taskId, { approval: { action: 'accept' } });
    expect(await tasks.get(task.taskId)).toMatchObject({ status: 'working' });

    await review('approve', task);
    const { status, result } = await endOf(tasks, task);
    expect([status, result.structuredContent.status]).toEqual(['completed', 'paid']);
    expect(result.structuredContent.receipt).toEqual(receipt);
    await tasks.cancel(task.taskId);
    expect((await tasks.get(task.taskId)).status).toBe('completed');
    expect(await outlay.transfersTo(buyer.receiver)).toHaveLength(2);
  });

  it('withdraws the hold when it cancels, and is told of a rejection and of a date', async () => {
    const { buyer, tasks, pay } = await buyerOver(overHttp);
    const { task: cancelled } = await pay('11.00');
    await tasks.cancel(cancelled.taskId);
    expect((await tasks.get(cancelled.taskId)).status).toBe('cancelled');
    expect((await buyer.budget()).remaining).toBe('100.00');

    const { task: rejected } = await pay('12.00');
    await review('reject', rejected);
    const { task: dated } = await pay('13.00', {
      payAt: new Date(Date.now() + 7 * 86_400_000).toISOString(),
    });
    await review('approve', dated);
    expect([await endOf(tasks, rejected), await endOf(tasks, dated)]).toMatchObject(
      ['rejected', 'scheduled'].map((status) => ({
        status: 'completed',
        result: { structuredContent: { status } },
      })),
    );
  });

  it('finds only its own holds, which other clients get as plain answers', async () => {
    const { buyer, tasks, paying, pay } = await buyerOver(overHttp);
    const { result: allowed } = await pay('1.00');
    const { task } = await pay('32.00');
    const stranger = await tasksOver(overHttp(agent.api));
    await expect(stranger.get(task.taskId)).rejects.toThrow('Task not found');
    await expect(stranger.cancel(task.taskId)).rejects.toThrow('Task not found');
    for (const id of [allowed.structuredContent.id, 'nothing'])
      await expect(tasks.cancel(id)).rejects.toThrow('Task not found');
    const plain = await connect(overHttp(buyer.api), []);
    expect((await plain.callTool(paying('32.00'))).structuredContent).toMatchObject({
      id: task.taskId,
      status: 'held',
    });
  });
});

it('ships a skill that names only tools that exist, and every status', async () => {
  const read = (path) => readFileSync(join(PROJECT_ROOT, path), 'utf8');
  const [, head, body] = read('skills/outlay/SKILL.md').split(/^---$/m);
  expect(parse(head)).toEqual({ name: 'outlay', description: expect.any(String) });
  const words = body.match(/(?<=`)\w+(?=`)/g);
  expect(words).toEqual(expect.arrayContaining([...PAYMENT_STATUSES, 'pay']));
  const tools = words.filter((word) => word.includes('_') && !PAYMENT_STATUSES.includes(word));
  expect((await listed()).map(({ name }) => name)).toEqual(expect.arrayContaining(tools));
  expect(JSON.parse(read('package.json')).files).toContain('skills');
});
