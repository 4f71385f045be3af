import { judge } from './judge.js';
import type { PaymentRecord, SourcedObservation } from './records.js';

const DECIDED_AT = Date.parse('2025-03-10T12:00:00Z');

const payment = (changes: Partial<PaymentRecord>): PaymentRecord => ({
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
const debit = (changes: Partial<SourcedObservation> = {}): SourcedObservation => ({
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

function findingsFor(payments: PaymentRecord[], ...observations: SourcedObservation[]) {
  const rest = {
    inFlight: [],
    covered: [],
    now: DECIDED_AT + 3_600_000,
    stuckAfterMs: 86_400_000,
  };
  return judge({ payments, observations, ...rest }).candidates;
}

const kindsFor = (...records: Parameters<typeof findingsFor>): string[] =>
  findingsFor(...records).map(({ kind }) => kind);

it('takes a scheduled payment for unapproved, and never for stuck', () => {
  const scheduled = payment({
    decision: 'scheduled',
    outcome: null,
    decidedAt: DECIDED_AT - 90 * 86_400_000,
  });
  expect(kindsFor([scheduled])).toEqual([]);
  expect(kindsFor([scheduled], debit({ paymentId: 'ours' }))).toEqual([
    'out_of_register',
    'paid_though_refused',
  ]);
});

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

  it.each(['payment', 'unknown', 'withdrawal'] as const)(
    'by moving to another month what search has as %s',
    (kind) => {
      const searched = debit({ kind });
      const moved = debit({ source: 'statement', at: Date.parse('2025-01-10T12:00:00Z') });
      expect(findingsFor([], searched, moved)).toMatchObject([{ at: searched.at }]);
    },
  );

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
  const refund = (amount: string): SourcedObservation =>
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

  it('is a finding when what came back is taken again, or is of another currency', () => {
    const paid = debit({ paymentId: failed.id });
    const retaken = { ...refund('-30.00'), transactionId: 'RETAKEN' };
    const heard = { ...refund('30.00'), transactionId: 'HEARD', source: 'webhook' } as const;
    for (const rows of [
      [retaken],
      [refund('30.00'), retaken],
      [heard, refund('30.00'), retaken],
      [{ ...refund('30'), currency: 'JPY' }],
    ])
      expect(kindsFor([failed], paid, ...rows)).toEqual(['paid_though_refused']);
  });
});

it('lets neither a name in a file nor a hold under its id make harmless what search codes as unknown', () => {
  const unknown = debit({ kind: 'unknown' });
  expect(kindsFor([], debit({ source: 'statement', kind: 'fee' }), unknown)).toEqual(['unknown_debit']);
  expect(kindsFor([], debit({ kind: 'hold', at: DECIDED_AT }), unknown)).toEqual(['unknown_debit']);
  expect(kindsFor([], debit({ source: 'statement', kind: 'unknown' }), debit({ kind: 'fee' }))).toEqual([]);
});

it('calls a debit of an unknown kind out of register if it carries a reference, so that no explanation settles it', () => {
  expect(kindsFor([], debit({ kind: 'unknown', paymentId: 'invented' }))).toEqual(['out_of_register']);
});

it("takes the executor's word that a payout came back, and a person's only if the records show it", () => {
  const returned = payment({ outcome: 'returned', transferId: 'DEBIT' });
  for (const state of ['done', 'pending'] as const) {
    expect(kindsFor([returned], debit({ state }))).toEqual([]);
    expect(kindsFor([{ ...returned, isResolved: true }], debit({ state }))).toEqual(['paid_though_refused']);
  }
});

it('lets one transfer explain one of two payments that a person gave its id, in either order', () => {
  const both = ['first', 'second'].map((id) => payment({ id, transferId: 'DEBIT', isResolved: true }));
  for (const payments of [both, both.toReversed()])
    expect(kindsFor(payments, debit())).toEqual(['absent_at_paypal']);
});

describe('a payout that comes back under a new id', () => {
  const hook = { source: 'webhook', paymentId: 'ours' } as const;
  const back = { transactionId: 'NEW', kind: 'reversal', amount: '30.00', relatedId: 'DEBIT' } as const;
  const RECORDS = [
    debit({ ...hook, state: 'pending' }),
    debit({ ...hook, transactionId: 'NEW', state: 'reversed' }),
    debit({ state: 'pending', paymentId: 'ours' }),
    debit({ state: 'reversed', paymentId: 'ours' }),
    debit(back),
    debit({ source: 'statement', state: 'pending' }),
    debit({ source: 'statement', state: 'reversed' }),
    debit({ ...back, source: 'statement', relatedId: null }),
  ];
  const returned = payment({ outcome: 'returned', itemId: 'ITEM', transferId: 'NEW' });

  it.each([
    ['pending', 'DEBIT'],
    ['returned', 'DEBIT'],
    ['returned', 'NEW'],
  ] as const)('is no finding while it is %s as %s, whichever records have come', (outcome, transferId) => {
    for (let chosen = 0; chosen < 2 ** RECORDS.length; chosen++) {
      const records = RECORDS.filter((_, index) => chosen & (1 << index));
      const fromWebhooks = records.flatMap((each) => (each.source === 'webhook' ? each.transactionId : []));
      const ours = { ...returned, outcome, transferId, otherIds: ['DEBIT', ...fromWebhooks] };
      expect({ records, kinds: kindsFor([ours], ...records) }).toEqual({ records, kinds: [] });
    }
  });

  it('is known by the books alone, where the executor never had its first id', () => {
    expect(kindsFor([returned], debit({ state: 'reversed', paymentId: 'ours' }))).toEqual([]);
    expect(
      kindsFor([returned], debit({ source: 'statement' }), debit({ ...back, source: 'statement' })),
    ).toEqual([]);
  });

  it('explains no second debit, under its new id or with its reference', () => {
    const ours = { ...returned, otherIds: ['DEBIT'] };
    for (const second of [
      debit({ transactionId: 'OTHER', paymentId: 'ours' }),
      debit({ transactionId: 'OTHER', ...hook }),
      debit({ transactionId: 'NEW', paymentId: 'ours' }),
    ])
      expect(kindsFor([ours], ...RECORDS.slice(0, 4), second)).toContain('out_of_register');
  });
});
