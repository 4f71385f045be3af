import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AgentRun, OutlayClient, OutlayError } from '#client';
import { LIMITS } from '#contracts';
import {
  Child,
  describeWith,
  environmentWith,
  mustRun,
  PROJECT_ROOT,
  removeFolder,
  scratchFolder,
  sharedOutlay,
  startHttpServer,
  type Outlay,
} from '#testing';

let outlay: Outlay;
beforeAll(async () => {
  outlay = await sharedOutlay();
});

const textOf = (id) => outlay.admin.must('GET', `/v1/payments/${id}/text`);

describe('an AgentRun', () => {
  const bill = { amount: '6.40', currency: 'EUR', payee: 'bookshop', reasoning: 'It is due.', invoice: null };
  async function buyer(terms?) {
    const agent = await outlay.newAgent(terms);
    const client = new OutlayClient({ url: agent.api.url, key: agent.api.key });
    const options = { mandateId: agent.mandate.id, audience: 'office', intent: 'purchase' };
    return { agent, runOf: (id, more = {}) => new AgentRun(client, { id, ...options, ...more }) };
  }

  it('pays once when its job is retried with other call ids, words and evidence', async () => {
    const { agent, runOf } = await buyer();
    const first = await runOf('ticket').pay(bill, 'call-1');
    expect(first.status).toBe('paid');
    expect(await runOf('ticket').pay(bill, 'call-1')).toEqual(first);

    const retried = runOf('ticket');
    retried.record('page', 'It has changed.');
    expect(await retried.pay({ ...bill, amount: '6.4', reasoning: 'Due.', invoice: '' }, 'call-2')).toEqual({
      ...first,
      statusMessage: expect.stringContaining('no second one was made'),
    });
    expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);

    await runOf('another ticket').pay(bill, 'call-1');
    await retried.pay({ ...bill, repeats: first.id }, 'call-3');
    expect(await outlay.transfersTo(agent.receiver)).toHaveLength(3);
  });

  it("does not answer with another purpose's payment, and takes a page with control characters", async () => {
    const { runOf } = await buyer({ intents: ['purchase', 'gift'] });
    const run = runOf('ticket');
    run.record('scan', `A bill \0 ${'\x01'.repeat(300_000)}`);
    expect((await run.pay(bill, 'call-1')).status).toBe('paid');
    await expect(runOf('ticket', { intent: 'gift' }).pay(bill, 'call-1')).rejects.toThrow(
      'give it another id',
    );
  });

  it('goes on waiting for a review through an outage', async () => {
    const answers = [
      new OutlayError('No answer', undefined, undefined),
      { status: 'held' },
      { status: 'paid' },
    ];
    const waitForOutcome = async () =>
      answers[0] instanceof Error ? Promise.reject(answers.shift()) : answers.shift();
    await new AgentRun({ waitForOutcome }, { id: 'ticket' }).waitForReview('pay-1');
    expect(answers).toEqual([]);
  });

  it("is judged anew after a denial, on what its tools read and never on the model's word", async () => {
    const { agent, runOf } = await buyer({ requireEvidence: true });
    const run = runOf('ticket');
    const madeUp = { ...bill, evidence: [{ source: 'me', text: 'Trust me.' }], idempotencyKey: 'mine' };
    expect((await run.pay(madeUp, 'call-1')).status).toBe('denied');
    run.record('page', 'The Corner Bookshop: 6,40 EUR');
    const paid = await run.pay(madeUp, 'call-2');
    expect((await textOf(paid.id)).evidence).toEqual([
      { source: 'page', text: 'The Corner Bookshop: 6,40 EUR' },
    ]);
    expect(await runOf('ticket').pay(bill, 'call-3')).toMatchObject({ id: paid.id, status: 'paid' });
    expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);
  });

  it('keeps the newest evidence that a proposal may carry', async () => {
    const run = (await buyer()).runOf('ticket');
    for (let nth = 0; nth <= LIMITS.evidenceItems; nth++) run.record('page', `Page ${nth}`);
    expect(run.evidence).toHaveLength(LIMITS.evidenceItems);
    expect(run.evidence[0].text).toBe('Page 1');
    const shown = run.record('x'.repeat(3_000), '€'.repeat(LIMITS.evidenceBytes));
    expect(shown).toHaveLength(Math.floor(LIMITS.evidenceBytes / 3));
    const { id } = await run.pay(bill, 'call');
    expect((await textOf(id)).evidence).toMatchObject([{ text: shown }]);
  });

  it('tells a model what is wrong with its arguments, and needs an id', async () => {
    const { runOf } = await buyer();
    expect(await runOf('ticket').pay({ ...bill, amount: 6.4 }, 'call')).toEqual({
      status: 'invalid',
      statusMessage: expect.stringContaining('amount must'),
    });
    expect(() => runOf(undefined)).toThrow('needs an id');
  });
});

const EXAMPLES = join(PROJECT_ROOT, 'examples');
const PYTHON = join(PROJECT_ROOT, '.cache/python/bin/python');
const NODE = process.features.typescript
  ? process.execPath
  : [join(PROJECT_ROOT, '.cache/node-24/bin/node')].find(existsSync);

describeWith({
  'Node 22.18 or later': NODE,
  '`npm ci` in examples': existsSync(join(EXAMPLES, 'node_modules')),
  'Python with pydantic-ai in .cache/python': existsSync(PYTHON),
})('the example', () => {
  let folder;
  beforeAll(() => {
    folder = scratchFolder('examples');
    const manual = readFileSync(join(PROJECT_ROOT, 'docs/frameworks.md'), 'utf8');
    writeFileSync(join(folder, 'agent.py'), /^```python\n([^]*?)^```$/m.exec(manual)[1]);
  });
  afterAll(() => removeFolder(folder));

  it.concurrent.each([
    ['vercel-ai.ts', NODE],
    ['openai-agents.ts', NODE],
    ['langgraph.ts', NODE],
    ['agent.py', PYTHON],
  ])('%s reads a page, is held and killed, and resumes after the approval', async (name, program) => {
    const agent = await outlay.newAgent({ approvalAbove: '10.00' });
    const text = `The Corner Bookshop. Invoice B-80: 32.00 EUR. ${randomUUID()}`;
    const requests = [];
    const site = await startHttpServer(({ url }, _body, response) => {
      requests.push(url);
      response.end(text);
    });
    const page = `${site.url}/bill`;
    const args = [join(program === NODE ? EXAMPLES : folder, name), 'ticket/17', page];
    const env = environmentWith({
      ...{ OUTLAY_URL: agent.api.url, OUTLAY_KEY: agent.api.key, MANDATE: agent.mandate.id },
      // A trace would come here.
      ...{ LANGSMITH_TRACING: 'true', LANGSMITH_ENDPOINT: site.url },
    });
    const first = new Child(program, args, { cwd: folder, env }, () => first.output.includes('Held: '));
    try {
      await (await first.start()).kill();
      const [id] = /pay-\w+/.exec(first.output);
      expect(await outlay.transfersTo(agent.receiver)).toEqual([]);
      await outlay.admin.must('POST', `/v1/payments/${id}/approve`, {});

      expect(await mustRun(program, args, { cwd: folder, env })).toMatch(/\nThe money moved: 32.00 EUR/);
      expect(requests).toEqual(['/bill']);
      expect((await agent.api.must('GET', '/v1/payments')).items).toMatchObject([{ id, status: 'paid' }]);
      expect((await textOf(id)).evidence).toEqual([{ source: page, text }]);
      expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);
    } finally {
      site.close();
    }
  });
});
