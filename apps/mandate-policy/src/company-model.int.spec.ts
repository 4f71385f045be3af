import fc from 'fast-check';
import { parseStoredEvent } from '#eventing';
import { describeIn, officeTerms } from '#testing';
import { mandatePolicy } from './index.js';
import { startPolicy } from './policy.fixture.js';

const AGENTS = ['north', 'south', 'west'];
/** The budgets are in euros, but `narrow` is in pounds, so that a dollar reaches it through the euro. */
const CURRENCIES = { north: 'EUR', south: 'USD', west: 'GBP', wide: 'EUR', narrow: 'GBP' };
const PAYEES = ['acme', 'bolt', 'cog'];
const PEOPLE = [
  { id: 'key-1', name: 'ann', role: 'approver', groups: ['treasury'] },
  { id: 'key-2', name: 'ann', role: 'approver', groups: ['treasury'] },
  { id: 'key-3', name: 'bob', role: 'approver' },
  { id: 'key-4', name: 'cat', role: 'approver' },
];
const BUDGETS = {
  wide: [{ period: 'year', maxAmount: '700.00' }],
  narrow: [{ rolling: 'P30D', per: 'payee', maxAmount: '120.00' }],
};
const FREED = ['failed', 'returned', 'expired'];

const step = fc.record({
  kind: fc.constantFrom(
    ...'pay pay pay pay pay pay pay pay approve approve approve approve approve reject amend amend outcome outcome outcome change suspend task rate rate'.split(
      ' ',
    ),
  ),
  pick: fc.noBias(fc.nat(10_000)),
  euros: fc.noBias(fc.integer({ min: 1, max: 40 })),
});

const termsOf = (agent, name, pick) =>
  officeTerms(agent, {
    name,
    currency: CURRENCIES[agent],
    payees: [],
    payeeGroups: [name.split('/')[0]],
    maxPerPayment: pick % 5 === 0 ? '25.00' : '40.00',
    maxTotal: `${250 + (pick % 4) * 100}.00`,
    budgets: (pick % 3 === 0 ? ['narrow', 'wide'] : pick % 3 === 1 ? ['wide', 'narrow'] : ['wide']).map(
      (budget) => `${name.split('/')[0]}/${budget}`,
    ),
    approvals: [
      { above: '20.00', count: 1 + (pick % 2) },
      { above: '30.00', count: 1, groups: ['treasury'] },
      { above: '90.00', count: 1, within: 'PT1H' },
    ],
    holdFor: pick % 7 === 0 ? 'PT1S' : 'P1D',
  });

/** Reads the events in the order of their commits, and shares no code with the service. Gives what they break, and what each budget has used. */
function recount(events) {
  const [terms, accounts, payments, violations] = [new Map(), new Map(), new Map(), []];
  const costOf = ({ euros }) => 100 * euros + Math.max(25, 2 * euros);
  // In thousandths of each currency for one euro.
  const perEuro = { EUR: 1_000 };
  const cost = (wanted, budget) =>
    [...payments.values()]
      .filter((each) => each.counts && wanted(each))
      .reduce((total, each) => total + (budget ? each.taken[budget] : costOf(each)), 0);
  const sum = (wanted) =>
    [...payments.values()]
      .filter((each) => each.counts && wanted(each))
      .reduce((total, { euros }) => total + euros, 0);
  const check = (holds, what, { paymentId }) => holds || violations.push(`${paymentId}: ${what}`);
  const tiersFor = (rootId, euros) =>
    terms.get(rootId).approvals.filter(({ above }) => euros > Number(above));
  function charge(payment, budgets, data) {
    payment.budgets.push(...budgets);
    for (const budget of budgets) {
      const [{ per, maxAmount }] = BUDGETS[budget.split('/')[1]];
      const [to, from] = [CURRENCIES[budget.split('/')[1]], payment.currency].map((each) => perEuro[each]);
      payment.taken[budget] = Math.ceil((costOf(payment) * to) / from);
      check(
        cost((each) => each.budgets.includes(budget) && (!per || each.payee === payment.payee), budget) <=
          100 * Number(maxAmount),
        budget,
        data,
      );
    }
  }
  for (const { type, data } of events) {
    const payment = payments.get(data.paymentId);
    if (type.includes('mandate.registered')) terms.set(data.rootId, data.terms);
    for (const { to, rate } of type === 'rates.set' ? data.rates : []) perEuro[to] = Math.round(1_000 * rate);
    if (type.includes('payee.approved')) accounts.set(data.payeeId, data.account);
    if (type.includes('payee.suspended')) accounts.delete(data.payeeId);
    if (type.includes('payment.rejected') || type.includes('hold-expired')) payment.counts = false;
    if (type.includes('booked')) payment.counts = !FREED.includes(data.outcome.status);
    if (type.includes('hold-amended'))
      charge(
        payment,
        data.budgets.map(({ name }) => name),
        data,
      );
    if (type.includes('approval-given')) payment.approvers.push(data.review.by.name);
    if (!data.instruction) continue;
    const { rootId, instruction, proposal } = data;
    const euros = Number(instruction.amount);
    check(accounts.get(instruction.payeeId) === instruction.account, 'an unapproved account', data);
    check(euros <= Number(terms.get(rootId).maxPerPayment), 'per payment', data);
    if (payment) {
      const approvers = new Set([...payment.approvers, data.review.by.name]);
      for (const { count, groups } of [...payment.tiers, ...tiersFor(rootId, euros)])
        check(
          [...approvers].filter((name) => !groups || name === 'ann').length >= count,
          'short of a tier',
          data,
        );
      check(
        payment.counts && terms.get(rootId).budgets.every((budget) => payment.budgets.includes(budget)),
        'released without its budgets',
        data,
      );
      continue;
    }
    const invoice = proposal.invoice && `${proposal.payee} ${proposal.invoice.replace('-', '')}`;
    check(!invoice || sum((each) => each.invoice === invoice) === 0, 'an invoice twice', data);
    const added = {
      rootId,
      euros,
      invoice,
      payee: instruction.payeeId,
      counts: true,
      currency: instruction.currency,
      budgets: [],
      taken: {},
      approvers: [],
      tiers: tiersFor(rootId, euros),
    };
    payments.set(data.paymentId, added);
    charge(added, terms.get(rootId).budgets, data);
    check(cost((each) => each.rootId === rootId) <= 100 * Number(terms.get(rootId).maxTotal), 'total', data);
    const passesWithin = sum((each) => each.rootId === rootId && each.payee === added.payee) > 90;
    check(type.includes('held') || (added.tiers.length === 0 && !passesWithin), 'asked nobody', data);
  }
  const usedOf = (budget) => cost((each) => each.budgets.includes(budget), budget);
  return { violations, usedOf };
}

