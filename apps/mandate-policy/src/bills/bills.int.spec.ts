import { randomUUID } from 'node:crypto';
import { jest } from '@jest/globals';
import { describeIn, eventually, officeTerms } from '#testing';
import { HoldsService } from '../holds/holds.service.js';
import { startPolicy } from '../policy.fixture.js';

const DAY_MS = 86_400_000;
const ADMIN = { id: 'key-admin', name: 'admin', role: 'admin' };
const ANN = { id: 'key-ann', name: 'ann', role: 'approver' };
const agentNamed = (name) => ({ id: `key-${name}`, name, role: 'agent' });
const answerOf = ({ verdict, reason }) => (reason ? `${verdict} ${reason}` : verdict);

describeIn('postgres')('one bill, on two replicas', () => {
  let policy;
  let account;
  beforeAll(async () => {
    policy = await startPolicy();
  });
  beforeEach(() => {
    account = `${randomUUID()}@shop.example.com`;
  });
  afterAll(() => policy?.stop());

  /** A mandate with default rules that pays this test's account. */
  async function payer({ agent = 'buyer', id = 'bookshop', payee = {}, ...changes } = {}) {
    const payees = [{ id, name: randomUUID(), rail: 'payout', account, ...payee }];
    const terms = {
      agent,
      payees,
      repeatWindow: undefined,
      maxPerPayment: '200.00',
      maxTotal: '5000.00',
      ...changes,
    };
    const mandate = await policy.register(terms);
    const pay = (amount, more = {}, under = mandate, caller = agentNamed(agent)) =>
      policy.propose(under, amount, { payee: id, currency: mandate.currency, ...more }, caller);
    return { mandate, pay, terms };
  }
  const read = ({ id }, caller = ANN) => policy.call('GET', `/v1/payments/${id}`, undefined, caller);
  const answer = ({ id }, verb, note) => policy.call('POST', `/v1/payments/${id}/${verb}`, { note }, ANN);
  const invoice = { invoice: 'INV-3107' };

  it('is found under another agent, id, currency, rail and spelling of the account, after a revocation', async () => {
    const first = await payer();
    const paid = await first.pay('48.00', invoice);
    await policy.call('POST', `/v1/mandates/${first.mandate.id}/revoke`);
    const other = await payer({
      agent: 'other',
      id: 'shop',
      currency: 'USD',
      payee: { account: account.toUpperCase(), rail: 'order' },
    });
    const denied = await other.pay('52.00', { invoice: 'inv 03107' });
    expect(denied).toMatchObject({ verdict: 'DENY', rule: 'amount', reason: 'duplicate' });

    const receipt = Buffer.from(denied.receipt.split('.')[1], 'base64url').toString();
    expect(JSON.stringify([denied, receipt, await read(denied, agentNamed('other'))])).not.toContain(paid.id);
    expect((await read(denied)).similar).toMatchObject([
      { kind: 'same_invoice', id: paid.id, agent: 'buyer' },
    ]);
  });

  it('is named to its own agent, and not to the key of another task', async () => {
    const { mandate, pay } = await payer();
    const paid = await pay('48.00', invoice);
    const task = await policy.call('POST', `/v1/mandates/${mandate.id}/tasks`, { task: 'errand' });
    const taskKey = { id: 'key-task', name: 'buyer', role: 'agent', taskId: task.id };
    // The task's key may read this denial, so only the answer to the agent's own key has the other payment.
    const underTask = await pay('48.00', invoice, task);
    expect(underTask.similar).toMatchObject([{ id: paid.id }]);
    expect(JSON.stringify(await read(underTask, taskKey))).not.toContain(paid.id);
    expect(await pay('48.00', invoice)).toMatchObject({
      duplicateOf: paid.id,
      message: expect.stringContaining(paid.id),
    });
    for (const more of [invoice, {}]) {
      const denied = await pay('48.00', more, task, taskKey);
      expect([denied.verdict, JSON.stringify(denied).includes(paid.id)]).toEqual(['DENY', false]);
    }
  });

  it("stays paid when its supplier's account changes, and is another supplier's under another mandate's id", async () => {
    const { mandate, pay, terms } = await payer();
    await pay('48.00', invoice);
    const payees = [{ ...terms.payees[0], account: `new-${account}` }];
    const amended = await policy.register({ ...terms, payees, supersedes: mandate.id });
    const other = await payer({ payee: { account: `other-${account}` } });
    expect([await pay('48.00', invoice, amended), await other.pay('48.00', invoice)].map(answerOf)).toEqual([
      'DENY duplicate',
      'ALLOW',
    ]);
  });

  it('is held where it went to the account that an approved change replaced, under any id and either way', async () => {
    const [name, group] = [`Acme ${randomUUID()}`, randomUUID()];
    const listing = await payer({ payee: { name } });
    const directory = await payer({ agent: 'other', id: group, payees: [], payeeGroups: [group] });
    const first = await listing.pay('48.00', invoice);
    await policy.call('POST', '/v1/payees', {
      id: group,
      name: `${name}, Inc.`,
      rail: 'payout',
      account: `new-${account}`,
      groups: [group],
    });
    await policy.call('POST', `/v1/payees/${group}/approve`, { version: 1 }, ANN);
    const resent = await directory.pay('52.00', invoice);
    expect(resent).toMatchObject({
      verdict: 'HOLD',
      reason: 'possible_duplicate',
      message: expect.stringContaining('other account'),
    });
    expect((await read(resent)).similar).toMatchObject([{ id: first.id }]);
    expect((await answer(resent, 'approve')).status).toBe('approved');
    const next = { invoice: 'INV-3108' };
    expect([await directory.pay('7.00', next), await listing.pay('7.00', next)].map(answerOf)).toEqual([
      'ALLOW',
      'HOLD possible_duplicate',
    ]);
  });

  it('is held as a reminder, or by its evidence, after an amendment has changed the account', async () => {
    const { mandate, pay, terms } = await payer();
    const evidence = [{ source: 'mail', text: 'Due: 48.00' }];
    await pay('48.00', { ...invoice, evidence });
    const amended = await policy.register({
      ...terms,
      payees: [{ ...terms.payees[0], account: `new-${account}` }],
      supersedes: mandate.id,
    });
    const answers = [
      await pay('48.00', { invoice: '3107 (reminder)' }, amended),
      await pay('48.00', { invoice: '88', evidence }, amended),
      await pay('48.00', { invoice: 'INV-3108' }, amended),
    ];
    expect(answers.map(answerOf)).toEqual(['HOLD possible_duplicate', 'HOLD possible_duplicate', 'ALLOW']);
  });

  it("is a capture's for a refund, so one order number may be on two customers' refunds", async () => {
    const refunds = { rail: 'refund', account: undefined, anyCapture: true };
    const [one, other] = [await payer({ payee: refunds }), await payer({ payee: refunds, id: 'customers' })];
    const answers = [
      await one.pay('48.00', { ...invoice, captureId: 'CAPTURE1' }),
      await one.pay('48.00', { ...invoice, captureId: 'CAPTURE2' }),
      await other.pay('9.00', { ...invoice, captureId: 'CAPTURE1' }),
      await one.pay('7.00', { captureId: 'CAPTURE3' }),
      await one.pay('7.00', { captureId: 'CAPTURE4' }),
      await one.pay('7.00', { captureId: 'CAPTURE4' }),
    ];
    expect(answers.map(answerOf)).toEqual([
      'ALLOW',
      'ALLOW',
      'DENY duplicate',
      'ALLOW',
      'ALLOW',
      'DENY possible_duplicate',
    ]);
  });

  it('lets one through of the same check at once, under eight mandates', async () => {
    const payers = await Promise.all(Array.from({ length: 8 }, (_unused, n) => payer({ id: `shop-${n}` })));
    for (let round = 1; round <= 15; round++) {
      for (const more of [{ invoice: `INV-${round}` }, {}]) {
        const amount = `${round}.${more.invoice ? '10' : '20'}`;
        const answers = await Promise.all(payers.map(({ pay }) => pay(amount, more)));
        expect(answers.filter(({ verdict }) => verdict !== 'DENY')).toHaveLength(1);
      }
    }
  });

  it('can be tried again once it is freed', async () => {
    const { mandate, pay } = await payer();
    await policy.report(await pay('48.00', invoice), mandate.id, 'failed');
    await policy.report(await pay('48.00', invoice), mandate.id, 'returned');
    expect(answerOf(await pay('48.00'))).toBe('ALLOW');
  });

  it('shows the approver both payments, also the one that came later', async () => {
    const { pay } = await payer({ approvalAbove: '40.00' });
    const first = await pay('48.00', invoice);
    const second = await pay('48.00', { invoice: 'Invoice 3107' });
    expect(second).toMatchObject({
      verdict: 'HOLD',
      reason: 'possible_duplicate',
      duplicateOf: first.id,
      similar: [{ id: first.id }],
    });
    await answer(second, 'approve');
    const { items } = await policy.call('GET', '/v1/approvals', undefined, ANN);
    expect(items.find(({ id }) => id === first.id).similar).toMatchObject([
      {
        kind: 'similar_invoice',
        id: second.id,
        status: 'approved',
        invoice: 'Invoice 3107',
        amount: '48.00',
      },
    ]);
  });

  it('is held for the same evidence under another number, until that evidence is erased', async () => {
    const { pay } = await payer();
    const evidence = [{ source: 'mail', text: 'Invoice 3107 for order 88: 48.00' }];
    const first = await pay('48.00', { ...invoice, evidence });
    const second = await pay('48.00', { invoice: '88', evidence });
    expect(second).toMatchObject({
      status: 'held',
      reason: 'possible_duplicate',
      approvals: { required: 1 },
      similar: [{ kind: 'same_evidence', id: first.id }],
    });
    await policy.call('POST', `/v1/payments/${second.id}/cancel`, {}, agentNamed('buyer'));
    await policy.call('POST', `/v1/payments/${first.id}/erase`, {});
    expect(answerOf(await pay('48.00', { invoice: '88', evidence }))).toBe('ALLOW');
  });

  it('is held with the note of a person who rejected it, but not after a withdrawal', async () => {
    const { pay } = await payer({ approvalAbove: '40.00' });
    const rejected = await pay('48.00', invoice);
    await answer(rejected, 'reject', 'Nothing was delivered');
    const again = await pay('4.00', invoice);
    expect(again).toMatchObject({
      verdict: 'HOLD',
      reason: 'rejected_before',
      message: expect.stringContaining('Nothing was delivered'),
      similar: [
        {
          id: rejected.id,
          status: 'rejected',
          review: { by: { name: 'ann' }, note: 'Nothing was delivered' },
        },
      ],
    });
    await policy.call('POST', `/v1/payments/${again.id}/cancel`, {}, agentNamed('buyer'));

    const ofOther = await (await payer({ agent: 'other' })).pay('4.00', invoice);
    expect([ofOther.reason, JSON.stringify(ofOther).includes('delivered')]).toEqual([
      'rejected_before',
      false,
    ]);
    expect((await read(ofOther)).similar).toMatchObject([{ review: { note: 'Nothing was delivered' } }]);

    const withdrawn = await pay('48.00', { invoice: 'INV-9' });
    await policy.call('POST', `/v1/payments/${withdrawn.id}/cancel`, {}, agentNamed('buyer'));
    expect(answerOf(await pay('5.00', { invoice: 'INV-9' }))).toBe('ALLOW');
  });

  it('ends a hold, under any mandate, when a payment that had failed proves paid', async () => {
    const [one, other] = [await payer(), await payer({ approvalAbove: '40.00' })];
    const first = await one.pay('48.00', invoice);
    await policy.report(first, one.mandate.id, 'failed');
    const held = await other.pay('48.00', invoice);
    await policy.report(first, one.mandate.id, 'paid');
    await eventually(async () =>
      expect(await read(held)).toMatchObject({
        status: 'rejected',
        statusDetail: expect.stringContaining('invoice is paid'),
        similar: [{ id: first.id }],
      }),
    );
    expect((await policy.call('GET', `/v1/mandates/${other.mandate.id}`)).budget.reserved).toBe('0.00');
  });

  it('ends such a hold when it is approved, if a crash left it open', async () => {
    const { mandate, pay } = await payer({ approvals: [{ above: '40.00', count: 1, within: 'PT0S' }] });
    const first = await pay('30.00', invoice);
    await policy.report(first, mandate.id, 'failed');
    const held = await pay('48.00', invoice);
    const ending = jest.spyOn(HoldsService.prototype, 'endDuplicatesOf').mockResolvedValue();
    await policy.report(first, mandate.id, 'paid');
    await eventually(() => expect(ending).toHaveBeenCalled());
    ending.mockRestore();
    expect((await read(held)).status).toBe('held');
    expect(await answer(held, 'approve')).toMatchObject({
      status: 409,
      detail: expect.stringContaining('invoice is paid'),
    });
    expect((await read(held)).status).toBe('rejected');
  });

  it('is repeated once by `repeats`, also on two replicas at once', async () => {
    const [one, other] = [await payer(), await payer()];
    const first = await one.pay('48.00');
    expect(await other.pay('48.00')).toMatchObject({
      rule: 'amount',
      reason: 'possible_duplicate',
      duplicateOf: first.id,
    });
    const answers = await Promise.all(
      [one, other, one, other].map(({ pay }) => pay('48.00', { repeats: first.id })),
    );
    expect(answers.filter(({ verdict }) => verdict === 'ALLOW')).toMatchObject([{ repeats: first.id }]);
    expect(answerOf(await (await payer({ agent: 'other' })).pay('48.00'))).toBe('ALLOW');
  });

  it("may repeat another mandate's payment, which fails afterwards", async () => {
    const [one, other] = [await payer(), await payer()];
    await one.pay('48.00', { invoice: 'I-1' });
    const named = await one.pay('48.00', { invoice: 'I-2' });
    expect(answerOf(await other.pay('48.00', { repeats: named.id }))).toBe('ALLOW');
    await policy.report(named, one.mandate.id, 'failed');
  });

  describe('split under a tier', () => {
    const split = async (pay, amounts = ['50.00', '50.00', '50.00', '49.00']) => {
      const payments = [];
      for (const amount of amounts) payments.push(await pay(amount, { invoice: randomUUID() }));
      return payments;
    };
    const verdicts = (payments) => payments.map(({ verdict }) => verdict).join(' ');

    it('waits for a person from the second part on, unless the tier says `within: PT0S`', async () => {
      const payments = await split((await payer({ approvalAbove: '50.00' })).pay);
      expect(verdicts(payments)).toBe('ALLOW HOLD HOLD HOLD');
      expect(payments[1].message).toContain('50.00 EUR that recently went to this payee');
      const alone = await payer({ approvals: [{ above: '50.00', count: 1, within: 'PT0S' }] });
      expect(verdicts(await split(alone.pay))).toBe('ALLOW ALLOW ALLOW ALLOW');
    });

    it('leaves out what a person approved, fees, and what was freed', async () => {
      const { mandate, pay } = await payer({ approvalAbove: '50.00' });
      const [large, failed] = await split(pay, ['199.00', '30.00']);
      await answer(large, 'approve');
      await policy.report(failed, mandate.id, 'failed');
      expect(verdicts(await split(pay, ['25.00', '25.00', '0.01']))).toBe('ALLOW ALLOW HOLD');
    });

    it.each([
      ['a tier', { approvalAbove: '50.00' }, 'HOLD'],
      ['a tier with `within`', { approvals: [{ above: '50.00', count: 1, within: 'P7D' }] }, 'HOLD'],
      ['a limit per payee', { limits: [{ per: 'payee', maxAmount: '60.00' }] }, 'DENY'],
    ])('is one payee to %s under two ids and a task', async (_name, terms, verdict) => {
      const payees = ['a', 'b'].map((id) => ({ id, name: id, rail: 'payout', account }));
      const { mandate, pay } = await payer({ ...terms, payees });
      const task = await policy.call('POST', `/v1/mandates/${mandate.id}/tasks`, { task: 'errand' });
      expect(verdicts([await pay('40.00', { payee: 'a' }), await pay('30.00', { payee: 'b' }, task)])).toBe(
        `ALLOW ${verdict}`,
      );
    });

    it('keeps an exact sum of many small payments as they are freed, prove paid and grow a day old', async () => {
      const { mandate, pay } = await payer({ approvalAbove: '100.00', repeatWindow: 'PT0S' });
      const added = async () => {
        const held = await pay('100.00');
        await policy.call('POST', `/v1/payments/${held.id}/cancel`, {}, agentNamed('buyer'));
        return /and ([\d.]+) EUR/.exec(held.message)?.[1];
      };
      const startMs = await policy.now();
      const early = await split(pay, Array(40).fill('1.00'));
      await policy.travelTo(startMs + DAY_MS / 2);
      const late = await split(pay, Array(40).fill('0.50'));
      expect(
        await policy.database.query(`SELECT FROM meters WHERE budget_id = $1 AND measure = 'unattended'`, [
          mandate.id,
        ]),
      ).toHaveLength(1);
      expect(await added()).toBe('60.00');
      for (const payment of [early[0], early[1], late[0]]) await policy.report(payment, mandate.id, 'failed');
      expect(await added()).toBe('57.50');
      await policy.travelTo(startMs + DAY_MS + 600_000);
      expect(await added()).toBe('19.50');
      for (const payment of [early[0], late[0]]) await policy.report(payment, mandate.id, 'paid');
      expect(await added()).toBe('20.00');
      // As after a failover to a database whose clock is behind.
      await policy.travelTo(startMs + DAY_MS - 600_000);
      expect(await added()).toBe('59.00');
    });
  });

  it('is held a year later, and `repeatWindow` changes the hour', async () => {
    const { pay } = await payer({ repeatWindow: 'P2D' });
    await pay('48.00', invoice);
    await policy.travelTo((await policy.now()) + DAY_MS);
    expect(answerOf(await pay('48.00'))).toBe('DENY possible_duplicate');
    await policy.travelTo((await policy.now()) + 365 * DAY_MS);
    expect([await pay('9.00', invoice), await pay('48.00')].map(answerOf)).toEqual([
      'HOLD possible_duplicate',
      'ALLOW',
    ]);
  });

  it('is judged again in a backtest, with what other mandates paid', async () => {
    await (await payer({ agent: 'other' })).pay('48.00', { invoice: 'INV-1' });
    const { mandate, pay, terms } = await payer({ repeatWindow: 'PT0S', maxPerPayment: '40.00' });
    const evidence = [{ source: 'mail', text: 'Due: 41.00' }];
    const payments = [
      await pay('9.00'),
      await pay('9.00'),
      await pay('48.00', { invoice: 'Invoice 1' }),
      await pay('41.00', { invoice: 'A7', evidence }),
      await pay('41.00', { invoice: 'B8', evidence }),
      await pay('1.00', { invoice: 'inv1' }),
    ];
    const draft = officeTerms('buyer', { ...terms, repeatWindow: undefined, maxPerPayment: '200.00' });
    const { changed } = await policy.call(
      'POST',
      '/v1/backtests',
      { terms: draft, mandateId: mandate.id },
      ADMIN,
    );
    expect(
      changed.map((each) => [payments.findIndex(({ id }) => id === each.id), answerOf(each.new)]),
    ).toEqual([
      [1, 'DENY possible_duplicate'],
      [2, 'HOLD possible_duplicate'],
      [3, 'ALLOW'],
      [4, 'HOLD possible_duplicate'],
    ]);
  });

  it('changes nothing in a backtest of any of these mandates under its own terms', async () => {
    for (const { id, terms } of await policy.database.query(
      `SELECT id, terms FROM mandates WHERE task IS NULL`,
    )) {
      const { changed } = await policy.call('POST', '/v1/backtests', { terms, mandateId: id }, ADMIN);
      expect({ terms, changed }).toEqual({ terms, changed: [] });
    }
  });

  it('is filed the same after a rebuild', async () => {
    const marks = () => policy.database.query('SELECT * FROM bill_marks ORDER BY 1, 2');
    const overdue = `SELECT FROM payments WHERE status = 'held' AND hold_expires_at < to_timestamp($1)`;
    await eventually(async () =>
      expect(await policy.database.query(overdue, [(await policy.now()) / 1_000])).toEqual([]),
    );
    const before = await marks();
    await policy.rebuild();
    expect([before.length > 100, await marks()]).toEqual([true, before]);
  });
});
