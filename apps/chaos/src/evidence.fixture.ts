export const budget = { id: 'm', totalCents: 1000 };
export const answer = (id, more = {}) => ({
  key: id,
  id,
  verdict: 'ALLOW',
  cents: 600,
  receiver: 'shop',
  budgets: [budget],
  firstAskedAtMs: 5,
  span: { fromMs: 5, toMs: 6 },
  ...more,
});
export const event = (type, paymentId, streamposition, data = {}) => ({
  id: `e${streamposition}`,
  type: `outlay.${type}.v1`,
  streamposition,
  data: { paymentId, ...data },
});
export const transfer = (reference, fee = '0.00') => ({
  id: 't',
  kind: 'payout',
  amount: '6.00',
  fee,
  receiver: 'shop',
  reference,
});
export const failed = (id, position) =>
  event('payment.booked', id, position, { outcome: { status: 'failed' } });

/** The first payment failed, and only then was its budget used again. */
export const HONEST = {
  answers: [answer('a'), answer('b')],
  transfers: [transfer('b')],
  events: [event('payment.approved', 'a', 1), failed('a', 2), event('payment.approved', 'b', 3)],
  statuses: { a: 'failed', b: 'paid' },
  budgets: { m: { reserved: '0.00', spent: '6.00' } },
  runs: [],
  runStatuses: {},
  refusedKeys: [],
  failovers: [],
  stops: [],
  sends: [{ paymentId: 'b', atMs: 1_000 }],
  asides: [],
  floods: [{ isPaid: true, isFrozen: true }],
  hasLostMessages: false,
  endedAt: '2026-01-01T12:00:00.000Z',
  rebuildChanged: false,
  ledgerIsIntact: true,
  exportVerifies: true,
  editedExportVerifies: false,
  verdictBeforeSearch: 'not_verified',
  verdictAfterSearch: 'verified_zero',
};

export const runApproved = (position, name) =>
  event('run.approved', undefined, position, { runId: 'r', review: { by: { name } } });

/** Its second line was struck out, two people approved it, and only then was its first paid. */
export const HONEST_RUN = {
  ...HONEST,
  answers: [],
  runs: [
    {
      id: 'r',
      key: 'march',
      file: 'march',
      verdict: 'HOLD',
      lines: [1, 2].map((line) => ({ line, cents: 600, receiver: 'shop' })),
      itemCount: 2,
      refusedLines: [],
      barredLines: [2],
      budget: { id: 'm', totalCents: 2_000 },
      tierCents: [500, 1_000],
      firstAskedAtMs: 5,
      span: { fromMs: 5, toMs: 6 },
    },
  ],
  events: [
    event('payment.held', 'x', 1, { run: { id: 'r', line: 1 } }),
    event('payment.held', 'y', 2, { run: { id: 'r', line: 2 } }),
    event('run.decided', undefined, 3, { runId: 'r' }),
    event('payment.rejected', 'y', 4, { runId: 'r' }),
    runApproved(5, 'ann'),
    runApproved(6, 'bob'),
    event('payment.approved', 'x', 7, { run: { id: 'r', line: 1 } }),
  ],
  transfers: [transfer('x')],
  sends: [{ paymentId: 'x', atMs: 1_000 }],
  statuses: { x: 'paid', y: 'rejected' },
  runStatuses: { r: 'completed' },
};
