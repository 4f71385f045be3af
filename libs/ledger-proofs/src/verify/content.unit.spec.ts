import fc from 'fast-check';
import type { SignedText } from '#signing';
import { chain, exportOf, History, KEYS, named, newKey, verify } from '../history.fixture.js';
import { CompactMap } from './compact-map.js';

const begin = (terms?: object) => new History().announceKeys().register(terms);
const audit = (events: SignedText[]) => verify(exportOf(chain(events)));
const messages = async ({ events }: History) => (await audit(events)).faults.map(({ message }) => message);
const review = { by: { id: 'key-3', name: 'anna', role: 'approver' } };

describe('history that a newer release wrote', () => {
  const NEWER = expect.arrayContaining([expect.stringContaining('written by a newer release')]);

  it.each([
    [
      'a mandate with an unknown term',
      (history) => history.register({ maxPerWeekday: '5.00' }).pay('A', '5.00'),
    ],
    [
      'an unknown change to a budget',
      (history) => {
        history.register().policy('budget.raised', { by: '100.00' });
        history.pay('A', '40.00').pay('B', '40.00').pay('C', '40.00');
      },
    ],
    [
      'an unknown kind of approval',
      (history) => {
        history.register().outcome('A', '5.00');
        history.timeMs += 3_600_000;
        history.pay('B', '5.00').policy('payment.countersigned', { paymentId: 'A' });
      },
    ],
  ])('is said to be newer, and not accused, for %s', async (_name, write) => {
    const history = new History().announceKeys();
    write(history);
    expect(await audit(history.events)).toMatchObject({ intact: true, faults: [], unchecked: NEWER });
  });

  it('still audits the mandates that it does not touch, and what came before', async () => {
    const history = begin();
    history.add('mandate-policy', 'other', 'outlay.budget.raised', {});
    history.add('gateway', 'root', 'key.renamed', {});
    history.pay('A', '40.01').policy('budget.raised', {});
    expect(await messages(history)).toEqual([expect.stringContaining('passes the cap of 40.00')]);
  });

  it('refuses a bundle of a later format without a verdict', async () => {
    await expect(verify(['{"bundle":3,"parts":[]}'])).rejects.toThrow('written by a newer release');
  });
});

