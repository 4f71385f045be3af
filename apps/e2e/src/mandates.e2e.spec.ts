import { Agent, eventually, officeTerms, startOutlay, type Outlay } from '#testing';
import { exportedEvents } from './ledger-export.fixture.js';

let outlay: Outlay;
beforeAll(async () => {
  // Far from UTC, so that anything that goes by the host's zone shows.
  outlay = await startOutlay({ asProcesses: true, settings: { TZ: 'Pacific/Kiritimati' } });
});
afterAll(() => outlay?.stop());

const ruleOf = ({ body }) => (body.rule ? `${body.rule}/${body.reason}` : body.verdict);
const change = (agent, action) => outlay.admin.post(`/v1/mandates/${agent.mandate.id}/${action}`);

describe('bad proposals', () => {
  it('denies and records amounts that can be read but not paid', async () => {
    const agent = await outlay.newAgent();
    for (const amount of ['-50.00', '0', '10.505'])
      expect((await agent.pay(amount)).body.rule).toBe('amount');
    expect((await agent.api.must('GET', '/v1/payments?verdict=DENY')).items).toHaveLength(3);
    expect(await agent.budget()).toMatchObject({ remaining: '100.00' });
  });

  it('answers 400 with the right spelling for amounts that cannot be read, and records their hashes', async () => {
    const agent = await outlay.newAgent();
    for (const amount of [6.4, '6,40', 'NaN', '1e400']) {
      const { status, body } = await agent.pay(amount);
      expect([status, body.errors]).toEqual([
        400,
        [{ field: 'amount', message: expect.stringContaining('"6.40"') }],
      ]);
    }
    expect(await agent.budget()).toMatchObject({ remaining: '100.00' });
    await eventually(async () =>
      expect(await exportedEvents(outlay, 'request.refused', agent)).toHaveLength(4),
    );
  });

  it('names the field of any other bad request', async () => {
    const agent = await outlay.newAgent();
    const twice = JSON.stringify(agent.proposal('1.00')).replace('{', '{"amount":"99.00",');
    const answers = [
      await agent.pay('1.00', { account: 'me@example.com' }),
      await agent.pay('1.00', { currency: undefined }),
      await agent.api.post('/v1/payments', twice, { 'idempotency-key': 'k' }),
      await agent.api.post('/v1/payments', '{', { 'idempotency-key': 'k' }),
      await agent.api.post('/v1/payments', agent.proposal('1.00')),
      await agent.api.get('/v1/payments?status=payed'),
      await agent.api.get('/v1/payments?cursor=x'),
      await outlay.admin.post('/v1/keys', { name: 'x', role: 'root' }),
      await outlay.admin.post('/v1/keys', []),
      await outlay.admin.post('/v1/mandates', officeTerms('x', { maxTotl: '1.00' })),
    ];
    expect(answers.map(({ status, body }) => `${status} ${body.errors?.[0].field}`)).toEqual(
      [
        'account',
        'currency',
        'amount',
        'body',
        'Idempotency-Key',
        'status',
        'cursor',
        'role',
        'body',
        'maxTotl',
      ].map((field) => `400 ${field}`),
    );
  });

  it('answers a NUL or a lone surrogate clearly, while the rest of its batch flows', async () => {
    const agent = await outlay.newAgent();
    const reasonings = ['a\u0000b', 'a\ud800b', ...Array(48).fill('fine\n\u2028"\\')];
    const answers = await Promise.all(reasonings.map((reasoning) => agent.pay('1.00', { reasoning })));
    expect(answers.slice(0, 2).map(({ body }) => body.errors[0].field)).toEqual(['reasoning', 'reasoning']);
    await eventually(async () => expect(await agent.budget()).toMatchObject({ spent: '48.00' }));
    expect((await agent.api.must('GET', `/v1/payments/${answers[2].body.id}/text`)).reasoning).toBe(
      reasonings[2],
    );
  });

  it('answers 413 past each limit of size', async () => {
    const agent = await outlay.newAgent();
    const excesses = [
      { reasoning: 'x'.repeat(1_100_000) },
      { reasoning: 'x'.repeat(20_001) },
      { evidence: [{ source: 's', text: 'x'.repeat(300_000) }] },
      { evidence: Array(33).fill({ source: 's', text: 't' }) },
      { evidence: JSON.parse('['.repeat(20) + ']'.repeat(20)) },
    ];
    for (const excess of excesses) expect((await agent.pay('1.00', excess)).status).toBe(413);
  });

  it("treats another agent's mandate as unknown, and a window by the server's clock", async () => {
    const yesterday = `${new Date(Date.now() - 86_400_000).toISOString().slice(0, 19)}-05:00`;
    const [ended, other] = [await outlay.newAgent({ validUntil: yesterday }), await outlay.newAgent()];
    expect(ruleOf(await ended.pay('1.00'))).toBe('window/expired');
    expect(ruleOf(await ended.pay('1.00', { mandateId: other.mandate.id }))).toBe('mandate/unknown');
  });
});

