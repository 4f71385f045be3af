import fc from 'fast-check';
import { describeIn, eventually } from '#testing';
import {
  allowanceFor,
  among,
  DAY_MS,
  LIMITS,
  MINUTE_MS,
  Model,
  OPEN,
  WAITING,
} from './model/model.fixture.js';
import { catchUp, MINUTES_AHEAD, payAtOf, RUN_ACTIONS, statusesOf } from './model/run-actions.fixture.js';
import { startPolicy } from './policy.fixture.js';

const spelled = (cents) => (cents / 100).toFixed(2);

const SINGLES = 'pay pay pay pay pay race outcome outcome outcome review task wait wait revoke';
const WITH_RUNS = `pay payLater payLater payLater cancel review review outcome outcome outcome task wait wait wait revoke
  run run run run strike strike approveRun approveRun approveRun approveRun rejectRun stopRun`;

const APPROVED_FOR_LATER = [
  { kind: 'payLater', pick: 0, euros: LIMITS.holdAbove + 1 },
  { kind: 'review', pick: 0, euros: 1 },
  { kind: 'wait', pick: 0 },
];

/** Together the two meet every answer that the last test lists. */
const RUN_SEEDS = process.env.SEEDS?.split(',').map(Number) ?? [4, 7];

const stepOf = (kinds) =>
  fc.record({
    kind: fc.constantFrom(...kinds.split(/\s+/)),
    pick: fc.noBias(fc.nat(1000)),
    euros: fc.noBias(fc.integer({ min: 1, max: 42 })),
  });

