import { rollingMsOf, windowOf } from './index.js';

const iso = (ms) => new Date(ms).toISOString().replace(':00.000', '');

it.each([
  ['day', undefined, '2027-03-01T23:59:59Z', '2027-03-01T00:00Z', '2027-03-02T00:00Z'],
  ['day', 'Europe/Berlin', '2027-03-28T12:00:00Z', '2027-03-27T23:00Z', '2027-03-28T22:00Z'],
  ['day', 'Europe/Berlin', '2027-10-31T22:30:00Z', '2027-10-30T22:00Z', '2027-10-31T23:00Z'],
  // A day with no midnight, and one with two.
  ['day', 'America/Santiago', '2024-09-08T12:00:00Z', '2024-09-08T04:00Z', '2024-09-09T03:00Z'],
  ['day', 'America/Havana', '2024-11-03T18:00:00Z', '2024-11-03T04:00Z', '2024-11-04T05:00Z'],
  ['week', 'America/New_York', '2027-03-14T23:00:00Z', '2027-03-08T05:00Z', '2027-03-15T04:00Z'],
  ['month', 'Asia/Kathmandu', '2028-02-29T18:14:00Z', '2028-01-31T18:15Z', '2028-02-29T18:15Z'],
])('the %s in %s around %s', (period, zone, now, start, end) => {
  const { startMs, endMs } = windowOf({ period }, zone, Date.parse(now));
  expect([iso(startMs), iso(endMs)]).toEqual([start, end]);
});

it('takes only rolling durations of a fixed length', () => {
  expect(['PT1H', 'P1DT30M', 'P2W'].map(rollingMsOf)).toEqual([3_600_000, 88_200_000, 1_209_600_000]);
  expect(['P1M', 'P1Y', 'PT0S', 'P', 'PT', '1h', 'P367D', '-PT1H'].filter(rollingMsOf)).toEqual([]);
});
