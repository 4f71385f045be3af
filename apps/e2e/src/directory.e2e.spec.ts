import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import writeXlsxFile from 'write-excel-file/node';
import { stringify } from 'yaml';
import { verifyReceipt } from '#client';
import { Agent, eventually, officeTerms, runOutlay, sharedOutlay, type Outlay } from '#testing';
import { suppliedAgent, supplier, unique } from './directory.fixture.js';
import { exportedEvents } from './ledger-export.fixture.js';

let outlay: Outlay;
beforeAll(async () => {
  outlay = await sharedOutlay();
});

const get = (path) => outlay.admin.must('GET', `/v1/${path}`);
const register = (terms, query = '') => outlay.admin.post(`/v1/mandates${query}`, terms);
const answerTo = async (paying) =>
  ((answer) => (answer.rule ? `${answer.rule}/${answer.reason}` : answer.verdict))((await paying).body);
const runAs = (api, ...args) => runOutlay(args, { OUTLAY_URL: api.url, OUTLAY_KEY: api.key });

function file(name, content) {
  const path = join(outlay.folder, name);
  writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content));
  return path;
}

describe('a named mandate', () => {
  it('keeps its name, idempotency keys, tasks and holds through amendments', async () => {
    const agent = await suppliedAgent(outlay, { approvalAbove: '10.00' });
    const paid = (await agent.pay('5.00', {}, { key: 'first', wait: 30 })).body;
    const task = await agent.openTask({ maxTotal: '50.00' });
    task.mandate.payees = agent.mandate.payees;
    const [kept, ended] = [(await task.pay('15.00')).body, (await agent.pay('35.00')).body];
    expect(await register({ ...agent.terms, maxTotal: '99.00' })).toMatchObject({
      status: 409,
      body: { detail: expect.stringContaining(agent.firstId) },
    });

    const preview = await agent.amend({ maxPerPayment: '20.00' }, '?dryRun=true');
    expect(preview).toMatchObject({
      dryRun: true,
      changes: [{ field: 'maxPerPayment', from: '40.00', to: '20.00' }],
      stopped: { holds: [{ id: ended.id }], tasks: [] },
    });
    expect([(await get(`mandates/${agent.name}`)).id, (await get(`payments/${ended.id}`)).status]).toEqual([
      agent.firstId,
      'held',
    ]);
    const second = await agent.amend({ maxPerPayment: '20.00' });
    expect(second).toMatchObject({
      id: preview.id,
      stopped: preview.stopped,
      budget: { spent: '5.00', reserved: '15.30' },
    });
    expect((await agent.amend({ maxPerPayment: '20.00' })).id).toBe(second.id);

    expect(await get(`payments/${ended.id}`)).toMatchObject({
      status: 'rejected',
      review: { by: { role: 'system' } },
      statusDetail: expect.stringContaining('new cap'),
    });
    expect((await agent.pay('5.00', {}, { key: 'first' })).body.id).toBe(paid.id);
    expect([await answerTo(task.pay('1.00')), await answerTo(task.pay('25.00'))]).toEqual([
      'ALLOW',
      'amount/per_payment',
    ]);
    expect((await agent.pay('1.00', { mandateId: agent.firstId })).body.message).toContain(second.id);
    expect((await agent.approver.must('POST', `/v1/payments/${kept.id}/approve`)).status).toBe('approved');
    await eventually(async () =>
      expect((await get(`mandates/${agent.firstId}`)).budget).toMatchObject({
        spent: '20.00',
        reserved: '0.00',
      }),
    );
    expect((await get(`mandates?name=${agent.name}`)).items).toHaveLength(3);
    expect((await get(`mandates?parentId=${agent.name}&status=active`)).items).toMatchObject([
      { id: task.mandate.id, parentId: second.id },
    ]);
    expect((await get(`payments?mandateName=${agent.name}`)).items).toHaveLength(6);

    await outlay.admin.must('POST', `/v1/mandates/${agent.name}/pause`);
    expect(await answerTo(task.pay('1.00'))).toBe('mandate/paused');
    await outlay.admin.must('POST', `/v1/mandates/${agent.name}/revoke`);
    expect(await answerTo(agent.pay('1.00'))).toBe('mandate/revoked');
    expect((await register({ ...agent.terms, nonce: 'anew' })).status).toBe(201);
    expect([await answerTo(agent.pay('1.00')), await answerTo(task.pay('1.00'))]).toEqual([
      'ALLOW',
      'mandate/revoked',
    ]);
  });

  it("can be made of an unnamed one, whose holds end as a revoked one's do", async () => {
    const [agent, revoked] = [
      await outlay.newAgent({ approvalAbove: '1.00' }),
      await outlay.newAgent({ approvalAbove: '1.00' }),
    ];
    const [held, other, task] = [
      (await agent.pay('40.00')).body,
      (await revoked.pay('2.00')).body,
      await agent.openTask(),
    ];
    expect((await register(officeTerms(agent.mandate.agent), '?dryRun=true')).body.warnings).toEqual([
      expect.stringContaining(agent.mandate.id),
    ]);
    const { body } = await register(
      officeTerms(agent.mandate.agent, { name: unique('named'), supersedes: agent.mandate.id }),
    );
    expect(body).toMatchObject({
      budget: { reserved: '0.00' },
      stopped: { holds: [{ id: held.id }], tasks: [{ id: task.mandate.id }] },
    });
    expect(
      (await register(officeTerms(agent.mandate.agent, { supersedes: body.id }))).body.errors,
    ).toMatchObject([{ field: 'name' }]);
    await outlay.admin.must('POST', `/v1/mandates/${revoked.mandate.id}/revoke`);
    await eventually(async () =>
      expect((await outlay.run('trace', other.id)).stdout).toContain(
        'the mandate no longer allowed it. Its mandate was revoked.',
      ),
    );
  });

  it('ends only the holds that new terms forbid, and of those that do not all fit the newest', async () => {
    const agent = await suppliedAgent(
      outlay,
      { approvalAbove: '1.00', requireEvidence: true },
      { maxAmount: '99.00' },
    );
    const hold = async (amount) =>
      (await agent.pay(amount, { evidence: [{ source: 'mail', text: `${agent.payeeId} ${amount}` }] })).body
        .id;
    const [large, older, newer] = [await hold('40.00'), await hold('10.00'), await hold('15.00')];
    await outlay.admin.must('POST', `/v1/payments/${older}/erase`);
    const small = {
      name: unique('small'),
      currency: 'EUR',
      limits: [{ period: 'year', maxAmount: '20.00' }],
    };
    await outlay.admin.must('POST', '/v1/budgets', small);
    const endedBy = async (changes) =>
      (await agent.amend({ maxPerPayment: '20.00', ...changes }, '?dryRun=true')).stopped.holds.map(
        ({ id }) => id,
      );
    expect([await endedBy({ maxTotal: '30.00' }), await endedBy({ budgets: [small.name] })]).toEqual([
      [large],
      [large, newer],
    ]);
  });

  it('still shows a task its payees when they move into the directory', async () => {
    const agent = await suppliedAgent(outlay);
    const { groups, ...listed } = supplier(agent.payeeId, []);
    await agent.amend({ payees: [listed], payeeGroups: undefined });
    const { api, mandate } = await agent.openTask();
    await agent.amend({});
    expect(await api.must('GET', `/v1/mandates/${mandate.id}`)).toMatchObject({
      payees: [],
      payeeIds: [listed.id],
    });
    expect((await api.must('GET', '/v1/payees')).items).toMatchObject([{ id: listed.id }]);
  });

  it('sends the budget notice when its cap is lowered past 80% of use', async () => {
    const agent = await suppliedAgent(outlay);
    await agent.pay('40.00');
    await agent.amend({ maxTotal: '45.00' });
    await eventually(async () =>
      expect(await exportedEvents(outlay, 'budget.nearly-used', agent)).toMatchObject([
        { data: { budget: { remaining: '4.20' } } },
      ]),
    );
  });

  it('follows a folder, shows the difference first, and refills nothing on the way back', async () => {
    const name = unique('folder');
    mkdirSync(join(outlay.folder, name));
    const terms = officeTerms(name, {
      name,
      budgets: [name],
      validFrom: '2020-01-01',
      validUntil: '2099-12-31 12:00:00Z',
    });
    file(`${name}/budget.yaml`, {
      name,
      currency: 'EUR',
      limits: [{ period: 'quarter', maxAmount: '500.00' }],
    });
    await outlay.run('keygen', '--out', join(outlay.folder, 'issuer.key'));
    await outlay.run('issuer', 'add', 'treasury', join(outlay.folder, 'issuer.key.pub'));
    const apply = async (changes, ...flags) => {
      file(`${name}/terms.yml`, { ...terms, ...changes });
      const { stdout, stderr } = await outlay.run(
        'mandate',
        'apply',
        join(outlay.folder, name),
        '--key',
        join(outlay.folder, 'issuer.key'),
        ...flags,
      );
      return stdout + stderr;
    };
    expect(await apply({}, '--dry-run')).toContain('2 to change');
    expect((await outlay.admin.get(`/v1/budgets/${name}`)).status).toBe(404);
    expect(await apply({})).toContain('2 changed');
    await new Agent(await outlay.keyFor('agent', name), await get(`mandates/${name}`)).pay(
      '30.00',
      {},
      { wait: 30 },
    );
    expect(await apply({ maxTotal: '200.00' })).toMatch(
      /- maxTotal: "100.00"\n +\+ maxTotal: "200.00"[^]*1 changed/,
    );
    expect(await apply({})).toContain('1 changed');
    expect(await apply({})).toContain('Nothing to change');
    expect(await get(`mandates/${name}`)).toMatchObject({
      issuer: 'treasury',
      budget: { remaining: '69.40' },
    });
  });
});