describeIn('postgres')(
  'random proposals, dates, runs, outcomes, tasks and revocations on two replicas',
  () => {
    let policy;
    let clock = {};
    const met = new Set();
    beforeAll(async () => {
      policy = await startPolicy();
    });
    afterAll(() => policy?.stop());

    function note(model, draft, { id, status, verdict, reason, amount }) {
      expect(reason ?? verdict).toBe(model.verdictFor(draft));
      const isDated = draft.atMs > model.nowMs;
      expect(status).toBe(
        { ALLOW: isDated ? 'scheduled' : 'approved', HOLD: 'held', DENY: 'denied' }[verdict],
      );
      met.add(`${isDated ? 'dated ' : ''}${reason ?? verdict}`);
      model.payments.push({ ...draft, id, amount, status, verdict });
    }
    const heldAlone = (model) => model.counted(model.nodes[0], ['held']).filter(({ run }) => !run);

    const ACTIONS = {
      ...RUN_ACTIONS,
      async pay({ model }, { pick, euros }, atMs = model.nowMs) {
        const node = among(model.nodes, pick);
        const invoice = pick % 3 === 0 ? `INV-${pick % 2}` : undefined;
        const payment = await policy.propose(node, `${euros}.00`, { invoice, payAt: payAtOf(model, atMs) });
        note(model, model.draft(node, euros, invoice, atMs), payment);
      },
      payLater: (world, step) =>
        ACTIONS.pay(world, step, world.model.dateIn(among(MINUTES_AHEAD, step.pick))),
      async race({ model }, { pick, euros }) {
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
          note(model, model.draft(nodes[index], amounts[index]), payments[index]);
        }
      },
      async outcome({ model }, { pick, euros }) {
        const payment = among(model.counted(model.nodes[0], OPEN), pick);
        if (!payment) return;
        payment.status = among(['paid', 'failed', 'pending', 'unknown', 'returned', 'failed'], euros);
        // PayPal charges what was reserved, or less.
        const feeCents = Math.floor(allowanceFor(payment.euros) / (1 + (pick % 3)));
        payment.fee = { amount: spelled(feeCents), currency: 'EUR' };
        if (payment.status === 'paid') payment.feeCents = feeCents;
        await policy.report(payment, model.nodes[0].id, payment.status);
      },
      async review({ model }, { pick, euros }) {
        const payment = among(heldAlone(model), pick);
        if (!payment) return;
        await policy.call('POST', `/v1/payments/${payment.id}/${euros % 3 ? 'approve' : 'reject'}`);
        payment.status = euros % 3 === 0 ? 'rejected' : payment.atMs > model.nowMs ? 'scheduled' : 'approved';
        payment.wasRejected = payment.status === 'rejected';
      },
      async task({ model }, { pick, euros }) {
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
      async revoke({ model }, { pick }) {
        const task = among(model.nodes.slice(1), pick);
        if (!task || pick % 2) return;
        await policy.call('POST', `/v1/mandates/${task.id}/revoke`);
        task.revoked = true;
        for (const payment of model.counted(task, WAITING))
          if (payment.run) model.endRun(payment.run, 'stopped');
          else payment.status = 'rejected';
      },
      // These steps never land on the edge of the rolling hour or day. Holds are rejected before they could expire.
      async wait(world, { pick }) {
        const { model } = world;
        while (pick % 4 === 0 && model.counted(model.nodes[0], ['held']).length > 0)
          await ACTIONS[heldAlone(model).length > 0 ? 'review' : 'rejectRun'](world, { pick: 0, euros: 0 });
        model.nowMs += pick % 4 === 0 ? DAY_MS + MINUTE_MS : 23 * MINUTE_MS;
      },
    };

    /** The database's clock runs on between steps, and is put back before it nears the edge of a minute. */
    async function keepTime({ nowMs }) {
      if (clock.nowMs === nowMs && performance.now() - clock.setAtMs < 10_000) return;
      clock = { nowMs, setAtMs: performance.now() };
      await policy.travelTo(nowMs);
    }

    async function snapshot() {
      const tables = [
        'SELECT * FROM mandates',
        'SELECT id, cap, allowance, reserved, spent, fees FROM budgets',
        'SELECT * FROM payments',
        'SELECT id, status, state::jsonb FROM runs',
        `SELECT payment_id || ' ' || mark AS id FROM bill_marks`,
      ];
      const rows = await Promise.all(tables.map((select) => policy.database.query(`${select} ORDER BY id`)));
      return { rows, mandates: await policy.call('GET', '/v1/mandates?limit=500') };
    }

    it.each([
      ...[1, 2, 3].map((seed) => ({ seed, kinds: SINGLES, total: 600 })),
      ...RUN_SEEDS.map((seed) => ({ seed, kinds: WITH_RUNS, total: 1_000 })),
    ])(
      'never pass a cap, fees included, and replay to the same state: seed $seed',
      async ({ seed, kinds, total }) => {
        const model = new Model();
        const world = { policy, model, met };
        await keepTime(model);
        const root = await policy.register({
          maxTotal: `${total}.00`,
          repeatWindow: undefined,
          payees: [{ id: 'bookshop', name: 'Shop', rail: 'payout', account: `${seed}@shop.example.com` }],
          approvalAbove: `${LIMITS.holdAbove}.00`,
          approvals: [{ above: `${LIMITS.twoPeopleAbove}.00`, count: 2, within: 'PT0S' }],
          limits: [
            { period: 'day', maxAmount: `${LIMITS.day}.00` },
            { rolling: 'PT1H', maxCount: LIMITS.perHour },
          ],
        });
        model.nodes.push({ id: root.id, total });
        for (const each of [
          ...fc.sample(stepOf(kinds), { seed, numRuns: 200 }),
          { kind: 'wait', pick: 0 },
          // A dated payment that a person approves is too rare to leave to chance.
          ...(kinds === WITH_RUNS ? APPROVED_FOR_LATER : []),
          { kind: 'pay', pick: 0, euros: 1 },
        ]) {
          await keepTime(model);
          if (kinds === WITH_RUNS) await catchUp(world);
          await ACTIONS[each.kind](world, each);
        }
        const { items: runs } = await policy.call('GET', `/v1/runs?mandateId=${root.id}&limit=500`);
        expect(statusesOf(runs)).toEqual(statusesOf(model.runs));
        for (const node of model.nodes) {
          const { budget } = await policy.call('GET', `/v1/mandates/${node.id}`);
          const [open, paid] = [model.counted(node, [...OPEN, ...WAITING]), model.counted(node, ['paid'])];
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
        // What waits would be released or expire at some moment of the next seed, perhaps between its snapshots.
        await policy.call('POST', `/v1/mandates/${root.id}/revoke`);
        await eventually(async () =>
          expect(
            await policy.database.query('SELECT id FROM payments WHERE status = ANY($1)', [WAITING]),
          ).toEqual([]),
        );
      },
    );

    it('met every kind of answer on the way', () => {
      const expected = [
        'ALLOW, HOLD, count, duplicate, per_payment, period, possible_duplicate, rejected_before, revoked, total',
        'dated ALLOW, dated HOLD, dated count, dated duplicate, dated period, dated revoked, dated total',
        'cancel while held, cancel while scheduled, released payment ALLOW, released payment HOLD',
        'run ALLOW, run HOLD, run DENY, run count, run period, run total, run duplicate, run per_payment',
        'approval 1 of 1, approval 2 of 2, approval by the same person, approval of other items',
        'strike held, strike 409, stop while scheduled, stop while paying, run rejected, run completed',
        'released item ALLOW, released item HOLD',
      ].flatMap((line) => line.split(', '));
      expect(expected.filter((each) => !met.has(each))).toEqual([]);
    });
  },
);
