import { describeRecall } from './stop-text.js';

it('does not say of a final payment that it may still complete', () => {
  const inFlight = ['paid', 'pending', 'failed'].map((status, id) => ({
    id,
    amount: '1.00',
    currency: 'EUR',
    status,
  }));
  expect(describeRecall({ recall: { message: 'Stopped.' }, inFlight, inFlightCount: 3 })).toEqual([
    'Stopped.',
    'May still complete: 1, 1.00 EUR, pending',
    'Already paid: 0, 1.00 EUR',
    'Already failed: 2, 1.00 EUR',
  ]);
});