describeIn('postgres')(
  'amendments, payees, rates, shared budgets and approvals racing on two replicas',
  () => {
    let policy;
    const met = new Set();
    beforeAll(async () => {
      policy = await startPolicy();
    });
    afterAll(() => policy?.stop());

    const among = (items, pick) => items[pick % items.length];
    const callerOf = (name) => ({ id: `key-${name}`, name, role: 'agent' });
    const storedEvents = async () =>
      (await policy.storedEvents()).map(({ message }) => parseStoredEvent(message));
    const withStatus = async (status, pick) =>
      among(
        await policy.database.query(
          'SELECT id, stream, amount::text FROM payments WHERE status = $1 ORDER BY id',
          [status],
        ),
        pick,
      );

    async function approvePayee(id, group, account) {
      await policy.call('POST', '/v1/payees', { id, name: id, rail: 'payout', account, groups: [group] });
      await policy.call('POST', `/v1/payees/${id}/approve`, {}, PEOPLE[2]);
    }

    const setRate = (to, pick) =>
      policy.call('POST', '/v1/rates', {
        from: 'EUR',
        to,
        rate: ((700 + (pick % 601)) / 1_000).toFixed(3),
        confirm: true,
      });

    const ACTIONS = {
      async pay({ run, subjects }, { pick, euros }) {
        const { id, agent } = among(subjects, pick);
        const invoice = pick % 5 === 0 ? among(['A-1', 'A1', 'B-2'], euros) : undefined;
        const payment = await policy.propose(
          { id },
          `${euros}.00`,
          { payee: `${run}-${among(PAYEES, pick >> 3)}`, invoice, currency: CURRENCIES[agent] },
          callerOf(agent),
        );
        met.add(payment.reason ?? payment.verdict);
      },
      async approve(_world, { pick }) {
        const payment = await withStatus('held', pick % 3);
        if (payment)
          await Promise.all(
            [pick, pick >> 2].map((nth) =>
              policy.call('POST', `/v1/payments/${payment.id}/approve`, {}, among(PEOPLE, nth)),
            ),
          );
      },
      async reject(_world, { pick }) {
        const payment = await withStatus('held', pick % 3);
        if (payment) await policy.call('POST', `/v1/payments/${payment.id}/reject`, {}, among(PEOPLE, pick));
      },
      async amend({ subjects }, { pick, euros }) {
        const { id, agent } = subjects[euros % AGENTS.length];
        await policy.call('POST', '/v1/mandates', { ...termsOf(agent, id, pick), supersedes: id });
      },
      async outcome(_world, { pick, euros }) {
        const payment = await withStatus('approved', pick);
        if (payment) await policy.report(payment, payment.stream, euros % 2 ? 'paid' : 'failed', 1);
      },
      rate: (_world, { pick }) => setRate(among(['USD', 'GBP'], pick), pick),
      change: ({ run }, { pick }) =>
        approvePayee(`${run}-${among(PAYEES, pick)}`, run, `${run}-${pick}@supplier.example`),
      suspend: ({ run }, { pick }) =>
        pick % 2 || policy.call('POST', `/v1/payees/${run}-${among(PAYEES, pick)}/suspend`),
      async task({ subjects }, { pick }) {
        const { id, agent } = among(subjects, pick);
        const task = await policy.call('POST', `/v1/mandates/${encodeURIComponent(id)}/tasks`, {
          task: 'errand',
          limits: [{ rolling: 'PT1H', per: 'payee', maxCount: 2 }],
        });
        if (task.id) subjects.push({ id: task.id, agent });
      },
    };

    it.each([1, 2])(
      'never overspend, pay an unapproved account or fall short of a tier: seed %i',
      async (seed) => {
        const run = `run${seed}`;
        for (const [name, limits] of Object.entries(BUDGETS))
          await policy.call('POST', '/v1/budgets', {
            name: `${run}/${name}`,
            currency: CURRENCIES[name],
            limits,
          });
        for (const to of ['USD', 'GBP']) await setRate(to, 300);
        for (const id of PAYEES) await approvePayee(`${run}-${id}`, run, `${run}-${id}@supplier.example`);
        const subjects = AGENTS.map((agent) => ({ id: `${run}/${agent}`, agent }));
        for (const [pick, { id, agent }] of subjects.entries())
          await policy.call('POST', '/v1/mandates', termsOf(agent, id, pick + 1));
        const steps = fc.sample(step, { seed, numRuns: 400 }).values();
        await Promise.all(
          Array.from({ length: 8 }, async () => {
            for (let next = steps.next(); !next.done; next = steps.next())
              await ACTIONS[next.value.kind]({ run, subjects }, next.value);
          }),
        );
        const events = (await storedEvents()).map(({ event }) => event);
        for (const { type, data } of events) met.add(data.approvers?.length > 1 ? 'released by two' : type);
        const { violations, usedOf } = recount(events);
        expect(violations).toEqual([]);
        const [{ usedAmount, byAgent }] = (await policy.call('GET', `/v1/budgets/${run}%2Fwide`)).limitUsage;
        const centsOf = (amount) => Number(amount.replace('.', ''));
        expect([
          centsOf(usedAmount),
          byAgent.reduce((sum, each) => sum + centsOf(each.usedAmount), 0),
        ]).toEqual(Array(2).fill(usedOf(`${run}/wide`)));
        expect(await policy.database.query('SELECT reason FROM dead_letters')).toEqual([]);
      },
      180_000,
    );

    it('met what it is about, and no deadlock', async () => {
      expect([...met]).toEqual(
        expect.arrayContaining([
          'ALLOW',
          'HOLD',
          'budget',
          'duplicate',
          'suspended',
          'released by two',
          'payment.hold-amended',
          'payment.rejected',
        ]),
      );
      expect(
        await policy.database.query(
          'SELECT deadlocks::int FROM pg_stat_database WHERE datname = current_database()',
        ),
      ).toEqual([{ deadlocks: 0 }]);
    });

    it('changes nothing in a backtest of any version under its own terms', async () => {
      const versions = await policy.database.query('SELECT id, terms FROM mandates WHERE task IS NULL');
      let replayed = 0;
      for (const { id, terms } of versions) {
        const { changed, counts, recordedCounts } = await policy.call('POST', '/v1/backtests', {
          terms,
          mandateId: id,
        });
        expect({ changed, counts }).toEqual({ changed: [], counts: recordedCounts });
        replayed += counts.ALLOW + counts.HOLD + counts.DENY;
      }
      expect([{ replayed }]).toEqual(
        await policy.database.query('SELECT count(*)::int AS replayed FROM payments'),
      );
    });

    it('comes to the same state when rebuilt, and when its streams are replayed in another order', async () => {
      await policy.database.query(
        `SELECT pg_sleep(extract(epoch FROM max(hold_expires_at) - now()) + 1.5) FROM payments WHERE status = 'held' AND hold_expires_at < now() + interval '1 minute'`,
      );
      const selects = [
        '* FROM mandates',
        'id, cap, allowance, reserved, spent, fees FROM budgets',
        '* FROM payments',
        '* FROM payees',
        '* FROM shared_budgets',
        'pair, day, rate, version FROM rates',
      ];
      const snapshot = (sql) =>
        Promise.all(selects.map((select) => sql.query(`SELECT ${select} ORDER BY 1`)));
      const before = [await snapshot(policy.database), await policy.call('GET', '/v1/budgets')];
      await policy.rebuild();
      expect([await snapshot(policy.database), await policy.call('GET', '/v1/budgets')]).toEqual(before);
      const byStream = (await storedEvents()).sort((a, b) =>
        b.event.streamid.localeCompare(a.event.streamid),
      );
      await policy.database.transaction(async (tx) => {
        for (const table of mandatePolicy.projection.tables) await tx.query(`DELETE FROM ${table}`);
        await mandatePolicy.projection.apply(tx, byStream);
        expect(await snapshot(tx)).toEqual(before[0]);
      });
    });
  },
);
