import { randomUUID } from 'node:crypto';
import { jest } from '@jest/globals';
import { Ap2Wallet, describeIn } from '#testing';
import { startPolicy } from '../policy.fixture.js';
import { DecisionBatch } from './decision-batch.js';
import { DecisionsService } from './decisions.service.js';
import { DecisionWriter } from './writer.js';

const BOB = { id: 'key-bob', name: 'bob', role: 'approver' };
const decide = DecisionBatch.prototype.decide;

describeIn('postgres')('deciding from memory', () => {
  let policy, writer;
  beforeAll(async () => {
    policy = await startPolicy();
    writer = policy.replica.get(DecisionWriter);
  });
  beforeEach(() => {
    writer.lockingUntil = 0;
    writer.batches.reset();
  });
  afterEach(() => jest.restoreAllMocks());
  afterAll(() => policy?.stop());

  const batches = async () =>
    Object.fromEntries(
      (await writer.batches.get()).values.map(({ labels, value }) => [labels.result, value]),
    );

  /** An agent with two mandates that share a budget and a payee of the directory, and one that lists the payee itself. */
  async function company(changes = {}) {
    const name = `a${randomUUID().slice(0, 8)}`;
    const payee = { id: name, name: `Shop ${name}`, rail: 'payout', account: `${name}@shop.example` };
    const budget = { name, currency: 'EUR', limits: [{ rolling: 'P1D', maxAmount: '50.00' }] };
    await policy.call('POST', '/v1/payees', { ...payee, groups: [name] });
    await policy.call('POST', `/v1/payees/${name}/approve`, {}, BOB);
    await policy.call('POST', '/v1/budgets', budget);
    const terms = { agent: name, payees: [], payeeGroups: [name], budgets: [name], ...changes };
    const mandate = await policy.register(terms);
    const caller = { id: `key-${name}`, name, role: 'agent' };
    const pay = async (proposed, { replica = 0, key = randomUUID(), isApart = replica > 0 } = {}) => {
      const proposal = {
        mandateId: mandate.id,
        currency: 'EUR',
        payee: name,
        audience: 'office',
        intent: 'purchase',
        amount: '10.00',
        ...proposed,
      };
      const service = policy.replicas[replica].get(DecisionsService);
      return (await service.decide([{ caller, proposal, idempotencyKey: key, isApart }]))[0];
    };
    const sibling = await policy.register(terms);
    const listing = await policy.register({ agent: name, payees: [payee] });
    return { name, budget, terms, mandate, sibling, listing, pay };
  }

  /** Runs `meanwhile` after the next batch has been judged, and before it commits. */
  function interpose(meanwhile) {
    jest.spyOn(DecisionBatch.prototype, 'decide').mockImplementationOnce(async function (...given) {
      const commit = await decide.apply(this, given);
      let done;
      return async (claim) => {
        await (done ??= meanwhile());
        return commit(claim);
      };
    });
  }

  const elsewhere = { replica: 1 };
  it.each([
    ['a pause', (c) => policy.call('POST', `/v1/mandates/${c.mandate.id}/pause`, {}), 'paused'],
    ['an amendment', (c) => policy.register({ ...c.terms, supersedes: c.mandate.id }), 'superseded'],
    ['a payment under the mandate', (c) => c.pay({ amount: '40.00' }, elsewhere), 'budget'],
    [
      'a payment against its budget',
      (c) => c.pay({ mandateId: c.sibling.id, amount: '40.00' }, elsewhere),
      'budget',
    ],
    [
      'a lower budget',
      (c) =>
        policy.call('POST', '/v1/budgets', { ...c.budget, limits: [{ rolling: 'P1D', maxAmount: '5.00' }] }),
      'budget',
    ],
    ['a suspension', (c) => policy.call('POST', `/v1/payees/${c.name}/suspend`, {}, BOB), 'suspended'],
    ['the same invoice', (c) => c.pay({ mandateId: c.listing.id, invoice: 'INV-1' }, elsewhere), 'duplicate'],
  ])('loses to %s, and judges again', async (_what, change, reason) => {
    const made = await company();
    interpose(() => change(made));
    const { payment } = await made.pay({ invoice: 'INV-1' });
    expect(payment).toMatchObject({ verdict: 'DENY', reason: expect.stringContaining(reason) });
    expect(await batches()).toEqual({ lost: 1, locked: 1 });
  });

  it('loses to a freeze', async () => {
    const { pay } = await company();
    interpose(() => policy.call('POST', '/v1/freeze', {}));
    expect((await pay()).payment).toMatchObject({ verdict: 'DENY', reason: 'frozen' });
    await policy.call('POST', '/v1/unfreeze', {});
  });

  it('judges the next batch by the one that has not committed', async () => {
    const { pay } = await company();
    let next;
    interpose(async () => {
      const judged = new Promise((resolve) => {
        jest.spyOn(DecisionBatch.prototype, 'decide').mockImplementationOnce(function (...given) {
          return decide.apply(this, given).finally(resolve);
        });
      });
      next = Promise.all([
        pay({ invoice: 'INV-1' }, { key: 'first' }),
        pay({ invoice: 'INV-1' }),
        pay({ amount: '40.00' }),
      ]);
      await judged;
    });
    const first = await pay({ invoice: 'INV-1' }, { key: 'first' });
    expect(await next).toMatchObject([
      { replayed: true, payment: { id: first.payment.id } },
      { payment: { verdict: 'DENY', duplicateOf: first.payment.id } },
      { payment: { verdict: 'DENY', remaining: '39.75' } },
    ]);
    expect(await batches()).toEqual({ committed: 2 });
  });

  it('gives up a batch that was built on a lost one', async () => {
    const [one, other] = [await company(), await company()];
    let next;
    interpose(async () => {
      await policy.call('POST', `/v1/mandates/${one.mandate.id}/pause`, {});
      const judged = new Promise((resolve) => {
        jest.spyOn(DecisionBatch.prototype, 'decide').mockImplementationOnce(function (...given) {
          return decide.apply(this, given).finally(resolve);
        });
      });
      next = other.pay();
      await judged;
    });
    await one.pay();
    expect((await next).payment.verdict).toBe('ALLOW');
    expect(await batches()).toEqual({ lost: 2, locked: 2 });
    expect((await policy.call('GET', `/v1/mandates/${other.mandate.id}`)).budget.reserved).toBe('10.25');
  });

  /** However long the test takes, the next batch is judged from the state that the last one left. */
  const keepWarm = () => (writer.memory.usedAt = Infinity);

  it('sees what a booking under another root did to an open AP2 mandate', async () => {
    const wallet = new Ap2Wallet('test');
    await policy.call('POST', '/v1/issuers', { name: 'user', publicKey: wallet.publicKey });
    const { name, mandate, sibling, pay } = await company({
      budgets: undefined,
      requireAp2: { issuers: ['user'] },
    });
    const open = wallet.open([
      { type: 'payment.agent_recurrence', frequency: 'ON_DEMAND' },
      { type: 'payment.budget', currency: 'EUR', max: 20 },
    ]);
    const payUnder = async ({ id }, options?) => {
      const ap2 = wallet.close(open, { amountMinor: 1_000, payee: name });
      return (await pay({ mandateId: id, ap2 }, options)).payment;
    };
    const revived = await payUnder(sibling, elsewhere);
    await policy.report(revived, sibling.id, 'failed');
    expect((await payUnder(mandate)).verdict).toBe('ALLOW');
    keepWarm();
    await policy.report(revived, sibling.id, 'paid');
    expect((await payUnder(mandate)).verdict).toBe('DENY');
  });

  it('does not write back a total that a rebuild has corrected', async () => {
    const { listing: mandate, pay } = await company();
    await pay({ mandateId: mandate.id }, elsewhere);
    await policy.database.query('UPDATE budgets SET reserved = 0 WHERE id = $1', [mandate.id]);
    await pay({ mandateId: mandate.id });
    keepWarm();
    await policy.rebuild();
    await pay({ mandateId: mandate.id });
    expect((await policy.call('GET', `/v1/mandates/${mandate.id}`)).budget.reserved).toBe('30.75');
  });

  it.each([
    ['one replica', () => 0],
    ['two replicas', (nth) => nth % 2],
  ])('allows exactly what fits, and each invoice once, on %s', async (_on, replicaOf) => {
    const limits = [{ rolling: 'P1D', per: 'payee', maxCount: 70 }];
    const { mandate, pay } = await company({ budgets: undefined, limits });
    const answers = [];
    let sent = 0;
    await Promise.all(
      Array.from({ length: 12 }, async () => {
        for (let nth = sent++; nth < 240; nth = sent++) {
          const proposal = { amount: '1.00', invoice: `INV-${1_000 + (nth >> 1)}` };
          const answer = await pay(proposal, { replica: replicaOf(nth), isApart: false });
          answers.push(answer.isSlow ? await pay(proposal, elsewhere) : answer);
        }
      }),
    );
    const allowed = answers.filter(({ payment }) => payment.verdict === 'ALLOW');
    expect(new Set(allowed.map(({ payment }) => payment.invoice)).size).toBe(70);
    expect(allowed).toHaveLength(70);
    expect((await policy.call('GET', `/v1/mandates/${mandate.id}`)).budget.reserved).toBe('87.50');
  });
});
