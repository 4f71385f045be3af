type Describe = (title: string, suite: () => void) => void;

/**
 * `describe`, unless something that the suite needs is missing. Then the suite is skipped under a title that says
 * why, which the test command lists at its end and treats as a failure in CI.
 */
export function describeWith(needs: Readonly<Record<string, unknown>>): Describe {
  const { describe } = globalThis as unknown as { describe: Describe & { skip: Describe } };
  const missing = Object.keys(needs).filter((name) => !needs[name]);
  if (missing.length === 0) return describe;
  return (title, suite) => describe.skip(`${title} (needs ${missing.join(' and ')})`, suite);
}
