import { NOTIFIED_TYPES, triggerOf } from './notice.js';

it.each([
  ['executor.halted', { message: 'It is lost.', references: ['pay-1'] }, 'finding', /spending is frozen/],
  [
    'rail.paused',
    { rail: 'payout', currency: 'EUR', code: 'INSUFFICIENT_FUNDS', message: 'Too low.' },
    'budget',
    /payouts in EUR/,
  ],
])('tells people of %s', (type, data, kind, title) => {
  expect(NOTIFIED_TYPES).toContain(type);
  expect(triggerOf({ id: '1', type, data })).toMatchObject({
    kind,
    notice: { type, title: expect.stringMatching(title), message: data.message },
  });
});
