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

describe('spaces that came with pasted text', () => {
  const PASTED = readFileSync(new URL('terms-no-break-space.fixture.txt', import.meta.url), 'utf8');
  const TYPED = PASTED.replace('\u00a0', ' ')
    .replace('[office]', '[office, travel]')
    .replace('The Corner Bookshop', 'Shop');
  const expected = parseTerms(TYPED, 'terms.yaml');

  it('reads a no-break space after a colon', () => {
    expect(parseTerms(PASTED, 'terms.yaml').agent).toBe('buyer');
  });

  it.each([
    TYPED.replaceAll(' ', '\u00a0'),
    TYPED.replaceAll(' ', '\u3000'),
    `\`\`\`yaml\n${TYPED}\`\`\`\n`,
    TYPED.replaceAll(', ', ',\u202f'),
    TYPED.replaceAll('\n', '\u00a0\n'),
    TYPED.replaceAll('\n', '\u200b\n\u200b'),
    TYPED.replace('EUR', 'EUR\u00a0# the\u00a0currency'),
    JSON.stringify(expected, null, 2).replaceAll(' ', '\u00a0'),
  ])('reads them as layout: case %#', (text) => {
    expect(parseTerms(text, 'terms.yaml')).toEqual(expected);
  });

  it.each(['A\u00a0B', '"A,\u00a0B"'])('keeps the one inside %j', (name) => {
    expect(parseTerms(TYPED.replace('Shop', name), 'terms.yaml').payees[0].name).toBe(
      name.replaceAll('"', ''),
    );
  });
});
