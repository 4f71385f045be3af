import fc from 'fast-check';
import { afterCalls } from './after-calls.js';
import { applyResult } from './apply-result.js';
import { nextPayoutCall, startPayouts } from './batches.js';
import {
  CONDITIONS,
  Life,
  MINUTE,
  movement,
  paymentIdOf,
  refused,
  THROTTLED,
  UNKNOWN,
} from './life.fixture.js';
import { PaymentExecution } from './payment-execution.js';
import { planWhenDue } from './plan.js';

const ABSENT = { kind: 'absent', detail: 'another batch' };
const START = new Life().now;

/** Payouts that wait together. Each is `agent`, `agent amount` or `agent amount currency`. */
class Queue {
  number = 1;
  now = START;

  constructor(payouts, conditions = {}, idOf = paymentIdOf) {
    this.conditions = { ...CONDITIONS, ...conditions };
    this.all = payouts.map((payout, nth) => {
      const [agent, amount = '10.00', currency = 'EUR'] = payout.split(' ');
      const { approval, progress } = new Life({ amount, currency }, { agent, paymentId: idOf(nth) });
      return new PaymentExecution(approval, progress, START);
    });
  }

  get statuses() {
    return this.all.map(({ status }) => status);
  }

  /** Starts the next call, and gives its key and its members' places. */
  send({ draw = 0, due = this.all.keys() } = {}) {
    this.all = this.all.map(({ approval, state }) => new PaymentExecution(approval, state, this.now));
    const ready = [...due].flatMap((nth) => {
      const next = planWhenDue(this.all[nth], this.conditions);
      return next.kind === 'ready' ? { execution: this.all[nth], request: next.request } : [];
    });
    const call = nextPayoutCall(ready, this.conditions, draw);
    if (!call) return undefined;
    const started = startPayouts(call, `n${this.number}`, this.conditions);
    return { key: started[0][1].request.requestId, members: started.map(([each]) => this.all.indexOf(each)) };
  }

  answer({ members }, answer, named = undefined) {
    const executions = members.map((nth) => this.all[nth]);
    const approvals = executions.map(({ approval }) => approval);
    const isMixed = new Set(approvals.map(({ agent }) => agent)).size > 1;
    const result = { ...answer, items: members.length, isMixed, named: named?.map(paymentIdOf) };
    for (const each of executions) applyResult(each, { ...result, attempt: each.state.attempts });
    const { pauses, alerts } = afterCalls(
      this.conditions.pauses,
      [{ members: approvals, result: { ...result, attempt: executions[0].state.attempts } }],
      this.now,
    );
    this.conditions = { ...this.conditions, pauses };
    return alerts;
  }

  pay(call) {
    this.number += 1;
    for (const { approval, state } of call.members.map((nth) => this.all[nth]))
      applyResult(
        this.all.find((each) => each.state === state),
        movement('paid', { references: [approval.paymentId], money: approval.terms }),
      );
    this.answer(call, { kind: 'accepted', ids: {} });
  }

  /** Plays for so long against a PayPal that gives `refusalOf` a call, or pays it. Gives the times of the refusals. */
  play(durationMs, refusalOf) {
    const refusals = [];
    for (const end = this.now + durationMs; this.now < end; this.now += 100) {
      const call = this.send({ draw: (this.now / 100) % 2 === 0 ? 0 : 0.99 });
      const refusal = call && refusalOf(call);
      if (refusal) refusals.push({ at: this.now, alerts: this.answer(call, ...refusal) });
      else if (call) this.pay(call);
    }
    return refusals;
  }
}

const times = (count, value) => Array(count).fill(value);

it('shares a call among those of one currency, up to the limit, under the next number', () => {
  expect(new Queue(['a', 'a 1.00 USD', 'b', 'a', 'b', 'a']).send()).toEqual({
    key: 'n1',
    members: [0, 2, 3, 4],
  });
});

it("gives an agent in another currency its turn, behind another's backlog", () => {
  expect(new Queue([...times(9, 'a'), 'b 1.00 USD']).send({ draw: 0.5 }).members).toEqual([9]);
});

