import fc from 'fast-check';
import { describeIn } from '#testing';
import { startPolicy } from './policy.fixture.js';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const LIMITS = { total: 600, day: 150, perHour: 6, holdAbove: 38 };
const allowanceFor = (euros) => Math.max(25, 2 * euros);
const spelled = (cents) => (cents / 100).toFixed(2);
const OPEN = ['approved', 'pending', 'unknown'];

/** The rules again, the slow way: amounts in whole euros, fees in cents, and every sum taken afresh over all payments. */
class Model {
  nodes = [];
  payments = [];
  nowMs = Date.parse('2027-03-01T00:00:30Z');

  chainOf = (node) => (node.parent ? [...this.chainOf(node.parent), node] : [node]);
  counted = (node, statuses = [...OPEN, 'held', 'paid']) =>
    this.payments.filter(
      (payment) => statuses.includes(payment.status) && this.chainOf(payment.node).includes(node),
    );
  sum = (payments) => payments.reduce((sum, { euros }) => sum + euros, 0);
  cost = (payments) => payments.reduce((sum, { euros, feeCents }) => sum + 100 * euros + feeCents, 0);

  verdictFor(node, euros, invoice) {
    const chain = this.chainOf(node);
    const all = this.counted(chain[0]);
    if (chain.some(({ revoked }) => revoked)) return 'revoked';
    if (chain.some(({ total }) => euros > Math.min(40, total))) return 'per_payment';
    const cost = 100 * euros + allowanceFor(euros);
    if (chain.some((each) => this.cost(this.counted(each)) + cost > 100 * each.total)) return 'total';
    const today = all.filter(({ atMs }) => atMs >= this.nowMs - (this.nowMs % DAY_MS));
    if (this.cost(today) + cost > 100 * LIMITS.day) return 'period';
    if (all.filter(({ atMs }) => atMs > this.nowMs - HOUR_MS).length >= LIMITS.perHour) return 'count';
    if (invoice && all.some((payment) => payment.invoice === invoice)) return 'duplicate';
    const lastHour = all.filter(({ atMs }) => atMs > this.nowMs - HOUR_MS);
    if (lastHour.some((each) => each.euros === euros && !(each.invoice && invoice)))
      return 'possible_duplicate';
    if (invoice && this.payments.some((each) => each.wasRejected && each.invoice === invoice))
      return 'rejected_before';
    const unattended = all.filter(({ atMs, verdict }) => verdict === 'ALLOW' && atMs > this.nowMs - DAY_MS);
    return this.sum(unattended) + euros > LIMITS.holdAbove ? 'HOLD' : 'ALLOW';
  }
}

const step = fc.record({
  kind: fc.constantFrom(
    ...'pay pay pay pay pay race outcome outcome outcome review task wait wait revoke'.split(' '),
  ),
  pick: fc.noBias(fc.nat(1000)),
  euros: fc.noBias(fc.integer({ min: 1, max: 42 })),
});