describe('tasks', () => {
  it('count against their parent, and stop with it', async () => {
    const agent = await outlay.newAgent({ maxPerPayment: '80.00' });
    const tasks = [await agent.openTask({ maxTotal: '80.00' }), await agent.openTask({ maxTotal: '80.00' })];
    const payAll = async (amount) => [ruleOf(await tasks[0].pay(amount)), ruleOf(await tasks[1].pay(amount))];
    expect(await payAll('60.00')).toEqual(['ALLOW', 'amount/total']);
    await change(agent, 'pause');
    expect(await payAll('1.00')).toEqual(['mandate/paused', 'mandate/paused']);
    await change(agent, 'resume');
    expect(await payAll('1.00')).toEqual(['ALLOW', 'ALLOW']);
    await change(agent, 'revoke');
    expect(await payAll('1.00')).toEqual(['mandate/revoked', 'mandate/revoked']);
    expect((await change(agent, 'resume')).status).toBe(409);
  });

  it('have keys that work for nothing else, and die with the key that opened them', async () => {
    const agent = await outlay.newAgent();
    const [task, sibling] = [await agent.openTask(), await agent.openTask()];
    for (const { mandate } of [agent, sibling])
      expect(ruleOf(await task.pay('1.00', { mandateId: mandate.id }))).toBe('mandate/unknown');
    const { id } = await agent.api.must('GET', '/v1/me');
    await outlay.admin.must('POST', `/v1/keys/${id}/revoke`);
    expect((await task.pay('1.00')).status).toBe(401);
  });

  it('cannot set an account, widen a cap, or nest without end', async () => {
    let agent = await outlay.newAgent();
    const open = (terms) => agent.api.post(`/v1/mandates/${agent.mandate.id}/tasks`, { task: 't', ...terms });
    expect(
      (await open({ payees: [{ id: 'bookshop', account: 'me@example.com' }] })).body.errors[0].field,
    ).toBe('payees[0]');
    expect((await open({ maxTotal: '100.01' })).body.errors[0].field).toBe('maxTotal');
    for (let depth = 0; depth < 4; depth++) agent = await agent.openTask();
    expect((await open({})).body).toMatchObject({ status: 409, detail: expect.stringContaining('4 deep') });
  });
});

