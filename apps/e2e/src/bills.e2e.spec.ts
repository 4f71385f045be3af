import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Agent, eventually, officeTerms, sharedOutlay, startOutlay } from '#testing';
import { suppliedAgent, supplier, unique } from './directory.fixture.js';

const PAIRS = JSON.parse(readFileSync(new URL('invoices.fixture.json', import.meta.url), 'utf8'));
const TERMS = { maxPerPayment: '200.00', maxTotal: '1000.00', repeatWindow: undefined };

describe('two proposals', () => {
  let outlay;
  beforeAll(async () => {
    outlay = await sharedOutlay();
  });

  /** Who proposes the first and the second. */
  const PAYERS = {
    async listed() {
      const agent = await outlay.newAgent(TERMS);
      return [agent, agent];
    },
    async directory() {
      const agent = await suppliedAgent(outlay, TERMS);
      return [agent, agent];
    },
    async 'two ids, one account'() {
      const agent = await suppliedAgent(outlay, TERMS);
      const twin = supplier(unique('twin'), [agent.name], { account: agent.receiver });
      await outlay.admin.must('POST', '/v1/payees', twin);
      await agent.approver.must('POST', `/v1/payees/${twin.id}/approve`);
      return [agent, new Agent(agent.api, { ...agent.mandate, payees: [twin] })];
    },
    async 'listed in two mandates'() {
      const agent = await outlay.newAgent(TERMS);
      const terms = officeTerms(agent.mandate.agent, { ...TERMS, nonce: 'second' });
      return [agent, new Agent(agent.api, await outlay.admin.must('POST', '/v1/mandates', terms))];
    },
  };

  const WAYS_IN = {
    async http(agent, amount, invoice) {
      const { status, body } = await agent.pay(amount, { invoice }, { wait: 30 });
      return status === 400 ? `error ${body.errors[0].field}` : (body.reason ?? body.status);
    },
    async mcp(agent, amount, invoice) {
      const client = new Client({ name: 'test', version: '1' });
      const requestInit = { headers: { authorization: `Bearer ${agent.api.key}` } };
      await client.connect(
        new StreamableHTTPClientTransport(new URL(`${outlay.access.url}/mcp?tools=compact`), { requestInit }),
      );
      const proposal = { ...agent.proposal(amount, { invoice }), idempotencyKey: randomUUID(), wait: 30 };
      const {
        isError,
        content,
        structuredContent: paid,
      } = await client.callTool({ name: 'pay', arguments: proposal }).finally(() => client.close());
      return isError ? `error ${/invoice/.exec(content[0].text)}` : (paid.reason ?? paid.status);
    },
  };

  const RIGHT = {
    once: { answers: ['paid', expect.stringMatching(/^(possible_)?duplicate$/)], transfers: 1 },
    both: { answers: ['paid', 'paid'], transfers: 2 },
    'no false duplicate': { answers: ['error invoice', 'error invoice'], transfers: 0 },
  };

  it.concurrent.each(PAIRS.flatMap((pair) => Object.keys(WAYS_IN).map((way) => ({ ...pair, way }))))(
    '$first and $second, to a $payee payee over $way: $right',
    async ({ payee, first, second, amounts, right, way }) => {
      const payers = await PAYERS[payee]();
      const answers = [];
      for (const [nth, invoice] of [first, second].entries())
        answers.push(await WAYS_IN[way](payers[nth], amounts[nth], invoice ?? undefined));
      expect({ answers, transfers: (await outlay.transfersTo(payers[0].receiver)).length }).toEqual(
        RIGHT[right],
      );
    },
  );

  it('refuses a placeholder in a check too', async () => {
    const agent = await outlay.newAgent();
    const answer = await agent.api.post('/v1/checks', agent.proposal('1.00', { invoice: 'TBD' }));
    expect(answer).toMatchObject({ status: 400, body: { errors: [{ field: 'invoice' }] } });
  });
});

describe("PayPal's fees", () => {
  let outlay;
  beforeAll(async () => {
    outlay = await startOutlay();
  });
  afterAll(() => outlay?.stop());

  const charge = (payoutFlatFee) => outlay.simulator.must('POST', '/_sim/settings', { payoutFlatFee });

  it('must fit in the total, and a denial says so', async () => {
    const agent = await outlay.newAgent({ maxPerPayment: '100.00' });
    expect((await agent.pay('100.00')).body).toMatchObject({
      reason: 'total',
      remaining: '100.00',
      feeAllowance: '2.00',
      message: expect.stringContaining("an allowance of 2.00 for PayPal's fee"),
    });
    expect((await agent.pay('98.03', {}, { wait: 30 })).body).toMatchObject({
      status: 'paid',
      feeAllowance: '1.97',
    });
    expect(await agent.budget()).toEqual({
      total: '100.00',
      reserved: '0.00',
      spent: '98.03',
      fees: '1.96',
      remaining: '0.01',
    });
  });

  it.each([
    ['total', { maxPerPayment: '1.00', maxTotal: '1.00' }],
    ['period', { limits: [{ period: 'year', maxAmount: '1.00' }] }],
    ['period', { limits: [{ per: 'payee', maxAmount: '1.00' }] }],
    ['budget', {}],
  ])('stop payouts of a cent at a flat fee within the %s', async (reason, terms) => {
    await charge('0.25');
    const agent = await suppliedAgent(
      outlay,
      terms,
      (reason === 'budget' && { maxAmount: '1.00' }) || undefined,
    );
    const answers = await Promise.all(Array.from({ length: 10 }, () => agent.pay('0.01', {}, { wait: 30 })));
    expect(answers.map(({ body }) => body.feeAllowance + (body.reason ?? body.status)).sort()).toEqual(
      [...Array(3).fill('0.25paid'), ...Array(7).fill(`0.25${reason}`)].sort(),
    );
    expect(await agent.budget()).toMatchObject({ spent: '0.03', fees: '0.75' });
  });

  it('are booked and alerted where they pass the allowance', async () => {
    await charge('0.32');
    const agent = await outlay.newAgent();
    const { id } = (await agent.pay('1.00', {}, { wait: 30 })).body;
    expect(await agent.budget()).toMatchObject({
      reserved: '0.00',
      spent: '1.00',
      fees: '0.32',
      remaining: '98.68',
    });
    await eventually(async () => {
      const { events } = await outlay.admin.must('GET', `/v1/trace/${id}`);
      expect(events.filter(({ type }) => type.includes('fee-exceeded'))).toMatchObject([
        { data: { allowance: { amount: '0.25' }, fee: { amount: '0.32' } } },
      ]);
    });
    expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true });
  });
});