describe('the directory', () => {
  it('pays a payee that an agent asked for only once a second person approves, and only to the approved account', async () => {
    const agent = await suppliedAgent(outlay, { approvalAbove: '10.00' });
    const details = supplier(unique('new'), [agent.name]);
    const { id } = details;
    const pay = (amount) => agent.pay(amount, { payee: id }, { wait: 30 });
    expect(await agent.api.post('/v1/payees', { ...details, reasoning: 'It sent an offer.' })).toMatchObject({
      status: 201,
      body: { status: 'pending' },
    });
    expect(await answerTo(pay('1.00'))).toBe('payee/pending');
    await agent.approver.must('POST', `/v1/payees/${id}/approve`);
    const [paid, held] = [(await pay('1.00')).body, (await pay('11.00')).body];
    expect(
      verifyReceipt(paid.receipt, await outlay.admin.must('GET', '/.well-known/jwks.json')).verdict,
    ).toBe('ALLOW');

    const changed = { ...details, account: 'new@elsewhere.example' };
    await agent.approver.must('POST', '/v1/payees', changed);
    expect(
      (await agent.api.post('/v1/payees', { ...details, account: 'third@elsewhere.example' })).status,
    ).toBe(409);
    expect((await outlay.run('payee', 'show', id)).stdout).toMatch(
      new RegExp(`Account +${details.account} +${changed.account}`),
    );
    const meanwhile = (await pay('2.00')).body;
    expect(meanwhile).toMatchObject({ verdict: 'HOLD', reason: 'account_change' });
    await agent.approver.must('POST', `/v1/payments/${meanwhile.id}/approve`);
    await outlay.admin.must('GET', `/v1/payments/${meanwhile.id}?wait=30`);
    const namesake = await outlay.keyFor('admin', (await agent.approver.must('GET', '/v1/me')).name);
    expect((await namesake.post(`/v1/payees/${id}/approve`)).status).toBe(403);
    expect((await outlay.admin.must('POST', '/v1/payees/approve', { ids: [id] })).items).toMatchObject([
      { result: 'refused' },
    ]);
    expect((await outlay.run('payee', 'approve', id, '--account', changed.account)).status).toBe(0);
    expect(await get(`payments/${held.id}`)).toMatchObject({
      status: 'rejected',
      statusDetail: expect.stringContaining('account has changed'),
    });
    expect((await pay('3.00')).body.payeeVersion).toBe(2);
    const amountsTo = async (account) => (await outlay.transfersTo(account)).map(({ amount }) => amount);
    expect([await amountsTo(details.account), await amountsTo(changed.account)]).toEqual([
      ['1.00', '2.00'],
      ['3.00'],
    ]);

    const waiting = (await pay('12.00')).body;
    await outlay.run('payee', 'suspend', id);
    expect(await answerTo(pay('1.00'))).toBe('payee/suspended');
    expect((await agent.approver.post(`/v1/payments/${waiting.id}/approve`)).body.detail).toContain(
      'payee is suspended',
    );

    const bundle = join(outlay.folder, 'bundle.jsonl');
    expect((await outlay.run('trace', paid.id, '--bundle', bundle)).stdout).toContain(
      `Version 1, ${details.account}`,
    );
    expect([
      readFileSync(bundle, 'utf8').includes(agent.payeeId),
      (await runOutlay(['verify', bundle, '--key', outlay.access.ledgerKey])).status,
    ]).toEqual([false, 0]);
  });

  it("shows an agent only its own groups' payees, narrows a task to some, and bounds its requests", async () => {
    const [agent, other] = [await suppliedAgent(outlay), await suppliedAgent(outlay)];
    expect((await agent.api.must('GET', '/v1/payees')).items).toMatchObject([{ id: agent.payeeId }]);
    expect((await agent.api.get(`/v1/payees/${other.payeeId}`)).status).toBe(404);
    expect(
      (
        await agent.api.post(
          '/v1/payees',
          supplier(other.payeeId, [agent.name], { account: 'x@elsewhere.example' }),
        )
      ).bytes.toString(),
    ).not.toContain(other.receiver);
    const [narrow, wrong] = [
      await agent.openTask({ payees: [agent.payeeId] }),
      await agent.openTask({ payees: ['nobody'] }),
    ];
    const payee = agent.payeeId;
    expect([
      await answerTo(narrow.pay('1.00', { payee })),
      await answerTo(wrong.pay('1.00', { payee })),
    ]).toEqual(['ALLOW', 'payee/not_listed']);
    const asked = await Promise.all(
      Array.from({ length: 25 }, () => agent.api.post('/v1/payees', supplier(unique('many'), [agent.name]))),
    );
    expect(asked.filter(({ status }) => status === 201)).toHaveLength(20);
  });

  it('pays an invoice once across mandates and currencies, however it is spelled', async () => {
    const euros = await suppliedAgent(outlay);
    const dollars = await outlay.newAgent({ currency: 'USD', payeeGroups: [euros.name] });
    const payee = euros.payeeId;
    const answers = await Promise.all(
      [
        euros.pay('1.00', { invoice: 'RE-2027 17' }),
        dollars.pay('1.00', { payee, invoice: 're\u20132027-17' }),
        dollars.pay('1.00', { payee, invoice: 'RE202717' }),
      ].map(answerTo),
    );
    expect(answers.sort()).toEqual(['ALLOW', 'amount/duplicate', 'amount/duplicate']);
  });

  it('remembers the invoices that were paid while terms listed the payee themselves', async () => {
    const agent = await suppliedAgent(outlay, { payees: null });
    const payee = agent.payeeId;
    const { groups, ...listed } = supplier(payee, []);
    const [before, other] = [await outlay.newAgent({ payees: [listed] }), await outlay.newAgent()];
    const dashes = Array.from({ length: 0x11000 }, (_, code) => String.fromCodePoint(code))
      .filter((character) => /\p{Dash}/u.test(character))
      .join('');
    expect([
      await answerTo(before.pay('1.00', { invoice: `RE${dashes}1` })),
      await answerTo(other.pay('1.00', { invoice: 'RE-2' })),
      await answerTo(agent.pay('1.00', { invoice: 're 1' })),
      await answerTo(agent.pay('1.00', { invoice: 'RE-2' })),
    ]).toEqual(['ALLOW', 'ALLOW', 'amount/duplicate', 'ALLOW']);
  });

  it('lifts no suspension among many approvals, unless the approver names the request', async () => {
    const { api, approver, name, payeeId } = await suppliedAgent(outlay);
    await approver.must('POST', `/v1/payees/${payeeId}/suspend`);
    const { version } = await api.must('POST', '/v1/payees', supplier(payeeId, [name]));
    const approve = async (more) =>
      (await approver.must('POST', '/v1/payees/approve', { ids: [payeeId], ...more })).items;
    expect((await outlay.run('payee', 'list', '--group', name)).stdout).toContain('pending (SUSPENDED)');
    expect(await approve()).toMatchObject([
      { result: 'refused', detail: expect.stringContaining('suspended') },
    ]);
    expect(await approve({ versions: [version] })).toMatchObject([{ result: 'approved' }]);
  });

  it('imports CSV and xlsx as people save them, and approves many at once', async () => {
    const group = unique('import');
    const rows = [
      ['Supplier ID', 'Name', 'E-Mail', 'Phone'],
      ['müller', 'Müller, Söhne & Co', 'pay@mueller.example', '1'],
      ['007', 'Bond', ' bond@example.com ', ''],
    ];
    const csv = `Our suppliers\r\n${rows.map((row) => row.join(';')).join('\r\n')}\r\n;;;\r\n`;
    const workbook = await writeXlsxFile(rows.map((row) => row.map((value) => ({ value })))).toBuffer();
    const imported = async (name, content) =>
      (await outlay.run('payee', 'import', file(name, content), '--group', group)).stdout;
    expect(await imported('ansi.csv', iconv.encode(csv, 'windows-1252'))).toContain('2 new payees');
    expect(await imported('unicode.txt', iconv.encode(csv.replaceAll(';', '\t'), 'utf-16'))).toContain(
      '2 unchanged',
    );
    expect(await imported('book.xlsx', workbook)).toContain('2 unchanged');
    expect(
      await outlay.run(
        'payee',
        'import',
        file('bad.csv', 'id,name,account\nok,Fine,a@b.example\nbad,Bad,DE89 3704\n'),
        '--group',
        group,
      ),
    ).toMatchObject({ status: 2, stderr: expect.stringContaining('line 3: account must be') });
    expect((await outlay.run('payee', 'approve', '--all', '--group', group)).stdout).toContain(
      '0 approved, 2 refused',
    );
    expect(
      (await runAs(await outlay.keyFor('approver'), 'payee', 'approve', '--all', '--group', group)).stdout,
    ).toContain('2 approved');
    expect((await get(`payees?group=${group}&search=SÖHNE`.replace('Ö', '%C3%B6'))).items).toMatchObject([
      { id: 'müller', name: 'Müller, Söhne & Co', status: 'approved' },
    ]);
  });
});