it('keeps a payout under the number of an unanswered attempt, and no other', () => {
  const queue = new Queue(['a', 'a']);
  queue.answer(queue.send({ due: [0] }), UNKNOWN);
  queue.answer(queue.send({ due: [1] }), THROTTLED);
  queue.number = 7;
  expect([queue.send({ due: [0] }).key, queue.send({ due: [1] }).key]).toEqual(['n1', 'n7']);
});

it("gives it the next number once PayPal's batch under the old one is seen to lack it", () => {
  const queue = new Queue(['a']);
  queue.answer(queue.send(), UNKNOWN);
  queue.number = 2;
  queue.answer(queue.send(), ABSENT);
  expect(queue.send().key).toBe('n2');
});

it('keeps an agent out of new batches once its own has failed again and again', () => {
  const queue = new Queue(['bad', 'good', 'bad', 'good']);
  const sent = [1, 2, 3].map(() => {
    const call = queue.send({ due: [0, 1] });
    queue.answer(call, UNKNOWN);
    return call.members;
  });
  expect([...sent, queue.send({ due: [2, 3] }).members]).toEqual([[0, 1], [0, 1], [0], [2]]);
});

describe('a refused batch', () => {
  it('fails the item that PayPal names, and the other agents go on at once without its agent', () => {
    const queue = new Queue(['good', 'bad', 'good', 'bad']);
    queue.answer(queue.send(), refused(), [1]);
    expect([queue.statuses[1], queue.send()]).toEqual(['failed', { key: 'n1', members: [0, 2] }]);
  });

  it('is split by agent where PayPal names no item, and then halved', () => {
    const queue = new Queue(['good', 'bad', 'good', 'bad']);
    const refusals = queue.play(5_000, ({ members }) => members.includes(1) && [refused()]);
    expect([queue.statuses, refusals.length]).toEqual([['paid', 'failed', 'paid', 'paid'], 3]);
  });

  it.each([[[0]], [undefined]])('leaves no bystander unknown after an error (named: %j)', (named) => {
    const queue = new Queue(['bad', ...times(3, 'good')]);
    queue.answer(queue.send(), UNKNOWN);
    queue.play(5_000, ({ members }) => members.includes(0) && [refused(), named]);
    expect(queue.statuses).toEqual(['unknown', 'paid', 'paid', 'paid']);
  });

  it('costs at most 18 calls in the first minute and 10 in the next, however many payouts an agent has', () => {
    const queue = new Queue(times(100, 'bad'), { batchItems: 100 });
    const counts = [0, 1].map(() => queue.play(MINUTE, () => [refused()]).length);
    expect(counts).toEqual([17, 10]);
  });
});

describe('a balance that is too low', () => {
  const within = (queue, balance) => {
    let left = balance;
    return ({ members }) => {
      const sum = members.reduce((total, nth) => total + Number(queue.all[nth].approval.terms.amount), 0);
      if (sum > left) return [refused('INSUFFICIENT_FUNDS')];
      left -= sum;
    };
  };

  it('pays what it covers, alerts once, and pays the rest after a top-up', () => {
    const queue = new Queue(times(40, 'a'), { batchItems: 100 });
    const refusals = queue.play(2 * MINUTE, within(queue, 55));
    expect(queue.statuses.toSorted()).toEqual([...times(35, 'approved'), ...times(5, 'paid')]);
    expect(refusals.flatMap(({ alerts }) => alerts)).toMatchObject([{ rail: 'payout', currency: 'EUR' }]);
    expect(refusals.length).toBeLessThan(15);
    expect(queue.play(MINUTE + 5_000, within(queue, 1_000))).toEqual([]);
    expect(queue.statuses).toEqual(times(40, 'paid'));
  });

  it('holds up neither a smaller payout nor another currency for one that is too large', () => {
    const queue = new Queue(['big 9000.00', 'a', 'a', 'a 5.00 USD']);
    queue.play(1_000, within(queue, 100));
    expect(queue.statuses).toEqual(['approved', 'paid', 'paid', 'paid']);
  });

  it('is met few times by an agent whose payouts get smaller and smaller', () => {
    const queue = new Queue(Array.from({ length: 60 }, (_, nth) => `a ${70 - nth}.00`));
    const refusals = queue.all.filter((_, nth) => {
      queue.now += 120;
      const call = queue.send({ due: [nth] });
      return call && queue.answer(call, refused('INSUFFICIENT_FUNDS'));
    });
    expect(refusals.length).toBeLessThan(10);
  });

  it('holds up no smaller payout after a top-up, while a large one goes on being refused', () => {
    const queue = new Queue(['a 1.00', 'big 1000.00', 'a 40.00']);
    queue.answer(queue.send({ due: [0] }), refused('INSUFFICIENT_FUNDS'));
    queue.now += MINUTE;
    queue.answer(queue.send({ due: [1] }), refused('INSUFFICIENT_FUNDS'));
    expect(queue.send({ due: [2] }).members).toEqual([2]);
  });

  it('names itself when the payout expires', () => {
    const queue = new Queue(['a']);
    queue.play(16 * MINUTE, within(queue, 0));
    expect(queue.all[0].state.outcome).toMatchObject({
      status: 'expired',
      detail: expect.stringContaining('INSUFFICIENT_FUNDS'),
    });
  });
});

