import type { Account, Decision, Entry, Sort } from './account.fixture.js';

export type Story = (account: Account) => unknown;

export const feeOn = (cents: bigint): bigint => -(cents / 5_000n) * 100n;

/** Done at once, done days later, or pending to the end. */
export function pace(account: Account, at: number): Partial<Entry> {
  if (account.dice.chance(60)) return {};
  return account.dice.chance(80) ? { completedAt: account.later(at, 9) } : { status: 'P' };
}

export function debit(account: Account, sort: Sort, more: Partial<Entry> = {}): Entry {
  const { cents, currency } = account.money();
  return account.add(sort, { cents: -cents, currency, at: account.moment(), ...more });
}

/** PayPal's three rows for a payout. Search may show the payee's primary address in place of the one that was paid. */
export function payOut(account: Account, decision: Decision, more: Partial<Entry> = {}): Entry {
  const { cents, currency, id: custom } = decision;
  const [at, fee] = [decision.at + 1000, feeOn(cents)];
  account.add('hold', { code: 'T1503', cents: fee - cents, currency, at });
  const entry = account.add('payment', {
    code: 'T0001',
    cents: -cents,
    fee,
    currency,
    at,
    custom,
    party: decision.account,
    ...more,
  });
  account.add('hold', { code: 'T1105', cents: cents - fee, currency, at, relatedId: entry.id });
  const status = entry.status === 'V' ? 'RETURNED' : 'SUCCESS';
  account.events.push({ entry, itemId: `I${entry.id}`, receiver: decision.account, status });
  return entry;
}
