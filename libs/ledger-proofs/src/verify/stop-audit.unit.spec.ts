import { chain, exportOf, verify } from '../history.fixture.js';
import { ANN as by, MINUTE_MS, PaymentHistory } from './payment-history.fixture.js';

class Stops extends PaymentHistory {
  tell(type: string, data: object = {}): this {
    this.add('mandate-policy', 'deployment', type, { by, ...data });
    return this;
  }

  stop(effect: string, id = 'a'): this {
    return this.tell('sending.stopped', { paymentIds: [id], effect, cause: 'pause', message: 'Stopped.' });
  }

  release(): this {
    return this.tell('sending.released', { paymentIds: ['a'] });
  }

  /** Without `stopsRead`, as an earlier release wrote it. */
  attempt(stopsRead?: number): this {
    const at = '2030-01-01T00:00:00Z';
    this.add('payment-executor', 'a', `outlay.payment.attempt-started.v${stopsRead === undefined ? 1 : 2}`, {
      paymentId: 'a',
      rootId: 'root',
      attempt: 1,
      operation: 'payout',
      request: { path: '/v1/payments/payouts', requestId: 'a', body: '{}' },
      terms: {
        amount: '1.00',
        currency: 'EUR',
        rail: 'payout',
        account: 'shop@example.com',
        approvedAt: at,
        deadline: at,
      },
      ...(stopsRead !== undefined && { stopsRead }),
    });
    return this;
  }
}

const [FROZEN, UNFROZEN] = ['spending.frozen', 'spending.unfrozen'];
const LONG_MS = 6 * MINUTE_MS;

const CASES: [string, (books: Stops) => unknown, RegExp?][] = [
  ['an attempt while frozen', (books) => books.tell(FROZEN).attempt(1), /while all spending was frozen/],
  ['one after the freeze was lifted', (books) => books.tell(FROZEN).tell(FROZEN).tell(UNFROZEN).attempt(3)],
  ['one that had not read the lifting', (books) => books.tell(FROZEN).tell(UNFROZEN).attempt(1), /frozen/],
  ['one while it waited', (books) => books.stop('wait').attempt(1), /while a pause held it/],
  ['one after its release', (books) => books.stop('wait').release().attempt(2)],
  ['one in a second pause', (books) => books.stop('wait').release().stop('wait').attempt(3), /pause/],
  ['one after its end, though released', (books) => books.stop('end').release().attempt(2), /had ended it/],
  ['one that claims to have read past its end', (books) => books.stop('end').attempt(9), /had ended it/],
  ["one beside another payment's stop", (books) => books.stop('end', 'b').attempt(1)],
  ['one whose release is still in transit', (books) => books.stop('wait').attempt(2)],
  ['one long before a stop', (books) => books.attempt(0).wait(LONG_MS).stop('end')],
  ['one just after a stop that it had not read', (books) => books.stop('end').wait(MINUTE_MS).attempt(0)],
  ['one long after such a stop', (books) => books.stop('end').wait(LONG_MS).attempt(0), /had not read/],
  ['one long after such a freeze', (books) => books.tell(FROZEN).wait(LONG_MS).attempt(0), /had not read/],
  ["an earlier release's, long after a freeze", (books) => books.tell(FROZEN).wait(LONG_MS).attempt()],
];

describe.each(['as written', 'first', 'last'])(
  "the audit of stops, with the executor's events %s",
  (order) => {
    it.each(CASES.map(([name, write, fault]) => ({ name, write, fault })))(
      '$name',
      async ({ write, fault }) => {
        const books = new Stops({});
        const opening = books.events.length;
        write(books.propose('a', '1.00'));
        const rank = ({ text }) =>
          Number(text.includes('attempt-started')) * ({ first: -1, last: 1 }[order] ?? 0);
        const events = [
          ...books.events.slice(0, opening),
          ...books.events.slice(opening).sort((a, b) => rank(a) - rank(b)),
        ];
        const { faults, unchecked } = await verify(exportOf(chain(events)));
        expect(unchecked.join()).not.toMatch(/left out|newer/);
        expect(faults.map(({ message }) => message)).toEqual(fault ? [expect.stringMatching(fault)] : []);
      },
    );
  },
);