describe('approval', () => {
  const terms = { maxPerPayment: '90.00', approvalAbove: '25.00' };

  it('holds, and pays that exact payment once, for an approver only', async () => {
    const agent = await outlay.newAgent(terms);
    const approver = await outlay.keyFor('approver', 'duty-approver');
    const held = await agent.pay('82.00', {}, { key: 'k' });
    const path = `/v1/payments/${held.body.id}`;
    expect([held.status, held.body.status, (await agent.budget()).reserved]).toEqual([202, 'held', '83.64']);
    expect((await agent.api.post(`${path}/approve`)).status).toBe(403);
    expect((await approver.post(`${path}/approve`, { amount: '820.00' })).status).toBe(400);
    expect(await outlay.transfersTo(agent.receiver)).toEqual([]);

    const racing = await Promise.all(
      [1, 2].map(() => approver.post(`${path}/approve`, { note: 'Quote seen.' })),
    );
    expect(racing.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect(await agent.api.must('GET', `${path}?wait=30`)).toMatchObject({ verdict: 'HOLD', status: 'paid' });
    expect(await agent.pay('82.00', {}, { key: 'k' })).toMatchObject({
      status: 202,
      body: { status: 'paid' },
    });
    expect(await outlay.transfersTo(agent.receiver)).toMatchObject([{ amount: '82.00' }]);
    expect((await approver.must('GET', `/v1/trace/${held.body.id}`)).review).toMatchObject({
      by: { name: 'duty-approver' },
      note: 'Quote seen.',
    });
  });

  it('frees a rejected hold, and pays none under a mandate that was stopped meanwhile', async () => {
    const agent = await outlay.newAgent(terms);
    const review = ({ body }, answer) => outlay.admin.post(`/v1/payments/${body.id}/${answer}`);
    expect((await review(await agent.pay('82.00'), 'reject')).body.status).toBe('rejected');
    const held = await agent.pay('82.00');
    await change(agent, 'pause');
    expect((await review(held, 'approve')).body.detail).toContain('stays held');
    await change(agent, 'revoke');
    expect((await review(held, 'approve')).status).toBe(409);
    expect([await agent.budget(), await outlay.transfersTo(agent.receiver)]).toMatchObject([
      { remaining: '100.00' },
      [],
    ]);
  });
});

describe('a mandate over its life', () => {
  it('pays an invoice once across keys, tasks and amendments, unless the payment failed', async () => {
    const agent = await outlay.newAgent();
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'decline', times: 1 });
    expect((await agent.pay('30.00', { invoice: 'INV-7' }, { wait: 30 })).body.status).toBe('failed');
    expect((await agent.pay('30.00', { invoice: 'INV-7' }, { wait: 30 })).body.status).toBe('paid');
    expect(ruleOf(await (await agent.openTask()).pay('30.00', { invoice: ' inv-7' }))).toBe(
      'amount/duplicate',
    );

    const terms = officeTerms(agent.mandate.agent, { maxTotal: '200.00', supersedes: agent.mandate.id });
    const amended = new Agent(agent.api, await outlay.admin.must('POST', '/v1/mandates', terms));
    expect(amended.mandate.budget).toMatchObject({ total: '200.00', spent: '30.00' });
    expect([
      ruleOf(await agent.pay('1.00')),
      ruleOf(await amended.pay('30.00', { invoice: 'INV-7' })),
    ]).toEqual(['mandate/superseded', 'amount/duplicate']);
    expect((await outlay.admin.post('/v1/mandates', { ...terms, maxTotal: '300.00' })).status).toBe(409);
    expect((await change(agent, 'revoke')).body.detail).toContain(amended.mandate.id);
  });

  it('stays revoked when it is registered again, and says what may still complete', async () => {
    const agent = await outlay.newAgent();
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'pending', times: 1 });
    const { body } = await agent.pay('30.00');
    await eventually(async () =>
      expect((await agent.api.must('GET', `/v1/payments/${body.id}`)).status).toBe('pending'),
    );
    expect((await change(agent, 'revoke')).body.inFlight).toMatchObject([{ id: body.id, amount: '30.00' }]);
    const again = await outlay.admin.post('/v1/mandates', officeTerms(agent.mandate.agent));
    expect(again).toMatchObject({
      status: 200,
      body: { id: agent.mandate.id, status: 'revoked', budget: { remaining: '69.40' } },
    });
  });

  it("resets a daily limit at midnight UTC, not at the host's", async () => {
    const agent = await outlay.newAgent({ limits: [{ period: 'day', maxAmount: '5.00' }] });
    expect((await agent.pay('6.00')).body).toMatchObject({
      reason: 'period',
      remaining: '5.00',
      resetsAt: expect.stringMatching(/T00:00:00.000Z$/),
    });
  });

  it('holds a proposal to its evidence, in a dry run that reserves nothing', async () => {
    const agent = await outlay.newAgent({ requireEvidence: true });
    const check = async (text, invoice = undefined) =>
      ruleOf(
        await agent.api.post(
          '/v1/checks',
          agent.proposal('6.40', text && { invoice, evidence: [{ source: 'page', text }] }),
        ),
      );
    expect([
      await check(undefined),
      await check('bookshop 16,40'),
      await check('6,40'),
      await check('The Corner Bookshop: €6.40'),
      await check('<b>The Corner</b> Bookshop, invoice 3107: =E2=82=AC6.40', 'INV-3108'),
    ]).toEqual([
      'evidence/missing',
      'evidence/amount_not_found',
      'evidence/payee_not_found',
      'ALLOW',
      'evidence/invoice_not_found',
    ]);
    expect(await agent.budget()).toMatchObject({ remaining: '100.00' });
    await eventually(async () =>
      expect(await exportedEvents(outlay, 'check.recorded', agent)).toHaveLength(5),
    );
  });
});

it('filters and pages lists', async () => {
  const agent = await outlay.newAgent({ approvalAbove: '10.00' });
  const task = await agent.openTask({ task: 'toner' });
  const answers = [
    await agent.pay('1.00'),
    await task.pay('20.00'),
    await agent.pay('1.00', { intent: 'gift' }),
    await agent.pay('99.00'),
  ];
  const ids = answers.map(({ body }) => body.id);
  const listed = async (query, list = 'payments') =>
    (await outlay.admin.must('GET', `/v1/${list}?agent=${agent.mandate.agent}&${query}`)).items.map(
      ({ id }) => id,
    );
  expect(await listed('')).toEqual(ids.toReversed());
  for (const query of [
    'task=toner',
    `task=${task.mandate.id}`,
    `mandateId=${task.mandate.id}`,
    'verdict=HOLD',
    'status=held',
  ])
    expect(await listed(query)).toEqual([ids[1]]);
  expect(await listed('rule=intent')).toEqual([ids[2]]);
  expect(await listed(`from=${answers[1].body.decidedAt}&to=${answers[2].body.decidedAt}`)).toEqual([
    ids[2],
    ids[1],
  ]);
  const { next } = await agent.api.must('GET', '/v1/payments?limit=3');
  expect(await agent.api.must('GET', `/v1/payments?limit=3&cursor=${next}`)).toMatchObject({
    items: [{ id: ids[0] }],
    next: null,
  });
  await change(agent, 'pause');
  expect(await listed('status=paused', 'mandates')).toEqual([task.mandate.id, agent.mandate.id]);
  expect([await listed('task=toner', 'mandates'), await listed('kind=root', 'mandates')]).toEqual([
    [task.mandate.id],
    [agent.mandate.id],
  ]);
});