describe('the money audit', () => {
  it('accepts honest history in any order of arrival', async () => {
    const history = begin().pay('A', '40.00', 'failed').pay('B', '40.00').pay('C', '20.00');
    history.decide('held', 'D', '40.00');
    history.policy('payment.rejected', { paymentId: 'D', review });
    history.decide('held', 'E', '40.00');
    history.decide('approved', 'E', '40.00', { review });
    history.outcome('E', '40.0');
    history.decide('denied', 'F', '0.01');
    const [keys, rest] = [history.events.slice(0, 5), history.events.slice(5)];
    const check = async (order: SignedText[]) =>
      void expect(await audit([...keys, ...order])).toMatchObject({ faults: [], pending: [] });
    await fc.assert(fc.asyncProperty(fc.shuffledSubarray(rest, { minLength: rest.length }), check), {
      seed: 8785,
      numRuns: 30,
    });
  });

  it('finds a decision past the cap per payment or the total, across amendments', async () => {
    const history = begin().pay('A', '40.01').pay('B', '40.00').register({ supersedes: 'root' }, 'second');
    history.decide('approved', 'C', '20.00', { mandateId: 'second' });
    expect(await messages(history)).toEqual([
      expect.stringContaining('passes the cap of 40.00 per payment'),
      expect.stringContaining('takes second to 100.01'),
    ]);
  });

  it("counts a task's payments against the task and its root, and keeps unknown outcomes reserved", async () => {
    const history = begin({ maxTotal: '50.00' }).pay('A', '30.00', 'unknown');
    history.openTask('task', { maxTotal: '10.00' });
    history.decide('approved', 'B', '10.00', { mandateId: 'task' });
    history.decide('approved', 'C', '0.01', { mandateId: 'task' });
    history.decide('approved', 'D', '10.00');
    expect(await messages(history)).toEqual([
      expect.stringContaining('takes task to 10.01'),
      expect.stringContaining('takes root to 50.01'),
    ]);
  });

  it('finds a decision past a limit per period, or to an unlisted account', async () => {
    const limit = { period: 'day', maxCount: 2 };
    const history = begin({ limits: [limit] });
    const budget = { total: '100', reserved: '0', spent: '0', remaining: '100' };
    const limitUsage = [{ ...limit, usedAmount: '2.00', usedCount: 2, resetsAt: null }];
    history.decide('approved', 'A', '1.00', { standings: [{ mandateId: 'root', budget, limitUsage }] });
    history.decide('approved', 'B', '1.00', { account: 'thief@example.com' });
    expect(await messages(history)).toEqual([
      expect.stringContaining('limit per day'),
      expect.stringContaining('does not list'),
    ]);
  });

  it.each([{ period: 'day' }, { rolling: 'PT24H' }])(
    'recounts a limit of %j, whatever the decision states',
    async (window) => {
      const history = begin({ limits: [{ ...window, maxAmount: '10.00' }] });
      history.pay('A', '10.00', 'failed').pay('B', '10.00');
      history.timeMs += 25 * 3_600_000;
      history.pay('C', '6.00').pay('D', '4.00').pay('E', '0.01');
      expect(await messages(history)).toEqual([expect.stringContaining('payment E passes the limit')]);
    },
  );

  it('finds a payment of another amount or payee than was approved, or after a denial', async () => {
    const history = begin();
    history.outcome('A', '6.41');
    history.decide('approved', 'A', '6.40');
    history.decide('approved', 'B', '6.40');
    history.outcome('B', '6.40', 'paid', 'thief@example.com');
    history.decide('denied', 'C', '89.90');
    history.outcome('C', '89.90');
    expect(named(await audit(history.events))).toEqual([
      'unapproved 6-6',
      'unapproved 9-9',
      'unapproved 11-11',
    ]);
  });

  it("keeps a payment pending until its mandate's stream has passed it", async () => {
    const history = begin();
    history.outcome('A', '6.40');
    expect(await audit(history.events)).toMatchObject({ intact: true, pending: ['A'] });
    history.timeMs += 3_600_000;
    history.pay('B', '1.00');
    expect(await audit(history.events)).toMatchObject({
      faults: [{ kind: 'unapproved', first: 6 }],
      pending: [],
    });
  });
});

describe('streams and writers', () => {
  it('reports a gap and an event chained twice', async () => {
    const { events } = begin().pay('A', '1.00').pay('B', '1.00');
    const report = await audit([...events.toSpliced(8, 1), events[7]!]);
    expect(named(report)).toEqual(['gap 8-8', 'duplicate 11-11']);
    expect(report.faults[0]?.message).toContain('position 3 of the stream "root"');
    expect(report.unchecked.join()).toContain('left out 2 events');
  });

  it("refuses an approval signed by an unannounced key or by another service's", async () => {
    for (const key of [newKey(), KEYS.gateway]) {
      const forged = new History({ ...KEYS, 'mandate-policy': key }).decide('approved', 'A', '1.00');
      expect(named(await audit([...begin().events, forged]))).toEqual(['signature 6-6']);
    }
  });
});

it('CompactMap agrees with Map through growth and overwriting', () => {
  const [compact, plain] = [new CompactMap(), new Map<string, string>()];
  for (let step = 0; step < 30_000; step++) {
    const [key, value] = [`key ${(step * 7919) % 12_000}`, String(step).repeat(step % 40)];
    compact.set(key, value);
    plain.set(key, value);
  }
  expect([...plain.keys()].map((key) => compact.get(key))).toEqual([...plain.values()]);
  expect(compact.get('other')).toBeUndefined();
});
