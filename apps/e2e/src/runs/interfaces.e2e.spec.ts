import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { OutlayClient } from '#client';
import { removeFolder, scratchFolder, sharedOutlay, type Outlay } from '#testing';
import { inDays, itemsOf, payrollAgent, runReaches, timesPaid } from './runs.fixture.js';

const folder = scratchFolder('runs');
let outlay: Outlay;
let approver;
beforeAll(async () => {
  outlay = await sharedOutlay();
  approver = await outlay.keyFor('approver');
}, 120_000);
afterAll(() => removeFolder(folder));

const as = ({ key }, ...args) => outlay.run(...args, '--api-key', key);
function create({ api, mandate }, rows, ...flags) {
  const file = join(folder, `${mandate.id}.csv`);
  writeFileSync(file, ['March', 'Payee;Amount', ...rows].join('\n'));
  return as(api, 'run', 'create', file, '--mandate', mandate.id, ...flags);
}
const requestOf = ({ mandate }, items, name = 'March') => ({
  mandateId: mandate.id,
  name,
  currency: 'EUR',
  audience: 'office',
  intent: 'purchase',
  items,
});

describe('the command', () => {
  it('sends a denied file again, repeats a cut request, and pays once however often it is sent', async () => {
    const agent = await payrollAgent(outlay, 2);
    const rows = ['p0;10,50', 'p1;20'];
    await outlay.admin.must('POST', `/v1/mandates/${agent.mandate.id}/pause`, {});
    expect(await create(agent, rows)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('is denied'),
    });
    await outlay.admin.must('POST', `/v1/mandates/${agent.mandate.id}/resume`, {});
    let cuts = 0;
    const proxy = createServer(async (request, response) => {
      const { authorization, 'idempotency-key': key } = request.headers;
      const body = request.method === 'POST' ? await buffer(request) : undefined;
      const answer = await outlay.admin.send(request.method, request.url, body, {
        authorization,
        ...(key && { 'idempotency-key': key }),
      });
      if (answer.status === 201 && cuts++ === 0) response.destroy();
      else response.writeHead(answer.status, answer.headers).end(answer.bytes);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const sent = await create(agent, rows, '--url', `http://127.0.0.1:${proxy.address().port}`);
    proxy.close().closeAllConnections();
    expect(sent).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('2 of 2 items are paid'),
      stderr: expect.stringContaining('Trying again'),
    });
    expect(JSON.parse((await create(agent, rows, '--json')).stdout)).toMatchObject({
      status: 'completed',
      replayed: true,
    });
    expect(await create(agent, ['p0;11'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('--name'),
    });
    expect((await create(agent, ['p0;1,234'])).status).toBe(2);
    expect(await timesPaid(outlay, agent)).toEqual([1, 1]);
  });

  it('lists refusals by line, and approves only the items that were reviewed', async () => {
    const agent = await payrollAgent(outlay, 3, { approvalAbove: '15.00' });
    const rows = ['p0;10', 'x\u001b[2J;5', 'p1;11', 'p2;12', 'Total;38'];
    const check = await create(agent, rows, '--dry-run');
    expect(check).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/would be held[^]+line 4 +x\\u001b\[2J.*payee\/not_listed/),
    });
    const { id, itemsHash } = JSON.parse((await create(agent, rows, '--json')).stdout);
    expect((await as(approver, 'approval', 'list')).stdout).toContain(id);
    expect((await as(approver, 'balance')).stdout).toMatch(/Held +[\d,.]+ EUR/);
    expect((await as(approver, 'run', 'strike', id, '6')).status).toBe(0);
    expect((await as(approver, 'run', 'approve', id, '--items-hash', itemsHash)).stderr).toContain(
      'have changed',
    );
    const approved = await as(approver, 'run', 'approve', id);
    expect(approved).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/first time: 2[^]+2 of 2 items are paid[^]+line 4/),
    });
    expect(await timesPaid(outlay, agent)).toEqual([1, 1, 0]);
    expect(await as(approver, 'payment', 'list', '--agent', agent.mandate.agent)).toMatchObject({
      stderr: '',
      stdout: expect.stringContaining(`${id}, line 3`),
    });
    await as(approver, 'run', 'results', id, '--out', join(folder, 'results.csv'));
    expect(readFileSync(join(folder, 'results.csv'), 'utf8')).toContain('not_listed');
  });

  it('fails for what is not paid, takes it back and retries it', async () => {
    const agent = await payrollAgent(outlay, 2, {}, (nth) => ['paid', 'unregistered'][nth]);
    const sent = await create(agent, ['p0;1', 'p1;2'], '--json');
    const run = JSON.parse(sent.stdout);
    expect([sent.status, run.unclaimedCount]).toEqual([1, 1]);
    expect((await outlay.run('run', 'take-back', run.id)).status).toBe(0);
    await runReaches(outlay, run, { byStatus: { returned: { count: 1 } } });
    expect((await outlay.run('run', 'watch', run.id)).stdout).toContain(`outlay run retry ${run.id}`);
    expect(JSON.parse((await outlay.run('run', 'retry', run.id, '--json')).stdout)).toMatchObject({
      retryOf: run.id,
      itemCount: 1,
    });
    expect((await outlay.run('run', 'items', run.id, '--status', 'returned')).stdout).toMatch(
      /^4 .*Retried as/m,
    );
  });

  it('returns at once from a run that is scheduled or held, which can be stopped or rejected', async () => {
    const agent = await payrollAgent(outlay, 2, { approvalAbove: '15.00' });
    for (const flags of [[inDays(800).slice(0, 10)], [inDays(-9).slice(0, 10), '--dry-run']])
      expect(await create(agent, ['p0;1'], '--pay-at', ...flags)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('--pay-at '),
      });
    const later = await create(agent, ['p0;1'], '--pay-at', inDays(9).slice(0, 10));
    expect(later).toMatchObject({ status: 0, stdout: expect.stringContaining('It is sent by itself at') });
    expect((await create(agent, ['p1;20'], '--name', 'Large')).status).toBe(0);
    const [held, scheduled] = JSON.parse((await as(agent.api, 'run', 'list', '--json')).stdout).items;
    expect((await as(approver, 'run', 'show', scheduled.id)).stdout).toContain('To be paid');
    expect((await as(approver, 'run', 'reject', held.id)).stdout).toContain('is rejected');
    expect((await as(agent.api, 'run', 'stop', scheduled.id)).stdout).toContain('is stopped');
    expect(await agent.budget()).toMatchObject({ reserved: '0.00' });
  });
});