describe('budgets and limits', () => {
  it('share one budget between agents, and give back what is freed', async () => {
    const first = await suppliedAgent(outlay, { approvalAbove: '20.00' }, { maxAmount: '50.00' });
    const second = await outlay.newAgent({ budgets: [first.name] });
    const held = (await first.pay('30.00')).body;
    expect(await answerTo(second.pay('15.00'))).toBe('ALLOW');
    expect((await second.pay('6.00')).body).toMatchObject({
      rule: 'amount',
      reason: 'budget',
      remaining: '4.10',
    });
    expect((await get(`budgets/${first.name}`)).limitUsage).toMatchObject([
      { usedAmount: '45.90', byAgent: [{ agent: first.name, usedAmount: '30.60' }, { usedAmount: '15.30' }] },
    ]);
    await first.approver.must('POST', `/v1/payments/${held.id}/reject`);
    expect(await answerTo(second.pay('34.01'))).toBe('ALLOW');
    expect(
      (await register(officeTerms('x', { currency: 'USD', budgets: [first.name, 'none'] }))).body.errors,
    ).toMatchObject([{ field: 'budgets[1]' }]);
  });

  it('count by payee and by capture', async () => {
    const payees = [
      ...officeTerms('a').payees,
      { id: 'customers', name: 'Customers', rail: 'refund', anyCapture: true },
    ];
    const agent = await outlay.newAgent({
      payees,
      approvalAbove: '0.00',
      limits: [
        { per: 'capture', maxAmount: '10.00' },
        { period: 'year', per: 'payee', maxCount: 3 },
      ],
    });
    const refund = (amount, captureId) => answerTo(agent.pay(amount, { payee: 'customers', captureId }));
    expect([
      await refund('6.00', 'A'),
      await refund('6.00', 'A'),
      await refund('6.00', 'B'),
      await refund('4.00', 'A'),
      await refund('1.00', 'C'),
    ]).toEqual(['HOLD', 'amount/period', 'HOLD', 'HOLD', 'amount/count']);
    expect(await answerTo(agent.pay('20.00'))).toBe('HOLD');
  });
});

