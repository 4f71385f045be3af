import { print } from '../terminal.js';
import { describeTrace } from './trace-text.js';

const AT = '2027-01-01T10:00:00Z';
const terms = {
  agent: 'buyer',
  currency: 'EUR',
  maxPerPayment: '2000',
  maxTotal: '9000',
  approvalAbove: '1000',
  payees: [{ id: 'shop', name: 'The\nShop', rail: 'payout', account: 'shop@example.com' }],
  limits: [
    { rolling: 'P7D', maxCount: 5 },
    { per: 'capture', maxAmount: '50' },
  ],
  audiences: ['office'],
  intents: ['purchase'],
  validFrom: AT,
  validUntil: AT,
};
const budget = { total: '9000.00', spent: '0.00', reserved: '0.00', remaining: '9000.00' };
const eventsOf = (...events) =>
  events.map(([type, data], index) => ({ index, id: `e${index}`, type, data, time: AT }));

function printed(changes: object): string {
  const trace = {
    reference: 'pay-1',
    paymentId: 'pay-1',
    status: 'paid',
    terms,
    review: null,
    decision: {
      verdict: 'ALLOW',
      decidedAt: AT,
      agent: 'buyer',
      breaches: [],
      evidenceHash: null,
      reasoningHash: null,
      proposal: { amount: '1250', currency: 'EUR', payee: 'shop' },
    },
    mandates: [
      { mandateId: 'man-1', task: null, terms, budget, limitUsage: [{ ...terms.limits[0], usedCount: 2 }] },
    ],
    evidence: [],
    outcomes: [],
    webhooks: [],
    references: [],
    related: [],
    events: [],
    textVerified: true,
    proof: { checkpoint: 'outlay/test\n9\n', records: [{ index: 0 }], verified: true, complete: true },
    ...changes,
  };
  const { write } = process.stdout;
  let text = '';
  process.stdout.write = (written) => Boolean((text += written));
  try {
    print(describeTrace(trace));
  } finally {
    process.stdout.write = write;
  }
  return text;
}

it('words the terms as the console does, in plain characters and with no line that a name began', () => {
  const text = printed({});
  expect(text).toContain(
    'Payment pay-1: 1,250.00 EUR to The\\u000aShop, paid\nIt passed every rule. The money moved.',
  );
  expect(text).toMatch(/Approval +Above 1,000.00 EUR in one payment: 1 person\n/);
  expect(text).toMatch(
    /Limits +5 payments in any 7 days, 2 payments used\n +50.00 EUR in all for each capture\n/,
  );
  expect(text).not.toMatch(/[^\n -~]|u00a0/);
});

it("tells events of any version by their names, and where PayPal's records contradict the status", () => {
  const by = { name: 'Ann' };
  const events = eventsOf(
    ['outlay.payment.approved.v2', {}],
    ['outlay.payment.attempt-started.v1', { operation: 'payout' }],
    ['outlay.payment.attempt-started.v2', { operation: 'payout' }],
    [
      'outlay.finding.opened.v1',
      { findingId: 'f', paymentId: 'pay-1', kind: 'paid_twice', message: 'Twice.' },
    ],
    ['outlay.finding.explained.v1', { findingId: 'f', note: 'Known', by }],
  );
  const text = printed({ events });
  expect(text).toContain("but PayPal's records show that it was paid twice.");
  expect(text.split('\n').flatMap((line) => line.split(`${AT}  `).slice(1))).toEqual([
    'ALLOW for buyer',
    'Outlay asked PayPal to send the payout.',
    'Outlay asked PayPal to send the payout (attempt 2).',
    'Finding: Twice.',
    'Finding explained: Known, by Ann',
  ]);
});

it('says that the proof fails, whatever an altered record holds', () => {
  const text = printed({
    events: eventsOf(['outlay.payment.outcome-recorded.v1', null], ['outlay.finding.opened.v1', null]),
    proof: { checkpoint: null, records: [{ index: 0 }], verified: false, complete: true },
  });
  expect(text).toMatch(/Unreadable: Record 0[^]+PROOF FAILS/);
});

describe('a run', () => {
  const sum = { at: AT, count: 2, total: '2500.00' };
  const run = {
    id: 'run-1',
    name: 'March',
    agent: 'buyer',
    mandateId: 'man-1',
    by: { name: 'buyer' },
    currency: 'EUR',
    itemCount: 3,
    createdAt: AT,
    decision: { ...sum, verdict: 'HOLD', refusedCount: 1, causes: [] },
    approvals: [{ ...sum, by: { name: 'Ann' }, isLast: true, itemsHash: 'abc' }],
    end: { ...sum, status: 'stopped', by: { role: 'system' }, message: 'Its mandate was revoked.' },
  };
  const events = eventsOf(
    ['outlay.run.opened.v1', {}],
    ['outlay.payment.scheduled.v1', {}],
    ['outlay.payment.approved.v3', {}],
  );

  it("is told in its item's trace, with the release", () => {
    const text = printed({ run: { ...run, line: 7, retries: 'pay-0' }, events, releasedAt: AT });
    expect(text).toMatch(/Line 7 of "March", run-1\s+Retries pay-0/);
    expect(text.split('\n').flatMap((line) => line.split(`${AT}  `).slice(1))).toEqual([
      'ALLOW for buyer',
      'buyer sent 3 items.',
      'The run was held for a person, with 2 items of 2,500.00 EUR in all, and 1 item refused.',
      'Ann approved 2 items of 2,500.00 EUR in all.',
      'Outlay stopped the run. Its mandate was revoked.',
      'Released: its time had come, and its mandate still allowed it.',
    ]);
  });

  it('has a trace of its own', () => {
    const text = printed({ run, decision: null, paymentId: null, mandates: [] });
    expect(text).toMatch(/^Run run-1: "March"[^]+Hash of its items: abc/);
  });
});