it('the client checks, pays, lists, stops and retries a run, and waits for a date only when asked', async () => {
  const agent = await payrollAgent(outlay, 2, {}, (nth) => ['paid', 'refused'][nth]);
  const client = new OutlayClient({ url: outlay.access.url, key: agent.api.key });
  const request = requestOf(agent, [...itemsOf(2), { payee: 'nobody', amount: '1.00' }]);
  expect(await client.checkRun(request)).toMatchObject({ verdict: 'ALLOW', refusedCount: 1 });
  expect(await client.createRun({ ...request, intent: 'gift' })).toMatchObject({ status: 'denied' });
  const run = await client.createRun(request, { waitSeconds: 20 });
  expect(run).toMatchObject({ status: 'completed', refused: [{ line: 3 }] });
  expect((await client.runItems(run.id, { status: 'failed' }).next()).value).toMatchObject({ line: 2 });
  expect(await client.waitForRun((await client.retryRun(run.id)).id)).toMatchObject({
    status: 'completed',
    retryOf: run.id,
  });
  const later = await client.createRun(
    { ...requestOf(agent, itemsOf(1), 'April'), payAt: inDays(30) },
    { waitSeconds: 60 },
  );
  expect(await client.stopRun(later.id)).toMatchObject({ status: 'stopped' });
  const payAt = new Date(Date.now() + 1_500).toISOString();
  const payment = await client.pay({ ...agent.proposal('3.00'), payee: 'p0', payAt }, { waitSeconds: 60 });
  expect(await client.waitForOutcome(payment.id)).toMatchObject({ status: 'paid' });
});

it.each(['/mcp', '/mcp?tools=all'])('%s has runs and dates', async (path) => {
  const agent = await payrollAgent(outlay, 2, {}, (nth) => ['paid', 'refused'][nth]);
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${agent.api.key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(outlay.access.url + path), { requestInit }));
  const call = async (name, args) => {
    const { structuredContent, content } = await client.callTool({ name, arguments: args });
    return structuredContent ?? content[0].text;
  };
  try {
    const tools = (await client.listTools()).tools.filter(({ name }) => name.endsWith('_run'));
    expect([tools.length, /propertyNames|\$ref/.test(JSON.stringify(tools))]).toEqual([5, false]);
    const strangers = Array.from({ length: 25 }, (_, nth) => ({
      payee: `x${nth}`,
      amount: '1.00',
      invoice: null,
    }));
    const request = requestOf(agent, [
      ...itemsOf(2).map((item) => ({ ...item, metadata: { cost: '7' } })),
      ...strangers,
    ]);
    const check = await call('check_run', request);
    expect([check.verdict, check.refusedCount, check.refused.length]).toEqual(['ALLOW', 25, 20]);
    expect(await call('pay_run', { ...request, intent: 'gift', idempotencyKey: 'a' })).toMatchObject({
      status: 'denied',
      rule: 'intent',
    });
    const { id } = await call('pay_run', { ...request, idempotencyKey: 'b' });
    expect((await call('pay_run', { ...request, idempotencyKey: 'b' })).id).toBe(id);
    expect(await call('pay_run', { ...request, idempotencyKey: 'c' })).toContain(
      'is used under this mandate',
    );
    await runReaches(outlay, { id }, { status: 'completed' });
    expect(await call('get_run', { id, itemStatus: 'failed' })).toMatchObject({
      byStatus: { paid: { count: 1 } },
      items: [{ line: 2 }],
    });
    expect(await call('retry_run', { id, idempotencyKey: 'd' })).toMatchObject({ retryOf: id, count: 1 });

    const payAt = inDays(30);
    const later = await call('pay_run', {
      ...requestOf(agent, itemsOf(1), 'April'),
      payAt,
      idempotencyKey: 'e',
    });
    expect(await call('stop_run', { id: later.id })).toMatchObject({ status: 'stopped', inFlightCount: 0 });
    const proposal = { ...agent.proposal('3.00'), payee: 'p0', payAt };
    expect(await call('check_payment', proposal)).toMatchObject({ verdict: 'ALLOW' });
    const payment = await call('pay', { ...proposal, idempotencyKey: 'f', wait: 60 });
    expect(payment).toMatchObject({
      status: 'scheduled',
      payAt,
      statusMessage: expect.stringContaining('No money has moved'),
    });
    expect(await call('get_payment', { id: payment.id, wait: 60 })).toMatchObject({ status: 'scheduled' });
  } finally {
    await client.close();
  }
});
