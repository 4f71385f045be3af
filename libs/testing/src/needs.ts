type Describe = (title: string, suite: () => void) => void;

const FROM_SHARED = ' from ../shared';

/**
 * `describe`, unless something that the suite needs is missing. Then the suite is skipped under a title that says
 * why, which the test command lists at its end and treats as a failure in CI, unless only `sharedData` is lacking.
 */
export function describeWith(needs: Readonly<Record<string, unknown>>): Describe {
  const { describe } = globalThis as unknown as { describe: Describe & { skip: Describe } };
  const missing = Object.keys(needs).filter((name) => !needs[name]);
  if (missing.length === 0) return describe;
  const source = missing.every((name) => needs[name] === null) ? FROM_SHARED : '';
  return (title, suite) => describe.skip(`${title} (needs ${missing.join(' and ')}${source})`, suite);
}

/** Of the titles around a skipped test, those that say what it needs. */
export function needsAmong(titles: readonly string[]): string[] {
  return titles.filter((title) => title.includes('(needs '));
}

/** Whether a test was skipped only because the clone has no `../shared`, which CI cannot install. */
export function lacksOnlySharedData(titles: readonly string[]): boolean {
  const needs = needsAmong(titles);
  return needs.length > 0 && needs.every((title) => title.endsWith(`${FROM_SHARED})`));
}
