import { DAY, HOUR, Life, MINUTE, order, refused, UNKNOWN } from './life.fixture.js';

const awaiting = (): Life => new Life({ rail: 'order' }).due().answer(order('PAYER_ACTION_REQUIRED'));
const capturing = (): Life => awaiting().due(MINUTE).answer(order('APPROVED'));

describe('an order', () => {
  it.each<[string, () => Life, string]>([
    [
      'approved after the approval deadline but within its own',
      () => awaiting().due(HOUR).answer(order('APPROVED')),
      'awaiting_payer, then send',
    ],
    [
      'approved too late',
      () =>
        awaiting()
          .due(4 * HOUR)
          .answer(order('APPROVED')),
      'expired, then stop',
    ],
    [
      'never approved, while PayPal is down',
      () =>
        awaiting()
          .due(4 * HOUR)
          .answer(UNKNOWN),
      'expired, then stop',
    ],
    ['that PayPal has forgotten', () => awaiting().due().answer(refused('X', 404)), 'expired, then stop'],
    [
      'whose amount has changed',
      () =>
        awaiting()
          .due()
          .answer(order('APPROVED', { money: { amount: '300', currency: 'EUR' } })),
      'failed, then stop',
    ],
    [
      'completed with no capture',
      () => awaiting().due().answer(order('COMPLETED')),
      'unknown escalated, then stop',
    ],
    [
      "whose payer's card is declined",
      () => capturing().answer(refused('INSTRUMENT_DECLINED')),
      'failed, then stop',
    ],
    [
      'with an unanswered capture, past its deadline',
      () =>
        capturing()
          .answer(UNKNOWN)
          .due(4 * HOUR)
          .answer(order('APPROVED')),
      'unknown escalated, then send',
    ],
    [
      'with an unanswered capture, past retention',
      () =>
        capturing()
          .answer(UNKNOWN)
          .due(6 * HOUR)
          .answer(order('APPROVED')),
      'unknown escalated, then stop',
    ],
    [
      'with an unanswered capture, then forgotten',
      () => capturing().answer(UNKNOWN).due().answer(refused('X', 404)),
      'unknown escalated, then stop',
    ],
    [
      'forgotten after a restore',
      () => awaiting().restored().due(DAY).answer(refused('X', 404)),
      'unknown escalated, then stop',
    ],
    [
      'shown uncaptured after a restore',
      () => awaiting().restored().due().answer(order('CREATED')),
      'awaiting_payer, then wait',
    ],
  ])('%s', (_title, life, state) => {
    expect(life().state).toBe(state);
  });
});
