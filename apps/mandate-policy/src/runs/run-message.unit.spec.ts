import { runMessageOf } from './run-message.js';

const messageOf = (status, count, counts, run = {}) =>
  runMessageOf(
    {
      status,
      count,
      currency: 'EUR',
      byStatus: Object.fromEntries(
        Object.entries(counts).map(([key, count]) => [key, { count, amount: '1.00' }]),
      ),
    },
    { concerns: [], given: [], clearedAt: '2027-03-01T09:00:00Z', isDue: true, ...run },
  );

it.each([
  [1, {}, '0 of 1 item is paid'],
  [2, { paid: 1 }, '1 of 2 items is paid'],
  [2, {}, '0 of 2 items are paid'],
])('counts %d items with %j', (count, counts, text) =>
  expect(messageOf('paying', count, counts)).toContain(text),
);

it.each([
  [[[1], [2], [1, 'treasury']], '2 people, and one person from treasury'],
  [[[2], [2]], '2 people'],
  [[[1], [1, 'a', 'b'], [2, 'a']], '2 people from a'],
  [
    [
      [2, 'a', 'b'],
      [1, 'a'],
    ],
    '2 people from a or b, and one person from a',
  ],
])('leaves out of %j the tiers that another implies', (asked, text) => {
  const tiers = asked.map(([count, ...groups]) => ({
    count,
    groups: groups.length > 0 ? groups : undefined,
  }));
  expect(messageOf('held', 1, {}, { tiers })).toContain(`It needs approval by ${text}.`);
});

it('counts the stopped items with the failed ones, but not those that were struck out', () => {
  const counts = { paid: 590, pending: 10, failed: 600, rejected: 1_805 };
  expect(messageOf('stopped', 3_000, counts)).toContain('2400 were stopped, failed or came back; retry');
  expect(messageOf('stopped', 2, { rejected: 2 }, { isDue: false })).not.toContain('retry');
});
