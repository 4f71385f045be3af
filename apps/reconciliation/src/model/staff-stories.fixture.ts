import type { Account, Entry } from './account.fixture.js';
import { debit, payOut, type Story } from './story-parts.fixture.js';

const ACCOUNTED = { isUndecided: true, isAccounted: true };

/** One planned payment, which finance expects by its address. */
function subscription(account: Account): Entry {
  const party = `vendor${account.entries.length}@example.com`;
  const entry = debit(account, 'payment', { code: 'T0002', party, ...ACCOUNTED });
  account.expected.push({ counterparty: party, currency: entry.currency, cents: -entry.cents, maxCount: 1 });
  return entry;
}

/** PayPal tells our app of it, though our app did not make it. */
function refundByHand(account: Account): Entry {
  const entry = debit(account, 'refund', { party: 'customer@example.com', ...ACCOUNTED });
  account.events.push({ entry, itemId: account.newId(), receiver: entry.party, status: 'SUCCESS' });
  account.accepted.push(entry.id);
  return entry;
}

export const BY_STAFF: Story[] = [
  refundByHand,
  (account) => account.accepted.push(debit(account, 'withdrawal', ACCOUNTED).id),
  (account) => account.explained.push(debit(account, 'other', ACCOUNTED).id),
  function explainedDifference(account) {
    const decision = account.decide('payout', 'paid');
    const { id, at } = payOut(account, decision, { cents: -decision.cents - 100n, ...ACCOUNTED });
    Object.assign(decision, { transferId: id, itemId: `I${id}`, paidAt: at });
    account.explained.push(id);
  },
  subscription,
  (account) =>
    account.accepted.push(debit(account, 'payment', { party: 'hotel@example.com', ...ACCOUNTED }).id),
];

/** Debits that look like those of staff, or that finance would sign off if it could. */
export const DISGUISED: Story[] = [
  function refundAcceptedAlone(account) {
    const { id } = Object.assign(refundByHand(account), { isAccounted: false, unexpectedBy: 'webhook' });
    account.acceptedAlone.push(id);
  },
  (account) => Object.assign(refundByHand(account), { invoice: `pay-${'8'.repeat(26)}`, isAccounted: false }),
  function pastItsCount(account) {
    const first = subscription(account);
    const { party, cents, currency, at } = first;
    account.add('payment', {
      party,
      cents: cents + 100n,
      currency,
      at: account.later(at, 5),
      isUndecided: true,
      unexpectedBy: first,
    });
  },
  function pastItsAmount(account) {
    const entry = subscription(account);
    Object.assign(entry, { cents: entry.cents - 100n, isAccounted: false });
  },
  function withOurReference(account) {
    const entry = subscription(account);
    Object.assign(entry, { invoice: `pay-${'9'.repeat(26)}`, isAccounted: false });
    account.accepted.push(entry.id);
  },
  function throughOurApp(account) {
    const entry = Object.assign(subscription(account), {
      code: 'T0001',
      isAccounted: false,
      unexpectedBy: 'webhook',
    });
    account.events.push({
      entry,
      itemId: `I${entry.id}`,
      receiver: entry.party,
      status: 'SUCCESS',
    });
    account.accepted.push(entry.id);
  },
];
