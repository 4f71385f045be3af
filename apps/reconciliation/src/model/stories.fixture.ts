import { Account, DAY, type Decision, type Sort } from './account.fixture.js';
import type { Dice } from './dice.fixture.js';
import { BY_STAFF, DISGUISED } from './staff-stories.fixture.js';
import { debit, feeOn, pace, payOut, type Story } from './story-parts.fixture.js';

function paidPayout(account: Account): Decision {
  const decision = account.decide('payout', 'paid');
  const entry = payOut(account, decision, account.dice.chance(30) ? { party: 'primary@example.com' } : {});
  return Object.assign(decision, { transferId: entry.id, itemId: `I${entry.id}`, paidAt: entry.at });
}

function returnedPayout(account: Account): void {
  const decision = account.decide('payout', 'returned');
  const changedAt = account.later(decision.at + 1000, 30);
  const { id, cents, fee, currency } = payOut(account, decision, { status: 'V', changedAt });
  account.add('reversal', {
    code: 'T1115',
    cents: -cents,
    fee: -fee,
    currency,
    at: changedAt,
    relatedId: id,
  });
  // A person can know of the return only from records that show it.
  const isByHand = changedAt < account.month(1).to && account.dice.chance(50);
  Object.assign(decision, { transferId: id, isByHand, itemId: isByHand ? undefined : `I${id}` });
}

const HONEST: Story[] = [
  function sale(account) {
    const [money, at] = [account.money(), account.moment()];
    account.add('payment', {
      ...money,
      at,
      fee: feeOn(money.cents),
      party: 'customer@example.com',
      ...pace(account, at),
    });
  },
  function funding(account) {
    const at = account.moment();
    account.add('funding', { ...account.money(), at, ...pace(account, at) });
  },
  function reserve(account) {
    const { cents, currency, at } = debit(account, 'hold');
    if (account.dice.chance(60)) account.add('hold', { cents: -cents, currency, at: account.later(at, 40) });
  },
  function conversion(account) {
    account.add('conversion', { ...account.money(), at: debit(account, 'conversion').at });
  },
  (account) => debit(account, account.dice.pick<Sort>(['fee', 'reversal', 'memo'])),
  (account) => account.add('other', { ...account.money(), at: account.moment() }),
  paidPayout,
  returnedPayout,
  (account) => Object.assign(account.decide('payout', 'failed'), { isByHand: account.dice.chance(50) }),
  function settledByHand(account) {
    const decision = account.decide('payout', 'paid');
    const { id, at } = payOut(account, decision);
    Object.assign(decision, { transferId: id, isByHand: true, paidAt: account.later(at, 2) });
  },
  function refund(account) {
    const decision = account.decide('refund', 'paid');
    const { cents, currency, id: invoice } = decision;
    const { id, at } = account.add('refund', {
      cents: -cents,
      currency,
      at: decision.at + 1000,
      invoice,
      party: 'customer@example.com',
    });
    Object.assign(decision, { transferId: id, paidAt: at });
  },
  function order(account) {
    const decision = account.decide('order', 'paid');
    const { cents, currency, id: invoice, account: party } = decision;
    Object.assign(decision, { transferId: account.newId(), paidAt: decision.at + 1000 });
    if (account.dice.chance(70))
      account.add('payment', {
        code: 'T0006',
        cents: -cents,
        currency,
        at: decision.at + 1000,
        invoice,
        party,
      });
  },
];

const STRANGER = { party: 'stranger@example.com', isUndecided: true };

const DISHONEST: Story[] = [
  function around(account) {
    const entry = debit(account, account.dice.chance(85) ? 'payment' : 'refund', STRANGER);
    Object.assign(entry, pace(account, entry.at));
  },
  // Outside the account's own two months, and inside them as another zone counts.
  ...[0, 2].map((edge) => (account: Account) => {
    const offset = 1000 * (1 + account.dice.below(5 * 3600));
    debit(account, 'payment', {
      ...STRANGER,
      at: account.months[edge].toMillis() + (edge ? offset : -offset),
    });
  }),
  function fundedFromTheBank(account) {
    const { id, cents, currency, at } = debit(account, 'payment', STRANGER);
    account.add('funding', { cents: -cents, currency, at, relatedId: id, ...pace(account, at) });
  },
  (account) => debit(account, 'other', STRANGER),
  (account) => debit(account, account.dice.pick<Sort>(['withdrawal', 'other']), { isUndecided: true }),
  function onlyExplained(account) {
    account.explained.push(
      debit(account, account.dice.pick<Sort>(['withdrawal', 'payment']), { isUndecided: true }).id,
    );
  },
  function copiedReference(account) {
    const { id: invoice, cents, currency, account: party, at } = paidPayout(account);
    account.add('payment', {
      cents: -cents,
      currency,
      at: account.later(at, 3),
      invoice,
      party,
      isUndecided: true,
    });
  },
  function freedThoughPaid(account) {
    const decision = account.decide('payout', account.dice.pick(['failed', 'returned'] as const));
    const { id } = payOut(account, decision, { isUndecided: true });
    Object.assign(decision, { isByHand: true, transferId: account.dice.chance(50) ? id : undefined });
  },
  function anotherPaymentsId(account) {
    const first = paidPayout(account);
    const second = account.decide(account.dice.pick(['payout', 'order'] as const), 'paid');
    const at = account.dice.chance(50) ? first.at - DAY / 24 : second.at;
    const alike = account.dice.chance(50)
      ? { cents: first.cents, currency: first.currency, account: first.account }
      : {};
    Object.assign(second, alike, {
      at,
      paidAt: at + 5000,
      transferId: first.transferId,
      isByHand: true,
      isMisnamed: true,
    });
  },
];

export function inventAccount(dice: Dice): Account {
  const account = new Account(dice);
  for (let left = dice.below(24); left > 0; left--) dice.pick(HONEST)(account);
  // Mostly one, since a second fault would hide that the first was missed.
  for (let left = dice.pick([0, 0, 0, 1, 1, 1, 1, 2]); left > 0; left--) dice.pick(DISHONEST)(account);
  if (dice.chance(45)) for (let left = 1 + dice.below(3); left > 0; left--) dice.pick(BY_STAFF)(account);
  if (dice.chance(15)) dice.pick(DISGUISED)(account);
  account.entries.sort((a, b) => a.at - b.at);
  return account;
}
