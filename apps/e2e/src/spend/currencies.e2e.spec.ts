import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { Agent, describeIn, eventually, InProcessOutlay, officeTerms, TEST_POSTGRES, until } from '#testing';
import { unique } from '../directory.fixture.js';
import { sendRun } from '../runs/runs.fixture.js';

const DAY_MS = 86_400_000;
const dayIn = (days) => new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10);

describeIn('postgres')('a company that pays in several currencies', () => {
  const notices = [];
  const receiver = createServer(async (request, response) => {
    notices.push(JSON.parse(Buffer.concat(await request.toArray()).toString()));
    response.writeHead(204).end();
  });
  let outlay, finance;

  const setRate = (from, to, rate, more = {}) => finance.post('/v1/rates', { from, to, rate, ...more });
  const used = async (name) => (await finance.must('GET', `/v1/budgets/${name}`)).limitUsage[0].usedAmount;
  const spend = (query) =>
    finance.must('GET', `/v1/spend?${new URLSearchParams({ from: dayIn(-60), ...query })}`);
  const paid = async (agent, amount, more) => (await agent.pay(amount, more, { wait: 30 })).body;

  async function budgetOf(maxAmount, currency = 'EUR') {
    const name = unique('budget');
    await finance.must('POST', '/v1/budgets', { name, currency, limits: [{ rolling: 'P300D', maxAmount }] });
    return name;
  }

  beforeAll(async () => {
    await once(receiver.listen(0, '127.0.0.1'), 'listening');
    const host = `127.0.0.1:${receiver.address().port}`;
    outlay = await InProcessOutlay.start(TEST_POSTGRES, { OUTLAY_NOTIFICATION_HOSTS: host });
    // So that no test spans two days.
    await outlay.advanceClock(DAY_MS - (Date.now() % DAY_MS) + 3_600_000);
    finance = await outlay.keyFor('finance');
    await outlay.admin.must('POST', '/v1/notifications/receivers', {
      name: 'CFO',
      url: `http://${host}`,
      kinds: ['budget'],
    });
  });
  afterAll(async () => {
    await outlay?.stop();
    receiver.close().closeAllConnections();
  });

  it('denies a payment while there is no rate, and says so beforehand', async () => {
    const agent = await outlay.newAgent({ currency: 'USD', budgets: [await budgetOf('50.00')] });
    expect(agent.mandate.warnings).toEqual([expect.stringContaining('no current rate from USD')]);
    expect((await agent.pay('1.00')).body).toMatchObject({ rule: 'amount', reason: 'no_rate' });
    expect((await outlay.run('rate', 'list')).stdout).toContain('USD to EUR: no rate');
  });

  it("takes the central bank's file, and asks before a rate that is far from the last", async () => {
    const file = join(outlay.folder, 'eurofxref-hist.csv');
    writeFileSync(file, `Date,USD,GBP,\n${dayIn(0)},1.25,0.8,\n${dayIn(-40)},2.0,0.8,\n`);
    expect((await outlay.run('rate', 'import', file)).stdout).toContain('4 were new or changed');
    expect((await outlay.run('rate', 'import', file)).stdout).toContain('0 were new or changed');
    expect(await outlay.run('rate', 'set', 'usd', 'eur', '1.25')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(
        /1 USD = 1.25 EUR is more than a tenth from .*1 EUR = 1.25 USD.*--confirm/,
      ),
    });
    expect((await setRate('GBP', 'USD', '0.64')).status).toBe(409);
    for (const [field, more] of [
      ['rate', { rate: 0.8 }],
      ['rate', { rate: '0' }],
      ['to', { to: 'USD' }],
      ['from', { from: 'XYZ' }],
      ['day', { day: dayIn(2) }],
    ])
      expect((await setRate('USD', 'EUR', '0.8', more)).body.errors).toMatchObject([{ field }]);
  });

  it('asks too before a far rate of another day, and before a far cross rate that displaces a direct one', async () => {
    expect((await setRate('GBP', 'EUR', '125', { day: dayIn(-90) })).status).toBe(409);
    expect((await setRate('GBP', 'EUR', '1.26', { day: dayIn(-90) })).status).toBe(201);
    expect((await setRate('USD', 'TWD', '32', { day: dayIn(-1) })).status).toBe(201);
    expect((await setRate('EUR', 'TWD', '0.025')).body.detail).toContain('the last rate, 1 USD = 32 TWD');
    expect((await setRate('EUR', 'TWD', '40')).status).toBe(201);
    await setRate('EUR', 'SEK', '11', { day: '2020-01-01' });
    expect((await outlay.run('rate', 'list')).stdout).toMatch(/11 SEK.*2020-02-01 \(ran out\)/);
  });

  it('counts each at its rate with its fee, frees what was taken, and warns when it is nearly used', async () => {
    const name = await budgetOf('50.00');
    const [dollars, pounds] = await Promise.all(
      ['USD', 'GBP'].map((currency) =>
        outlay.newAgent({ currency, budgets: [name], approvalAbove: '20.00' }),
      ),
    );
    const held = (await dollars.pay('30.01')).body;
    // 30.01 and 0.61 for the fee, at 0.8.
    expect(await used(name)).toBe('24.50');
    await setRate('USD', 'EUR', '0.85');
    expect((await pounds.pay('20.00')).body.verdict).toBe('ALLOW');
    expect((await dollars.pay('1.00')).body).toMatchObject({ reason: 'budget', remaining: '0.00' });
    await outlay.admin.must('POST', `/v1/payments/${held.id}/reject`);
    await eventually(async () => expect(await used(name)).toBe('25.50'));
    expect((await dollars.pay('29.00')).body).toMatchObject({
      remaining: '28.82',
      message: expect.stringMatching(/Only 24.50 EUR remains.*worth 28.82 USD/),
    });
    expect((await outlay.run('trace', held.id)).stdout).toMatch(
      /50.00 EUR in any[^]*Counted at 1 EUR = 1.25 USD/,
    );
    await until(() =>
      notices.find(({ type, data }) => type === 'budget.nearly_used' && data.budget === name),
    );
  });

  it("tells of a mandate's own limit once", async () => {
    const agent = await outlay.newAgent({ limits: [{ period: 'month', maxAmount: '10.00' }] });
    for (const amount of ['7.00', '1.00', '0.50']) await agent.pay(amount);
    const told = () => notices.filter(({ data }) => data.agent === agent.mandate.agent);
    await until(() => told().length > 0);
    expect(told()).toMatchObject([
      { type: 'budget.nearly_used', data: { usedAmount: '8.50', period: 'month' } },
    ]);
  });

  it('rounds each item of a run, and counts a hold that an amendment adds', async () => {
    const [name, budget] = [unique('named'), await budgetOf('2.15')];
    const terms = officeTerms(name, { name, currency: 'USD', approvalAbove: '0.50' });
    const agent = new Agent(
      await outlay.keyFor('agent', name),
      await outlay.admin.must('POST', '/v1/mandates', terms),
    );
    await agent.pay('1.00');
    await outlay.admin.must('POST', '/v1/mandates', { ...terms, budgets: [budget], supersedes: name });
    expect(await used(budget)).toBe('1.07');
    // Each is 0.3655 with its fee, and so counts as 0.37. Together they would be 1.10.
    const items = Array(3).fill({ payee: 'bookshop', amount: '0.18' });
    const { body } = await sendRun(agent, items, { mandateId: name, currency: 'USD' });
    expect(body.shortfalls).toMatchObject([{ reason: 'budget', missing: '0.03' }]);
    expect(
      (await spend({ by: 'agent,payee,day' })).refusals.filter((row) => row.agent === name),
    ).toMatchObject([
      { payee: null, day: dayIn(0), rule: 'amount', reason: 'budget', count: 1, amount: '0.54' },
    ]);
    const small = await budgetOf('1.10');
    await outlay.admin.must('POST', '/v1/mandates', { ...terms, budgets: [budget, small], supersedes: name });
    await until(() =>
      notices.find(({ type, data }) => type === 'budget.nearly_used' && data.budget === small),
    );
  });

  describe('its report', () => {
    let name, agents;
    const own = (rows) => rows.filter(({ agent }) => agents.some(({ mandate }) => mandate.agent === agent));

    beforeAll(async () => {
      name = await budgetOf('500.00');
      agents = [
        await outlay.newAgent({ currency: 'USD', budgets: [name], approvalAbove: '35.00' }),
        await outlay.newAgent({ currency: 'USD' }),
        await outlay.newAgent({ currency: 'CHF' }),
      ];
      const metadata = { costCode: '=4711' };
      for (const agent of agents) await paid(agent, '10.00', { metadata });
      await agents[0].pay('41.00', { metadata });
      const held = (await agents[0].pay('36.00')).body;
      await outlay.advanceClock(90_000);
      await outlay.admin.must('POST', `/v1/payments/${held.id}/reject`);
      await setRate('USD', 'EUR', '0.9');
    });

    it('gives spending, refusals and holds in the same groups', async () => {
      const { items, refusals, holds } = await spend({
        by: 'agent,mandate,payee,intent,month,metadata.costCode',
      });
      const { agent, id } = agents[0].mandate;
      const keys = {
        agent,
        mandate: id,
        payee: 'bookshop',
        intent: 'purchase',
        month: dayIn(0).slice(0, 7),
        currency: 'USD',
      };
      const coded = { ...keys, 'metadata.costCode': '=4711', count: 1 };
      expect(items).toContainEqual({ ...coded, amount: '10.00', fees: '0.20' });
      expect(own(refusals)).toEqual([{ ...coded, rule: 'amount', reason: 'per_payment', amount: '41.00' }]);
      expect(own(holds)).toMatchObject([
        { ...keys, 'metadata.costCode': null, amount: '36.00', rejected: 1, open: 0 },
      ]);
      expect(own(holds)[0].medianSeconds).toBeGreaterThanOrEqual(90);
    });

    it("converts at each payment's own rate or its day's, and lists the rest apart", async () => {
      const { items, unconverted } = await spend({ by: 'agent', currency: 'EUR' });
      const of = ({ mandate }) => items.find(({ agent }) => agent === mandate.agent);
      expect(agents.map(of)).toMatchObject([
        { amount: '8.50', fees: '0.17' },
        { amount: '9.00', currency: 'EUR' },
        undefined,
      ]);
      expect(await used(name)).toBe('8.67');
      expect(own(unconverted)).toMatchObject([{ currency: 'CHF', amount: '10.00' }]);
    });

    it('is printed and downloaded, and names a key that it does not know', async () => {
      const args = ['spend', '--by', 'agent,metadata.costCode', '--from', dayIn(-1)];
      expect((await outlay.run(...args)).stdout).toMatch(
        /Spent[^]*=4711 +1 +10.00 +CHF[^]*Refused[^]*per_payment[^]*Held/,
      );
      const { bytes } = await finance.get(`/v1/spend?by=agent,metadata.costCode&format=csv`);
      const rows = parse(bytes, { bom: true, relaxColumnCount: true });
      expect(rows[0]).toEqual(['agent', 'metadata.costCode', 'currency', 'count', 'amount', 'fees']);
      expect(rows).toContainEqual([agents[2].mandate.agent, "'=4711", 'CHF', '1', '10.00', '0.20']);
      for (const by of ['colour', 'agent,agent', 'agent;select 1', 'metadata.'])
        expect((await finance.get(`/v1/spend?by=${by}`)).body.errors).toMatchObject([{ field: 'by' }]);
      expect((await spend({ by: "metadata.a'b" })).items[0]).toMatchObject({ "metadata.a'b": null });
    });

    it('has payments that are found by reason and by metadata', async () => {
      const found = async (query) => {
        const { body } = await finance.get(`/v1/payments?agent=${agents[0].mandate.agent}&${query}`);
        return body.items?.map(({ amount }) => amount) ?? body.errors[0].field;
      };
      expect(
        await Promise.all(
          [
            'reason=per_payment',
            'metadata=costCode:%3D4711',
            'metadata.costCode=%3D4711',
            'metadata.costCode=4711',
            'colour=red',
          ].map(found),
        ),
      ).toEqual([['41.00'], ['41.00', '10.00'], ['41.00', '10.00'], [], 'colour']);
    });
  });

  it('tells people, and not the agent, what is unusual about a payment', async () => {
    const name = unique('named');
    const payeesAt = (account) => [{ id: 'bookshop', name: 'Shop', rail: 'payout', account }];
    const approvals = [
      { above: '20.00', count: 1, within: 'PT0S' },
      { above: '31.00', count: 2, within: 'PT0S' },
    ];
    const terms = officeTerms(name, { name, approvals, payees: payeesAt(`${name}@old.example`) });
    const mandate = await outlay.admin.must('POST', '/v1/mandates', terms);
    const agent = new Agent(await outlay.keyFor('agent', name), { ...mandate, id: name });
    await outlay.admin.must('POST', '/v1/mandates', {
      ...terms,
      payees: payeesAt(`${name}@new.example`),
      supersedes: name,
    });
    const first = await paid(agent, '2.00');
    for (let day = 1; day <= 5; day++) {
      await outlay.advanceClock(DAY_MS);
      if (day < 5) await paid(agent, '2.00');
    }
    const { id } = (await agent.pay('30.00')).body;
    expect((await finance.must('GET', `/v1/payments/${id}`)).unusual.map(({ message }) => message)).toEqual([
      expect.stringContaining(`It was ${name}@old.example.`),
      expect.stringContaining("15 times this payee's usual 2.00 EUR"),
      expect.stringContaining('within 5% of 31.00 EUR'),
      expect.stringContaining('15 times its usual 2.00 EUR, the median of 5 days'),
    ]);
    expect((await agent.api.must('GET', `/v1/payments/${id}`)).unusual).toBeUndefined();
    expect((await outlay.run('approval', 'show', id)).stdout).toContain('What is unusual');
    const { unusual } = await spend({ unusual: 'true' });
    expect(unusual.find((each) => each.id === first.id).facts[0].kind).toBe('first_payment');
  });

  it("takes what is usual from no open hold, and tells a run's approver too", async () => {
    const account = `${unique('new')}@example.com`;
    const agent = await outlay.newAgent({
      approvalAbove: '3.00',
      payees: [{ id: 'bookshop', name: 'Shop', rail: 'payout', account }],
    });
    const kindsOf = async (amount) => {
      const { id } = (await agent.pay(amount)).body;
      return (await finance.must('GET', `/v1/payments/${id}`)).unusual.map(({ kind }) => kind);
    };
    for (const amount of ['4.00', '4.01']) expect(await kindsOf(amount)).toEqual(['first_payment']);
    for (const amount of ['0.10', '0.11', '0.12']) await paid(agent, amount);
    for (const amount of ['4.02', '4.03']) expect(await kindsOf(amount)).toEqual(['above_usual_amount']);
    const run = (await sendRun(agent, [{ payee: 'bookshop', amount: '5.50' }])).body;
    expect((await outlay.run('run', 'show', run.id)).stdout).toMatch(
      /Unusual items[^]*50 times this payee's usual 0.11/,
    );
  });

  it('gives refusals in yen without decimals', async () => {
    const agent = await outlay.newAgent({ currency: 'JPY', maxPerPayment: '40', maxTotal: '100' });
    await agent.pay('41');
    const { refusals } = await spend({});
    expect(refusals.find(({ currency }) => currency === 'JPY').amount).toBe('41');
  });

  it('warns a week before a rate runs out, denies after it, and lets a hold keep its own', async () => {
    const agent = await outlay.newAgent({
      currency: 'GBP',
      budgets: [await budgetOf('50.00')],
      approvalAbove: '5.00',
      holdFor: 'P30D',
    });
    await outlay.advanceClock(26 * DAY_MS);
    const held = (await agent.pay('6.00')).body;
    expect(held.verdict).toBe('HOLD');
    await until(() =>
      notices.find(({ type, data }) => type === 'rate.needed' && data.from === 'GBP' && data.usableUntil),
    );
    await outlay.advanceClock(DAY_MS);
    expect((await agent.pay('1.00')).body).toMatchObject({
      reason: 'no_rate',
      message: expect.stringContaining('31 days old'),
    });
    await outlay.admin.must('POST', `/v1/payments/${held.id}/approve`);
    expect((await agent.api.must('GET', `/v1/payments/${held.id}?wait=30`)).status).toBe('paid');
  });

  it('names the day and the month of a summer night as the time zone does', async () => {
    const night = Date.parse(`${new Date().getUTCFullYear() + 1}-06-30T22:30:00Z`);
    await outlay.advanceClock(night - Date.now());
    const agent = await outlay.newAgent();
    await paid(agent, '1.00');
    for (const [timeZone, day] of [
      ['CET', '07-01'],
      ['Etc/GMT-2', '07-01'],
      ['Europe/London', '06-30'],
    ]) {
      const { items } = await spend({ by: 'day,month', from: dayIn(-2), timeZone });
      const year = dayIn(0).slice(0, 4);
      expect(items).toMatchObject([{ day: `${year}-${day}`, month: `${year}-${day.slice(0, 2)}` }]);
    }
  });

  it('passes the offline audit', async () => {
    const file = join(outlay.folder, 'export.jsonl');
    writeFileSync(file, (await outlay.admin.get('/v1/ledger/export')).bytes);
    const ran = await outlay.run('verify', file, '--key', outlay.access.ledgerKey, '--json');
    expect(JSON.parse(ran.stdout)).toMatchObject({ faults: [] });
    expect(ran.stdout).not.toMatch(/newer|left out/);
  });
});
