import { ADMIN, DAY, HOUR, Life, movement, order, THROTTLED, UNKNOWN } from './life.fixture.js';
import { evolveDirective } from './directive.js';

const END = { ending: { cause: 'revocation', message: 'Its mandate was revoked.', by: ADMIN } };
const WAIT = { isWaiting: true };
const unknown = () => new Life().due().answer(UNKNOWN);
const created = () => new Life({ rail: 'order' }).due().answer(order('CREATED'));
const held = () => new Life({}, { wasHeld: true });

it.each([
  ['a revoked one that is unsent', () => new Life().told(END).due(), 'failed, then stop'],
  [
    'one revoked while its call is put off',
    () => new Life().due().told(END).answer(THROTTLED),
    'failed, then stop',
  ],
  [
    'one revoked while PayPal pays it',
    () => new Life().due().told(END).answer(movement('paid')),
    'paid, then stop',
  ],
  ['a revoked one that is unknown', () => unknown().told(END).due(), 'unknown escalated, then wait'],
  [
    'a revoked one that a restore may hide',
    () => new Life().restored().told(END).due(),
    'unknown escalated, then wait',
  ],
  [
    'a revoked one that proves unsent',
    () => unknown().due().told(END).answer({ kind: 'absent', detail: '' }),
    'failed, then stop',
  ],
  [
    'a revoked one that is pending',
    () => new Life().due().answer(movement('pending')).told(END).due(),
    'pending, then read',
  ],
  [
    'a revoked order that its payer approved',
    () => created().due().told(END).answer(order('APPROVED')),
    'failed, then stop',
  ],
  [
    'a paused order that its payer approved',
    () => created().told(WAIT).due().answer(order('APPROVED')),
    'awaiting_payer, then wait',
  ],
  ['a paused one past its deadline', () => new Life().told(WAIT).due(DAY), 'approved, then wait'],
  ['a paused one that is unknown', () => unknown().told(WAIT).due(), 'unknown, then wait'],
  [
    'a frozen refund',
    () => new Life({ rail: 'refund', captureId: 'C' }).under({ isStopped: true }).due(DAY),
    'approved, then wait',
  ],
  ['one without a permit', () => new Life().under({ hasPermit: false }).due(), 'approved, then wait'],
  [
    'a released one past its deadline',
    () => new Life().told({ isRenewable: true }).due(DAY),
    'approved, then wait',
  ],
  ["a person's approval past its deadline", () => held().due(HOUR), 'approved, then wait'],
  [
    'a renewed one',
    () =>
      held()
        .told({ isRenewable: true, deadline: new Life().now + DAY })
        .due(HOUR),
    'approved, then send',
  ],
  [
    'a lapsed one',
    () => held().told({ isRenewable: false, lapse: 'No more.' }).due(HOUR),
    'expired, then stop',
  ],
  [
    'a released one that is unknown and late',
    () => unknown().told({ isRenewable: true, wasReleased: true }).due(HOUR),
    'unknown escalated, then wait',
  ],
  [
    'the same once it has lapsed',
    () => unknown().told({ isRenewable: false, wasReleased: true }).due(HOUR),
    'unknown escalated, then wait',
  ],
  [
    'the same once it is renewed',
    () =>
      unknown()
        .told({ isRenewable: true, wasReleased: true, deadline: new Life().now + DAY })
        .due(HOUR),
    'unknown escalated, then send',
  ],
])('%s', (_title, life, state) => {
  expect(life().state).toBe(state);
});

it('is ended for good, whatever is said of it later', () => {
  expect(evolveDirective(END, { type: 'sending.released', data: { paymentIds: [], by: ADMIN } })).toBe(END);
});