it('pauses all payouts, and fails none, while the account may not send them', () => {
  const queue = new Queue(['a', 'b 1.00 USD']);
  const refusals = queue.play(MINUTE, () => [refused('AUTHORIZATION_ERROR', 403)]);
  expect([refusals.length, refusals.flatMap(({ alerts }) => alerts).length]).toEqual([5, 1]);
  queue.play(5_000, () => undefined);
  expect(queue.statuses).toEqual(['paid', 'paid']);
});

describe('after a restore', () => {
  const at = START + MINUTE;
  const ofRelease2 = (nth) => `pay-${nth}`;

  it('sends under the next number, which shows a lost batch', () => {
    expect(new Queue(['a', 'a'], { recoveredAt: at, eventsLostAt: at }).send()).toEqual({
      key: 'n1',
      members: [0, 1],
    });
  });

  it('sends nothing that was decided before PayPal showed a lost batch', () => {
    const queue = new Queue(['a'], { haltedAt: at });
    expect([queue.send(), queue.all[0].state.escalation?.isHalted]).toEqual([undefined, true]);
  });

  it("sends an earlier release's approval under its own id, as that release may have", () => {
    expect(new Queue(['a', 'a'], { recoveredAt: at }, ofRelease2).send()).toEqual({
      key: 'pay-0',
      members: [0],
    });
  });

  it("does not send an earlier release's approval whose batch may be lost, though a fast clock dated it later", () => {
    const restores = {
      upgradedAt: START - 20_000,
      recoveredAt: START - 10_000,
      eventsLostAt: START - 10_000,
    };
    const queue = new Queue(['a'], restores, ofRelease2);
    expect([queue.send(), queue.statuses]).toEqual([undefined, ['unknown']]);
  });
});

it('pays no item twice and frees none that was paid, whatever the answers and whoever is due', () => {
  const fate = fc.constantFrom('lost', 'unanswered', 'answered', 'refused', 'throttled');
  const round = fc.tuple(fc.subarray([0, 1, 2, 3, 4, 5]), fate, fc.constantFrom(0, 0.9));
  fc.assert(
    fc.property(fc.array(round, { maxLength: 30, size: 'max' }), (rounds) => {
      const queue = new Queue(['a', 'a', 'a', 'b', 'b', 'c']);
      const atPayPal = new Map();
      for (const [due, fate, draw] of rounds) {
        queue.now += 10_000;
        const call = queue.send({ due, draw });
        if (!call) continue;
        if (fate.endsWith('answered') && !atPayPal.has(call.key)) atPayPal.set(call.key, call.members);
        if (fate !== 'answered') {
          queue.answer(call, { refused: refused(), throttled: THROTTLED }[fate] ?? UNKNOWN);
          continue;
        }
        const isIn = (nth) => atPayPal.get(call.key).includes(nth);
        for (const nth of call.members)
          queue.answer(
            { members: [nth] },
            isIn(nth) ? movement('paid', { references: [], money: queue.all[nth].approval.terms }) : ABSENT,
          );
        if (call.key === `n${queue.number}`) queue.number += 1;
      }
      const paid = [...atPayPal.values()].flat();
      expect(new Set(paid).size).toBe(paid.length);
      expect(paid.filter((nth) => !['unknown', 'paid'].includes(queue.statuses[nth]))).toEqual([]);
    }),
    { seed: 20, numRuns: 300 },
  );
});
