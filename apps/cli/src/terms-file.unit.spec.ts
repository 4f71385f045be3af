import { readFileSync } from 'node:fs';
import { parseTerms } from './terms-file.js';

const DATES_ALONE = readFileSync(new URL('terms-date-only.fixture.yaml', import.meta.url), 'utf8');
const windowOf = (text) => {
  const { validFrom, validUntil } = parseTerms(text, 'terms.yaml');
  return [validFrom, validUntil].map((instant) => new Date(instant).toISOString());
};

it("takes dates alone from the first day's start to the last day's end, in the terms' zone", () => {
  expect(windowOf(DATES_ALONE)).toEqual(['2025-12-31T23:00:00.000Z', '2036-01-01T22:59:59.999Z']);
  expect(windowOf(DATES_ALONE.replace(/^timeZone.*\n/m, ''))).toEqual([
    '2026-01-01T00:00:00.000Z',
    '2036-01-01T23:59:59.999Z',
  ]);
});

it.each(['2026-01-01 09:00:00+01:00', '2026-01-01 08:00:00 Z', '"2026-01-01 08:00:00Z"'])(
  'takes a space for the T in %s',
  (written) => {
    expect(windowOf(DATES_ALONE.replace('2026-01-01', written))[0]).toBe('2026-01-01T08:00:00.000Z');
  },
);

it.each(['2026-02-30', '01/02/2026', '2026-01-01 09:00:00'])('refuses %s', (written) => {
  expect(() => windowOf(DATES_ALONE.replace('2026-01-01', written))).toThrow('validFrom must be');
});
