import type { Terms } from '#contracts';

const FILES = import.meta.glob<Terms>('../../../../libs/contracts/templates/*.yaml', {
  eager: true,
  import: 'default',
});
const year = new Date().getUTCFullYear();

/** The templates of `outlay mandate template`, by name. */
export const TEMPLATES: Readonly<Record<string, Terms>> = Object.fromEntries(
  Object.entries(FILES).map(([path, terms]) => [
    path.replace(/^.*\/|\.yaml$/g, ''),
    {
      ...terms,
      validFrom: terms.validFrom.replace('THIS_YEAR', String(year)),
      validUntil: terms.validUntil.replace('NEXT_YEAR', String(year + 1)),
    },
  ]),
);
