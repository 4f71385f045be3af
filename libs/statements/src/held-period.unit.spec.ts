import { heldPeriod } from './held-period.js';
import { csv, read } from './read.fixture.js';

/** What a file with a row of 15 March 2025 holds. */
async function held(zone: string, from: string, to: string, timeZone?: string): Promise<string[]> {
  const { zones } = await read(
    csv([
      ['Date', 'Time', 'Time Zone', 'Type', 'Currency', 'Gross', 'Transaction ID'],
      ['2025-03-15', '12:00:00', zone, 'General Payment', 'EUR', '1.00', 'ID1'],
    ]),
  );
  const period = heldPeriod({ from: Date.parse(from), to: Date.parse(to), timeZone }, zones);
  return [period.from, period.to].map((at) => new Date(at).toISOString().slice(5, 19));
}

it.each(['23:59:00', '23:59:59', '23:59:59.999'])('takes an end at %s for midnight', async (time) => {
  expect(await held('JST', '2025-03-01T00:00Z', `2025-03-31T${time}Z`)).toEqual([
    '03-01T00:00:00',
    '03-31T15:00:00',
  ]);
  expect((await held('PDT', '2025-03-01T00:00+01:00', `2025-03-31T${time}+02:00`))[0]).toBe('03-01T08:00:00');
});

it.each([
  ['of a far zone', '2025-03-01T00:00+09:00', '2025-04-01T00:00+09:00'],
  ['with an end that is none', '2025-03-01T00:00+01:00', '2025-03-20T12:34:56Z'],
])('cuts to its own midnight a start at one %s', async (_name, from, to) => {
  expect((await held('America/Los_Angeles', from, to))[0]).toBe('03-01T08:00:00');
});

it.each([
  ['its own midnights', 'PDT', '2025-03-01T08:00:00', '2025-04-01T06:59:59'],
  ['midnights beyond the date line', 'Pacific/Auckland', '2025-02-28T11:00:00', '2025-03-31T11:00:00'],
  ['instants that are not round', 'JST', '2025-03-01T09:12:13', '2025-03-31T09:12:13'],
  ['some hours', 'JST', '2025-03-15T01:00:00', '2025-03-15T09:00:00'],
])('holds all of %s', async (_name, zone, from, to) => {
  expect(await held(zone, `${from}Z`, `${to}Z`)).toEqual([from.slice(5), to.slice(5)]);
});
