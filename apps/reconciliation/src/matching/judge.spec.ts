import { judge } from './judge.js';
import type { Registered, Seen } from './records.js';

const DECIDED_AT = Date.parse('2025-03-10T12:00:00Z');

const payment = (changes: Partial<Registered>): Registered => ({
  id: 'ours',
  decision: 'approved',
  decidedAt: DECIDED_AT,
  amount: '30.00',
  currency: 'EUR',
  rail: 'payout',
  account: 'shop@example.com',
  outcome: 'paid',
  paidAt: null,
  transferId: null,
  itemId: null,
  isResolved: false,
  isEscalated: false,
  ...changes,
});
const debit = (changes: Partial<Seen> = {}): Seen => ({
  source: 'search',
  transactionId: 'DEBIT',
  kind: 'payment',
  state: 'done',
  at: DECIDED_AT + 1_000,
  amount: '-30.00',
  currency: 'EUR',
  accounts: ['shop@example.com'],
  paymentId: null,
  relatedId: null,
  ...changes,
});

function kindsFor(payments: Registered[], ...sightings: Seen[]): string[] {
  const rest = { inFlight: [], covered: [], now: DECIDED_AT + 3_600_000, stuckAfterMs: 86_400_000 };
  return judge({ payments, sightings, ...rest }).suspicions.map(({ kind }) => kind);
}

describe('an uploaded file does not overrule what PayPal showed', () => {
  it.each(['search', 'webhook'] as const)('by calling a payment denied that %s has as pending', (source) => {
    const denied = debit({ source: 'statement', state: 'failed' });
    expect(kindsFor([], debit({ source, state: 'pending' }), denied)).toEqual(['out_of_register']);
    expect(kindsFor([], debit({ source: 'statement', state: 'pending' }), denied)).toEqual([]);
  });

  it('by giving a payment the reference of an order that another account paid', () => {
    const order = payment({ rail: 'order', transferId: 'CAPTURE' });
    const labelled = debit({ source: 'statement', paymentId: order.id });
    expect(kindsFor([order], debit(), labelled)).toEqual(['out_of_register']);
    expect(kindsFor([order], labelled)).toEqual([]);
  });

  it('by naming the approved payee', () => {
    const elsewhere = debit({ accounts: ['stranger@example.com'] });
    expect(kindsFor([payment({ transferId: 'DEBIT' })], elsewhere, debit({ source: 'statement' }))).toEqual([
      'payee_differs',
    ]);
  });
});

it('lets no payment that was settled by hand explain a transfer from before its decision', () => {
  const resolved = payment({ transferId: 'DEBIT', isResolved: true });
  expect(kindsFor([resolved], debit({ at: DECIDED_AT - 600_000 }))).toEqual(['out_of_register']);
  expect(kindsFor([resolved], debit())).toEqual([]);
});

describe('a transfer under the reference of a failed payment', () => {
  const failed = payment({ outcome: 'failed' });
  const refund = (amount: string): Seen =>
    debit({ transactionId: 'REFUND', kind: 'reversal', amount, relatedId: 'DEBIT' });

  it('is a finding while it is pending, unless the executor made it', () => {
    const pending = debit({ state: 'pending', paymentId: failed.id });
    expect(kindsFor([failed], pending)).toEqual(['paid_though_refused']);
    expect(kindsFor([{ ...failed, transferId: 'DEBIT' }], pending)).toEqual([]);
  });

  it.each(['done', 'reversed'] as const)('is a finding until all of it has come back (%s)', (state) => {
    const paid = debit({ state, paymentId: failed.id });
    expect(kindsFor([failed], paid, refund('0.01'))).toEqual(['paid_though_refused']);
    expect(kindsFor([failed], paid, refund('30.00'))).toEqual([]);
  });
});