describe('a backtest', () => {
  it('replays proposals and checks with running totals, says what it could not judge, and reserves nothing', async () => {
    const agent = await suppliedAgent(outlay);
    const evidence = [{ source: 'offer', text: `${agent.payeeId}: 30.00` }];
    const ids = [];
    for (const amount of ['30.00', '30.00', '30.00', '30.00'])
      ids.push((await agent.pay(amount, { evidence })).body.id);
    await agent.api.must('POST', '/v1/checks', agent.proposal('5.00'));
    await outlay.admin.must('POST', `/v1/payments/${ids[0]}/erase`);
    const backtest = (changes) =>
      outlay.admin.must('POST', '/v1/backtests', {
        terms: { ...agent.terms, ...changes },
        mandateId: agent.name,
      });
    expect(
      await backtest({
        maxTotal: '500.00',
        approvalAbove: '10.00',
        limits: [{ period: 'year', maxAmount: '64.00' }],
      }),
    ).toMatchObject({
      counts: { ALLOW: 0, HOLD: 2, DENY: 3 },
      changed: [
        { id: ids[0], old: { verdict: 'ALLOW' }, new: { verdict: 'HOLD' } },
        { id: ids[1] },
        { id: ids[2], new: { verdict: 'DENY', rule: 'amount', reason: 'period' } },
        { amount: '5.00' },
      ],
    });
    expect(await backtest({ requireEvidence: true })).toMatchObject({
      changed: [{ new: { reason: 'missing' } }],
      notJudged: [{ id: ids[0], rule: 'evidence' }],
    });
    expect(
      (await outlay.run('mandate', 'backtest', file('draft.yaml', { ...agent.terms, maxTotal: '122.40' })))
        .stdout,
    ).toMatch(/Under the draft +4 +0 +1/);
    expect((await agent.budget()).remaining).toBe('8.20');
  });

  it("can count an agent's checks as if they had been paid", async () => {
    const agent = await suppliedAgent(outlay);
    for (let nth = 0; nth < 4; nth++) await agent.api.must('POST', '/v1/checks', agent.proposal('30.00'));
    const backtest = (countChecks) =>
      outlay.admin.must('POST', '/v1/backtests', { terms: agent.terms, mandateId: agent.name, countChecks });
    expect([(await backtest(false)).counts.DENY, (await backtest(true)).counts.DENY]).toEqual([0, 1]);
  });
});

