import { chain, exportOf, History, verify } from '../history.fixture.js';

const person = (name) => ({ id: `key-${name}`, name, role: 'approver' });
const SUPPLIER = {
  payeeId: 'shop',
  version: 1,
  name: 'The Shop',
  rail: 'payout',
  account: 'shop@example.com',
  groups: ['suppliers'],
  askedBy: person('ann'),
};
const YEAR = { period: 'year', maxAmount: '50.00' };

async function faultsOf(terms, write) {
  const history = new History(undefined, 'current').announceKeys().register(terms);
  write(history);
  const { faults, pending, unchecked } = await verify(exportOf(chain(history.events)));
  expect(unchecked.join()).not.toMatch(/left out|newer/);
  return [...faults.map(({ message }) => message), ...pending.map((id) => `${id} is pending`)].join('\n');
}

describe('a payee of the directory', () => {
  const ofPayee = (history, type, data) => history.add('mandate-policy', 'payee/shop', `payee.${type}`, data);
  const approve = (history, changes = {}) =>
    ofPayee(history, 'approved', { ...SUPPLIER, review: { by: person('bob') }, ...changes });
  const pay = (history, changes = {}) =>
    history.decide('approved', 'A', '5.00', {
      listing: {
        version: 1,
        status: 'approved',
        groups: ['suppliers'],
        at: new Date(history.timeMs).toISOString(),
      },
      ...changes,
    });

  it.each([
    ['its approval is chained later', (history) => [pay(history), approve(history)], /^$/],
    ['its approval has not come yet', pay, /^A is pending$/],
    [
      'another account is paid',
      (history) => [approve(history), pay(history, { account: 'thief@example.com' })],
      /pays another account/,
    ],
    [
      'it is in another group',
      (history) => [approve(history, { groups: ['staff'] }), pay(history)],
      /not in the mandate's groups/,
    ],
    [
      'only a later version was approved',
      (history) => [approve(history, { version: 2 }), pay(history)],
      /nobody approved/,
    ],
    [
      'its asker approved it',
      (history) => approve(history, { review: { by: { ...person('Ann'), id: 'key-9' } } }),
      /second person/,
    ],
    [
      'the decision names no version',
      (history) => [approve(history), pay(history, { listing: undefined })],
      /does not list/,
    ],
    [
      'it had been suspended',
      (history) => [
        approve(history),
        ofPayee(history, 'suspended', { payeeId: 'shop', by: person('bob') }),
        (history.timeMs += 3_600_000),
        pay(history),
      ],
      /replaced or suspended/,
    ],
  ])('is audited when %s', async (_name, write, expected) => {
    expect(await faultsOf({ payees: [], payeeGroups: ['suppliers'] }, write)).toMatch(expected);
  });
});

describe('a shared budget', () => {
  const define = (history) =>
    history.add('mandate-policy', 'budget/ads', 'budget.set', {
      name: 'ads',
      version: 1,
      currency: 'EUR',
      limits: [YEAR],
      by: person('ann'),
    });
  function pay(history, id, usedAmount, status) {
    history.decide('approved', id, '30.00', {
      budgets: [
        { name: 'ads', version: 1, limitUsage: [{ ...YEAR, usedAmount, usedCount: 0, resetsAt: null }] },
      ],
    });
    if (status) history.book(id, status);
  }

  it.each([
    [
      'paid payments pass it, whatever they state',
      (history) => [pay(history, 'A', '0.00', 'paid'), pay(history, 'B', '0.00', 'paid'), define(history)],
      /B passes the limit per year of the shared budget/,
    ],
    ['a decision states too much', (history) => pay(history, 'A', '20.01'), /A passes the limit/],
    [
      'a decision leaves it out',
      (history) => history.decide('approved', 'A', '1.00'),
      /does not count against/,
    ],
    [
      'a payment was freed',
      (history) => [define(history), pay(history, 'A', '0.00', 'failed'), pay(history, 'B', '0.00', 'paid')],
      /^$/,
    ],
    [
      "a payment's freeing may be in transit",
      (history) => [define(history), pay(history, 'A', '0.00'), pay(history, 'B', '0.00', 'paid')],
      /^$/,
    ],
  ])('is audited when %s', async (_name, write, expected) => {
    expect(await faultsOf({ budgets: ['ads'] }, write)).toMatch(expected);
  });
});

it('recounts a limit per payee', async () => {
  expect(
    await faultsOf({ limits: [{ ...YEAR, per: 'payee' }] }, (history) =>
      history.pay('A', '30.00', 'failed').pay('B', '30.00').pay('C', '30.00'),
    ),
  ).toMatch(/^The decision on payment C passes the limit per year for each payee of root.$/);
});

describe('tiers', () => {
  const approvals = [{ above: '10.00', count: 2, groups: ['treasury'], within: 'P1D' }];
  const holdFor =
    (...names) =>
    (history) => {
      const reviews = names.map((name) => ({
        by: person(name),
        groups: name === 'eve' ? undefined : ['treasury'],
      }));
      history.decide('held', 'A', '20.00');
      for (const review of reviews.slice(0, -1))
        history.policy('payment.approval-given', { paymentId: 'A', review });
      history.decide('approved', 'A', '20.00', { review: reviews.at(-1) });
    };

  it.each([
    ['two people approve', holdFor('ann', 'bob'), /^$/],
    ['one does', holdFor('ann'), /lacks the approval of 2 people from treasury/],
    ['one does twice', holdFor('ann', 'Ann'), /lacks the approval/],
    ['the second is in no group', holdFor('ann', 'eve'), /lacks the approval/],
    [
      'a split payment asks nobody',
      (history) => history.pay('A', '10.00').pay('B', '10.00'),
      /^The decision on payment B asks no person/,
    ],
  ])('are audited when %s', async (_name, write, expected) => {
    expect(await faultsOf({ approvals }, write)).toMatch(expected);
  });
});
