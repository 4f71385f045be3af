import { chain, exportOf, History, verify } from '../history.fixture.js';

const MINUTES = 60_000;

function pay(history, paymentId, changes = {}, status = 'paid') {
  const verified = {
    issuer: 'user',
    openMandateId: 'open',
    closedMandateId: paymentId,
    budget: '10.00',
    ...changes,
  };
  history.decide('approved', paymentId, '5.00', { ap2: { reference: 'r', verified } });
  history.book(paymentId, status);
}
function revoke(history) {
  history.add('mandate-policy', 'deployment', 'ap2.revoked', {
    openMandateId: 'open',
    by: { id: 'k', name: 'admin', role: 'admin' },
  });
  history.timeMs += 6 * MINUTES;
}

it.each([
  [
    'a budget is used up, with a failure between',
    (h) => [pay(h, 'A'), pay(h, 'B', {}, 'failed'), pay(h, 'C'), revoke(h)],
    /^$/,
  ],
  [
    'one token holds two mandates, and the first payment under it ends last',
    (h) => {
      const verified = { issuer: 'user', openMandateId: 'open', closedMandateId: 'A', maxOccurrences: 1 };
      h.decide('approved', 'A', '5.00', { ap2: { reference: 'r', verified } });
      pay(h, 'B');
      h.book('A', 'paid');
    },
    /^$/,
  ],
  ['a budget is passed', (h) => [pay(h, 'A'), pay(h, 'B'), pay(h, 'C')], /payment C passes the budget/],
  [
    'there are too many',
    (h) => ['A', 'B'].map((id) => pay(h, id, { maxOccurrences: 1 })),
    /payment B passes/,
  ],
  [
    'a closed mandate is used twice',
    (h) => [pay(h, 'A'), pay(h, 'B', { closedMandateId: 'A' })],
    /closed AP2 mandate of A/,
  ],
  ['there is no chain', (h) => h.pay('A', '5.00'), /has no AP2 mandate/],
  ['the issuer is another', (h) => pay(h, 'A', { issuer: 'other' }), /has no AP2 mandate/],
  ['it had expired', (h) => pay(h, 'A', { validUntil: '2026-01-01T00:00:00Z' }), /had expired/],
  ['it was revoked', (h) => [revoke(h), pay(h, 'A')], /had been revoked/],
])('audits AP2 when %s', async (_name, write, expected) => {
  const history = new History(undefined, 'current')
    .announceKeys()
    .register({ requireAp2: { issuers: ['user'] } });
  write(history);
  const { faults, unchecked } = await verify(exportOf(chain(history.events)));
  expect(unchecked.join()).not.toMatch(/left out|newer/);
  expect(faults.map(({ message }) => message).join()).toMatch(expected);
});