describe('tiers', () => {
  const person = async (name, groups) =>
    outlay.admin.withKey(
      (await outlay.admin.must('POST', '/v1/keys', { name, role: 'approver', groups })).key,
    );

  it('take different people from the right groups, and send nothing before the last', async () => {
    const approvals = [
      { above: '10.00', count: 2 },
      { above: '30.00', count: 1, groups: ['treasury'] },
    ];
    const agent = await outlay.newAgent({ approvals, holdFor: 'P4D' });
    const [ann, annAgain, bob, cat] = [
      await person('Ann'),
      await person('ann'),
      await person('Bob'),
      await person('Cat', ['treasury']),
    ];
    const held = (await agent.pay('35.00')).body;
    expect(Date.parse(held.holdExpiresAt) - Date.parse(held.decidedAt)).toBe(4 * 86_400_000);
    const approve = (api) => api.post(`/v1/payments/${held.id}/approve`);
    expect(await approve(ann)).toMatchObject({
      status: 200,
      body: { status: 'held', approvals: { required: 2, given: 1 } },
    });
    expect([(await approve(ann)).status, (await approve(annAgain)).status]).toEqual([409, 409]);
    expect((await approve(bob)).body).toMatchObject({
      status: 'held',
      statusMessage: expect.stringContaining('one person from treasury'),
    });
    const waitsFor = async (api) =>
      (await api.must('GET', '/v1/approvals?limit=500')).items.map(({ id }) => id);
    expect([(await waitsFor(ann)).includes(held.id), (await waitsFor(cat)).at(-1)]).toEqual([false, held.id]);
    expect(await outlay.transfersTo(agent.receiver)).toEqual([]);
    expect((await runAs(cat, 'approval', 'approve', held.id)).stdout).toContain('3 of 3');
    expect((await get(`payments/${held.id}?wait=30`)).status).toBe('paid');
    expect((await outlay.run('trace', held.id)).stdout).toMatch(
      /Approved by Ann[^]+Approved by Bob[^]+Approved by Cat/,
    );

    const second = (await agent.pay('11.00')).body;
    await ann.must('POST', `/v1/payments/${second.id}/approve`);
    expect((await bob.must('POST', `/v1/payments/${second.id}/reject`)).status).toBe('rejected');
  });

  it('cannot be avoided by splitting, by a task, or by holding before an amendment', async () => {
    const agent = await suppliedAgent(outlay, { approvals: [{ above: '10.00', count: 1, within: 'P1D' }] });
    const task = await agent.openTask();
    const answers = await Promise.all(
      [agent, task, agent].map((each) => each.pay('10.00', { payee: agent.payeeId })),
    );
    expect(answers.map(({ body }) => body.verdict).sort()).toEqual(['ALLOW', 'HOLD', 'HOLD']);
    for (const approvals of [[], [{ above: '20.00', count: 1 }]])
      expect(
        (await agent.api.post(`/v1/mandates/${agent.name}/tasks`, { task: 'weaker', approvals })).status,
      ).toBe(400);
    await agent.amend({ approvals: [{ above: '5.00', count: 2 }] });
    const { id } = answers.find(({ status }) => status === 202).body;
    expect(await agent.approver.must('POST', `/v1/payments/${id}/approve`)).toMatchObject({
      status: 'held',
      approvals: { required: 2, given: 1 },
    });
  });
});

it('leaves a ledger that the offline audit accepts', async () => {
  await eventually(async () => expect(await get('ledger/verify')).toMatchObject({ intact: true, behind: 0 }));
  const exported = file('ledger.jsonl', (await outlay.admin.get('/v1/ledger/export')).bytes);
  const { stdout } = await runOutlay(['verify', exported, '--key', outlay.access.ledgerKey, '--json']);
  expect(JSON.parse(stdout)).toMatchObject({
    intact: true,
    pending: [],
    unchecked: expect.not.arrayContaining([expect.stringMatching(/left out|newer/)]),
  });
});
