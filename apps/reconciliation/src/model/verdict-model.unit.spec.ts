import { join } from 'node:path';
import { removeFolder, scratchFolder } from '#testing';
import { inventHistory, isHonestAndWhole, objectionsTo } from './oracle.fixture.js';
import { answersTo } from './product.fixture.js';
import { readSources } from './sources.fixture.js';

const HISTORIES = Number(process.env.OUTLAY_MODEL_HISTORIES ?? 600);
const SEED = process.env.OUTLAY_MODEL_SEED ?? 'ci';
const folder = scratchFolder('model');
afterAll(() => removeFolder(folder));

it(
  `passes no undecided debit that nobody accounts for, and passes whole and honest records, in ${HISTORIES} histories from the seed "${SEED}"`,
  async () => {
    const failures: string[] = [];
    const seen = {
      honest: 0,
      withUndecidedDebit: 0,
      verified_zero: 0,
      accounted_for: 0,
      discrepancies: 0,
      not_verified: 0,
    };
    for (let index = 0; index < HISTORIES; index++) {
      const history = inventHistory(`${SEED} ${index}`);
      const answers = answersTo(history, await readSources(history, join(folder, 'upload')));
      const objections = objectionsTo(history, answers);
      const sources = [
        history.search?.damage,
        ...history.uploads.map(({ layout, damage }) => `${layout} ${damage}`),
      ];
      if (objections.length > 0)
        failures.push(`History ${index} (${history.account.zone}; ${sources.join()}): ${objections[0]}`);
      seen.honest += Number(isHonestAndWhole(history));
      seen.withUndecidedDebit += Number(history.account.entries.some(({ isUndecided }) => isUndecided));
      for (const { verdict } of answers) seen[verdict]++;
    }
    if (process.env.OUTLAY_MODEL_HISTORIES) process.stdout.write(`${JSON.stringify(seen)}\n`);
    expect({ count: failures.length, first: failures.slice(0, 10) }).toEqual({ count: 0, first: [] });
    // A generator that stopped making one sort of history would leave nothing to check.
    for (const count of Object.values(seen)) expect(count).toBeGreaterThan(HISTORIES / 10);
  },
  90_000 + HISTORIES * 200,
);
