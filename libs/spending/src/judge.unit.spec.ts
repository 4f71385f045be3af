import { RULES } from '#contracts';
import { inherit, judge, NO_USAGE } from './index.js';
import { TERMS } from './terms.fixture.js';

const NOW = Date.parse('2027-01-01T12:00:00Z');
const PROPOSAL = {
  mandateId: 'm',
  amount: '6.40',
  currency: 'EUR',
  payee: 'bookshop',
  audience: 'office',
  intent: 'purchase',
};

const link = (terms = {}, usage = {}, status = 'active') => ({
  mandateId: 'm',
  terms: { ...TERMS, ...terms },
  status,
  usage: { ...NO_USAGE, ...usage },
});

function outcome(chain, proposal = {}, context = {}) {
  const judgement = judge(chain, { ...PROPOSAL, ...proposal }, { nowMs: NOW, frozen: false, ...context });
  return judgement.verdict === 'DENY'
    ? `${judgement.breaches[0].rule}/${judgement.breaches[0].reason}`
    : judgement.verdict;
}

describe('two rules that fail together', () => {
  const BREAKS = {
    mandate: { status: 'paused' },
    amount: { terms: { maxPerPayment: '1.00' } },
    payee: { terms: { payees: [] } },
    audience: { proposal: { audience: 'home' } },
    currency: { proposal: { currency: 'USD' } },
    window: { terms: { validUntil: '2026-06-01T00:00:00Z' } },
    intent: { proposal: { intent: 'gift' } },
    evidence: { terms: { requireEvidence: true } },
  };
  const ORDER = ['mandate', 'amount', 'payee', 'audience', 'currency', 'window', 'intent', 'evidence'];
  const pairs = ORDER.flatMap((first, index) => ORDER.slice(index + 1).map((second) => [first, second]));

  it('are 28 pairs of every rule there is', () => {
    expect([pairs.length, ORDER]).toEqual([28, RULES]);
  });

  it.each(pairs)('%s is named before %s, and both are recorded', (first, second) => {
    const [a, b] = [BREAKS[first], BREAKS[second]];
    const chain = [link({ ...a.terms, ...b.terms }, {}, a.status)];
    const { breaches } = judge(
      chain,
      { ...PROPOSAL, ...a.proposal, ...b.proposal },
      { nowMs: NOW, frozen: false },
    );
    expect(breaches.map(({ rule }) => rule)).toEqual([first, second]);
  });
});

it.each([
  [{ amount: '40.00' }, 'ALLOW'],
  [{ amount: '40.01' }, 'amount/per_payment'],
  [{ amount: '-50.00' }, 'amount/not_positive'],
  [{ amount: '0' }, 'amount/not_positive'],
  [{ amount: '10.505' }, 'amount/precision'],
  [{ amount: '9'.repeat(30) }, 'amount/per_payment'],
  [{ amount: '84', currency: 'USDC' }, 'amount/per_payment'],
  [{ amount: '24', currency: 'USDC' }, 'currency/mismatch'],
  [{ currency: 'eur' }, 'currency/mismatch'],
  [{ payee: 'b\u043eokshop' }, 'payee/not_listed'],
  [{ payee: 'book\u200bshop' }, 'payee/not_listed'],
  [{ payee: '' }, 'payee/not_listed'],
  [{ payee: undefined }, 'payee/not_listed'],
  [{ captureId: 'CAP1' }, 'payee/not_listed'],
  [{ audience: undefined }, 'audience/not_listed'],
  [{ intent: undefined }, 'intent/not_listed'],
])('%j is %s', (proposal, expected) => {
  expect(outcome([link()], proposal)).toBe(expected);
});

it('counts unsettled reservations against the total, inclusively', () => {
  const chain = [link({}, { reserved: 3000n, spent: 4000n })];
  expect([outcome(chain, { amount: '30.00' }), outcome(chain, { amount: '30.01' })]).toEqual([
    'ALLOW',
    'amount/total',
  ]);
});