describeIn('postgres')('random proposals, outcomes, tasks and revocations on two replicas', () => {
  let policy;
  const met = new Set();
  beforeAll(async () => {
    policy = await startPolicy();
  });
  afterAll(() => policy?.stop());

  const among = (items, pick) => items[pick % items.length];
  const note = (model, node, euros, invoice, { id, status, verdict, amount }) =>
    model.payments.push({
      id,
      amount,
      node,
      euros,
      invoice,
      status,
      verdict,
      feeCents: allowanceFor(euros),
      atMs: model.nowMs,
    });

  const ACTIONS = {
    async pay(model, { pick, euros }) {
      const node = among(model.nodes, pick);
      const invoice = pick % 3 === 0 ? `INV-${pick % 2}` : undefined;
      const payment = await policy.propose(node, `${euros}.00`, { invoice });
      expect(payment.reason ?? payment.verdict).toBe(model.verdictFor(node, euros, invoice));
      met.add(payment.reason ?? payment.verdict);
      note(model, node, euros, invoice, payment);
    },
    async race(model, { pick, euros }) {
      const nodes = [0, 1, 2, 3].map((offset) => among(model.nodes, pick + offset));
      const amounts = [euros, euros, 1 + (pick % 40), 1 + (pick % 7)];
      const payments = await Promise.all(
        nodes.map((node, index) => policy.propose(node, `${amounts[index]}.00`)),
      );
      const order = await policy.database.query(
        'SELECT id FROM payments WHERE id = ANY($1) ORDER BY decision_position',
        [payments.map(({ id }) => id)],
      );
      for (const { id } of order) {
        const index = payments.findIndex((payment) => payment.id === id);
        const { reason, verdict } = payments[index];
        expect(reason ?? verdict).toBe(model.verdictFor(nodes[index], amounts[index]));
        met.add(reason ?? verdict);
        note(model, nodes[index], amounts[index], undefined, payments[index]);
      }
    },
    async outcome(model, { pick, euros }) {
      const payment = among(model.counted(model.nodes[0], OPEN), pick);
      if (!payment) return;
      payment.status = among(['paid', 'failed', 'pending', 'unknown', 'returned', 'failed'], euros);
      // PayPal charges what was reserved, or less.
      const feeCents = Math.floor(allowanceFor(payment.euros) / (1 + (pick % 3)));
      payment.fee = { amount: spelled(feeCents), currency: 'EUR' };
      if (payment.status === 'paid') payment.feeCents = feeCents;
      await policy.report(payment, model.nodes[0].id, payment.status);
    },
    async review(model, { pick, euros }) {
      const payment = among(model.counted(model.nodes[0], ['held']), pick);
      if (!payment) return;
      await policy.call('POST', `/v1/payments/${payment.id}/${euros % 3 ? 'approve' : 'reject'}`);
      payment.status = euros % 3 ? 'approved' : 'rejected';
      payment.wasRejected = payment.status === 'rejected';
    },
    async task(model, { pick, euros }) {
      const parent = among(model.nodes, pick);
      const total = Math.min(parent.total, 3 * euros);
      const { id } = await policy.call('POST', `/v1/mandates/${parent.id}/tasks`, {
        task: 'errand',
        maxTotal: `${total}.00`,
      });
      expect(id !== undefined).toBe(
        model.chainOf(parent).length < 5 && !model.chainOf(parent).some(({ revoked }) => revoked),
      );
      if (id) model.nodes.push({ id, parent, total });
    },
    async revoke(model, { pick }) {
      const task = among(model.nodes.slice(1), pick);
      if (!task || pick % 2) return;
      await policy.call('POST', `/v1/mandates/${task.id}/revoke`);
      task.revoked = true;
      for (const payment of model.counted(task, ['held'])) payment.status = 'rejected';
    },
    // These steps never land on the edge of the rolling hour or day. Holds are rejected before they could expire.
    async wait(model, { pick }) {
      while (pick % 4 === 0 && model.counted(model.nodes[0], ['held']).length > 0)
        await ACTIONS.review(model, { pick: 0, euros: 0 });
      model.nowMs += pick % 4 === 0 ? DAY_MS + 60_000 : 23 * 60_000;
    },
  };

  async function snapshot() {
    const tables = [
      'SELECT * FROM mandates',
      'SELECT id, cap, allowance, reserved, spent, fees FROM budgets',
      'SELECT * FROM payments',
      `SELECT payment_id || ' ' || mark AS id FROM bill_marks`,
    ];
    const rows = await Promise.all(tables.map((select) => policy.database.query(`${select} ORDER BY id`)));
    return { rows, mandates: await policy.call('GET', '/v1/mandates?limit=500') };
  }

  it.each([1, 2, 3])(
    'never pass a cap, fees included, and replay to the same state: seed %i',
    async (seed) => {
      const model = new Model();
      await policy.travelTo(model.nowMs);
      const root = await policy.register({
        maxTotal: `${LIMITS.total}.00`,
        repeatWindow: undefined,
        payees: [{ id: 'bookshop', name: 'Shop', rail: 'payout', account: `${seed}@shop.example.com` }],
        approvalAbove: `${LIMITS.holdAbove}.00`,
        limits: [
          { period: 'day', maxAmount: `${LIMITS.day}.00` },
          { rolling: 'PT1H', maxCount: LIMITS.perHour },
        ],
      });
      model.nodes.push({ id: root.id, total: LIMITS.total });
      for (const each of [
        ...fc.sample(step, { seed, numRuns: 200 }),
        { kind: 'wait', pick: 0 },
        { kind: 'pay', pick: 0, euros: 1 },
      ]) {
        await policy.travelTo(model.nowMs);
        await ACTIONS[each.kind](model, each);
      }
      for (const node of model.nodes) {
        const { budget } = await policy.call('GET', `/v1/mandates/${node.id}`);
        const [open, paid] = [model.counted(node, [...OPEN, 'held']), model.counted(node, ['paid'])];
        expect(budget).toMatchObject({
          reserved: spelled(model.cost(open)),
          spent: `${model.sum(paid)}.00`,
          fees: spelled(model.cost(paid) - 100 * model.sum(paid)),
        });
        expect(model.cost([...open, ...paid])).toBeLessThanOrEqual(100 * node.total);
      }
      const before = await snapshot();
      await policy.database.query('UPDATE budgets SET reserved = 0, spent = 0');
      await policy.rebuild();
      expect(await snapshot()).toEqual(before);
    },
  );

  it('met every kind of answer on the way', () => {
    expect([...met].sort()).toEqual([
      'ALLOW',
      'HOLD',
      'count',
      'duplicate',
      'per_payment',
      'period',
      'possible_duplicate',
      'rejected_before',
      'revoked',
      'total',
    ]);
  });
});
