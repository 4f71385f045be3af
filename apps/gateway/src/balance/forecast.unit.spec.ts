import { coverOf, forecastOf } from './forecast.js';

const flow = (kind, day, euros) => ({
  currency: 'EUR',
  kind,
  day: `2027-03-${day}`,
  atMs: Date.parse(`2027-03-${day}`),
  count: 1,
  cents: `${euros}00`,
  feeCents: '50',
});
const reading = (amount, ...outflows) => ({
  balance: { available: [{ currency: 'EUR', amount }], asOf: '2027-03-01T09:00:00.000Z' },
  outflows,
  nowMs: Date.parse('2027-03-01T10:00:00Z'),
});
const MONTH = [
  flow('sent', '01', 10),
  flow('held', '01', 20),
  flow('scheduled', '10', 30),
  flow('scheduled', '20', 40),
];

it.each([
  ['102.00', null, '0.00'],
  ['101.99', '2027-03-20', '0.01'],
  ['61.49', '2027-03-10', '40.51'],
  ['-5.00', '2027-03-01', '107.00'],
])('finds that %s falls short on %s, fees included', (amount, shortOn, shortfall) => {
  expect(forecastOf(reading(amount, ...MONTH), 'EUR')).toMatchObject({
    needed: '102.00',
    ageSeconds: 3_600,
    shortOn,
    shortfall,
  });
});

it('takes a currency that PayPal does not name for unknown, and not for empty', () => {
  const run = { currency: 'USD', total: '1.00', fees: '0.25' };
  expect(forecastOf(reading('1.00'), 'USD')).toMatchObject({
    available: null,
    asOf: null,
    shortOn: null,
    shortfall: null,
  });
  expect(coverOf(reading('1.00'), run)).toMatchObject({
    isCovered: null,
    message: expect.stringContaining('not known'),
  });
});

it("covers a run after what goes up to its date, and before other people's holds", () => {
  const run = { currency: 'EUR', total: '58.00', fees: '1.00', payAt: '2027-03-15T00:00:00Z' };
  expect(coverOf(reading('100.00', ...MONTH), run)).toMatchObject({ isCovered: true, shortfall: '0.00' });
  expect(coverOf(reading('99.99', ...MONTH), run)).toMatchObject({ isCovered: false, shortfall: '0.01' });
});