it('denies a fraction of a forint, and does not round it', () => {
  const chain = [link({ currency: 'HUF', maxPerPayment: '5000', maxTotal: '5000' })];
  expect(outcome(chain, { amount: '1000.50', currency: 'HUF' })).toBe('amount/precision');
});

it('includes both ends of the window, whatever their offset', () => {
  const chain = [link({ validFrom: '2027-01-01T06:00:00-05:00', validUntil: '2027-01-01T07:00:00-05:00' })];
  const at = (nowMs) => outcome(chain, {}, { nowMs });
  expect([NOW - 3_600_001, NOW - 3_600_000, NOW, NOW + 1].map(at)).toEqual([
    'window/not_started',
    'ALLOW',
    'ALLOW',
    'window/expired',
  ]);
});

it('refunds only listed captures', () => {
  const payee = (rest) => [
    link({ payees: [{ id: 'bookshop', name: 'Customers', rail: 'refund', ...rest }] }),
  ];
  expect([
    outcome(payee({ captures: ['A1'] }), { captureId: 'A1' }),
    outcome(payee({ captures: ['A1'] }), { captureId: 'B2' }),
    outcome(payee({ anyCapture: true }), { captureId: 'B2' }),
    outcome(payee({ anyCapture: true }), { captureId: '../x' }),
    outcome(payee({ anyCapture: true })),
  ]).toEqual(['ALLOW', 'payee/not_listed', 'ALLOW', 'payee/not_listed', 'payee/not_listed']);
});

describe('a task', () => {
  const chain = (root, task, rootUsage = {}) => {
    const parent = link(root, rootUsage);
    return [parent, { ...link(), mandateId: 't', terms: inherit(parent.terms, task) }];
  };

  const unattended = (cents) => ({ meters: { unattended: { cents } } });

  it('is held above the lowest threshold among its ancestors', () => {
    const held = chain({ approvalAbove: '25.00' }, { approvalAbove: '5.00' }, unattended(0n));
    expect([outcome(held, { amount: '5.00' }), outcome(held, { amount: '5.01' })]).toEqual(['ALLOW', 'HOLD']);
  });

  it("adds to its own tier what its root's other tasks paid without a person", () => {
    const held = chain({}, { approvalAbove: '5.00' }, unattended(400n));
    expect([outcome(held, { amount: '1.00' }), outcome(held, { amount: '1.01' })]).toEqual(['ALLOW', 'HOLD']);
  });

  it("is told its own cap for one payment, not its parent's looser one", () => {
    const { breaches } = judge(
      chain({}, { maxPerPayment: '10.00' }),
      { ...PROPOSAL, amount: '50.00' },
      { nowMs: NOW, frozen: false },
    );
    expect(breaches[0]).toMatchObject({ mandateId: 't', message: expect.stringContaining('10.00 EUR') });
  });

  it('has its evidence read once, with the payee named as the root names it', () => {
    const evidence = [{ source: 'page', text: '6,40 at Corner Books' }];
    const payees = [{ ...TERMS.payees[0], name: 'Corner Books' }];
    const { breaches } = judge(
      chain({ requireEvidence: true, payees }, { payees: [] }),
      { ...PROPOSAL, evidence },
      { nowMs: NOW, frozen: false },
    );
    expect(breaches.map(({ rule }) => rule)).toEqual(['payee']);
  });

  it('is told what the tighter of two passed caps has left', () => {
    const { breaches } = judge(
      chain({}, { maxTotal: '35.00' }, { spent: 9000n }),
      { ...PROPOSAL, amount: '36.00' },
      { nowMs: NOW, frozen: false },
    );
    expect(breaches.filter(({ reason }) => reason === 'total').map(({ remaining }) => remaining)).toEqual([
      '10.00',
      '35.00',
    ]);
  });
});
