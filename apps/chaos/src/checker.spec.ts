import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun, PROJECT_ROOT } from '#testing';
import { check } from './checker.js';
import { GUARDS } from './guards.js';

const budget = { id: 'm', totalCents: 1000 };
const answer = (id, more = {}) => ({
  key: id,
  id,
  verdict: 'ALLOW',
  cents: 600,
  receiver: 'shop',
  budgets: [budget],
  firstAskedAtMs: 5,
  ...more,
});
const event = (type, paymentId, streamposition, data = {}) => ({
  id: `e${streamposition}`,
  type: `outlay.${type}.v1`,
  streamposition,
  data: { paymentId, ...data },
});
const transfer = (reference) => ({ id: 't', amount: '6.00', receiver: 'shop', reference });
const failed = (id, position) => event('payment.booked', id, position, { outcome: { status: 'failed' } });

/** The first payment failed, and only then was its budget used again. */
const HONEST = {
  answers: [answer('a'), answer('b')],
  transfers: [transfer('b')],
  events: [event('payment.approved', 'a', 1), failed('a', 2), event('payment.approved', 'b', 3)],
  statuses: { a: 'failed', b: 'paid' },
  budgets: { m: { reserved: '0.00', spent: '6.00' } },
  rebuildChanged: false,
  exportVerifies: true,
  editedExportVerifies: false,
  verdictBeforeSearch: 'not_verified',
  verdictAfterSearch: 'verified_zero',
};

it('finds nothing in an honest run', () => {
  expect(check(HONEST)).toEqual([]);
});

it.each([
  [1, { events: HONEST.events.with(1, failed('a', 4)) }],
  [1, { answers: [answer('a'), answer('b', { budgets: [{ ...budget, revokedAtMs: 4 }] })] }],
  [2, { transfers: [transfer('b'), transfer('b')] }],
  [2, { transfers: [transfer('b'), transfer('nobody')] }],
  [3, { transfers: [transfer('a'), transfer('b')] }],
  [4, { events: HONEST.events.slice(1) }],
  [4, { answers: [answer('a'), answer('b', { key: 'a' })] }],
  [5, { rebuildChanged: true }],
  [6, { events: [...HONEST.events, event('finding.opened', undefined, 9)] }],
  [7, { verdictBeforeSearch: 'verified_zero' }],
  ['unfinished', { statuses: { a: 'failed', b: 'unknown' } }],
])('reports %s when the evidence shows it: case %#', (broken, changes) => {
  expect(check({ ...HONEST, ...changes }).map((violation) => violation.broken)).toContain(broken);
});

it('takes a stuck finding for true only if the executor escalated that payment', () => {
  const stuck = event('finding.opened', 'b', 9, { kind: 'stuck' });
  const afterEscalating = (id) =>
    check({ ...HONEST, events: [...HONEST.events, event('payment.escalated', id, 8), stuck] });
  expect(afterEscalating('b')).toEqual([]);
  expect(afterEscalating('a')).toMatchObject([{ broken: 6 }]);
});

it('can still find each guard in the built code', async () => {
  const built = (
    await mustRun('find', ['apps', 'libs', '-path', '*/dist/*.js'], { cwd: PROJECT_ROOT })
  ).split('\n');
  for (const { file, find } of Object.values(GUARDS).flatMap(({ removal }) => removal)) {
    expect(
      readFileSync(
        join(
          PROJECT_ROOT,
          built.find((path) => path.endsWith(file)),
        ),
        'utf8',
      ),
    ).toMatch(find);
  }
});
