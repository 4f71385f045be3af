import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { migrate, openDatabase } from '#eventing';
import { toCents } from '#money';
import { readWindowBalances } from '#paypal-client';
import { postgresFrom } from '#service';
import { createScratchDatabase, describeIn, removeFolder, scratchFolder, TEST_POSTGRES } from '#testing';
import { reconciliation } from '../index.js';
import { searchedPartsOf } from '../journal/balance-check.js';
import { contentOf } from '../journal/journal-content.js';
import { openJournal } from '../journal/open-journal.js';
import { withoutBrokenSeams } from '../reports/seams.js';
import { Snapshot } from '../reports/snapshot.js';
import { gapsIn, isoSpan } from '../spans.js';
import { finishLoad, startLoad } from '../statements/loads.js';
import { addUploadedRows, mergeSearchRows } from '../store/book-rows.js';
import { readCoverage } from '../store/progress.js';
import { judgeJournal, type JournalAnswer } from './journal-oracle.fixture.js';
import { inventHistory } from './oracle.fixture.js';
import { readerOf, readSources, type Sources } from './sources.fixture.js';

const HISTORIES = Number(process.env.OUTLAY_MODEL_HISTORIES ?? 60);
const SEED = process.env.OUTLAY_MODEL_SEED ?? 'ci';

async function store(sql, { records, files }: Sources) {
  await sql.query('DELETE FROM book_rows; DELETE FROM loads; DELETE FROM statements; DELETE FROM queue');
  await mergeSearchRows(sql, [...records.rows.values()]);
  await sql.query('UPDATE progress SET searched = $1', [JSON.stringify(records.searched)]);
  for (const { rows, summary, covered } of files.filter((file) => file.summary)) {
    const loadId = await startLoad(sql);
    await addUploadedRows(sql, loadId, rows);
    await finishLoad(sql, loadId, loadId, { ...summary, warnings: [] });
    const facts = { coverage: covered[0] ? isoSpan(covered[0]) : null, by: { name: 'finance' } };
    await sql.query('INSERT INTO statements VALUES ($1, $2, now(), $1)', [loadId, facts]);
  }
}

/** Undefined for a period with gaps. */
async function journalOf(
  database,
  { search },
  { records }: Sources,
  period,
): Promise<JournalAnswer | undefined> {
  const sources = withoutBrokenSeams(await readCoverage(database));
  if (gapsIn(period, sources).length > 0) return undefined;
  const windows = [];
  for (const span of searchedPartsOf(period, records.searched))
    windows.push(await readWindowBalances(readerOf(search), span));
  const { summary, balance } = await database.transaction(async (tx) => {
    const snapshot = new Snapshot(tx, sources, 0, Infinity);
    return json(
      await contentOf(await openJournal(snapshot, { ...period, timeZone: 'UTC' }, windows), 'summary'),
    );
  });
  const totals = summary.totals.filter(({ net }) => toCents(net) !== 0n);
  return {
    net: Object.fromEntries(totals.map(({ currency, net }) => [currency, net])),
    result: balance.result,
    searched: records.searched,
  };
}

describeIn('postgres')('the journal of a covered period', () => {
  const folder = scratchFolder('model');
  let scratch, database;

  beforeAll(async () => {
    scratch = await createScratchDatabase(TEST_POSTGRES);
    const { migrations } = reconciliation;
    database = await openDatabase(postgresFrom({ OUTLAY_DATABASE_URL: scratch.url })('reconciliation'), {
      migrations,
    });
    await migrate(database, { migrations });
    await database.query('UPDATE service_state SET verified_incarnation = incarnation()');
  });
  afterAll(async () => {
    removeFolder(folder);
    await database.close();
    await scratch.drop();
  });

  it(
    `adds up to the change in its source's balance, in ${HISTORIES} histories from the seed "${SEED}"`,
    async () => {
      const failures: string[] = [];
      const seen = { adds_up: 0, sources_disagree: 0, unknowable: 0 };
      for (let index = 0; index < HISTORIES; index++) {
        const history = inventHistory(`${SEED} ${index}`);
        const sources = await readSources(history, join(folder, 'upload'));
        await store(database, sources);
        for (const [nth, period] of history.periods.entries()) {
          const answer = await journalOf(database, history, sources, period);
          if (!answer) continue;
          const outcome = judgeJournal(history, period, answer);
          if (typeof outcome === 'string') seen[outcome]++;
          else {
            const files = history.uploads.map(({ layout, damage }) => `${layout} ${damage}`);
            failures.push(
              `History ${index} (${history.search?.damage}; ${files.join()}): period ${nth} ${outcome.objection}`,
            );
          }
        }
      }
      if (process.env.OUTLAY_MODEL_HISTORIES) process.stdout.write(`${JSON.stringify(seen)}\n`);
      expect({ count: failures.length, first: failures.slice(0, 10) }).toEqual({ count: 0, first: [] });
      expect(seen.adds_up).toBeGreaterThan(
        Math.max(HISTORIES, 5 * (seen.sources_disagree + seen.unknowable)),
      );
    },
    90_000 + HISTORIES * 500,
  );
});
