import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip, createGzip } from 'node:zlib';
import { Injectable } from '@nestjs/common';
import { RECONCILIATION_LIMITS, type ReconciliationVerdict, type REPORT_FORMATS } from '#contracts';
import { Problem } from '#service';
import { boundedQueue } from '../bounded-queue.js';
import { FILE_FORMATS } from '../files/formats.js';
import type { Row } from '../files/sheet.js';
import type { Period } from '../periods.js';
import type { Snapshot } from '../reports/snapshot.js';
import { SnapshotsService } from '../reports/snapshots.service.js';
import { verdictOf } from '../reports/verdict.js';
import { holds, isoSpan } from '../spans.js';
import { JournalQueries } from './journal-queries.js';
import { JournalTotals } from './journal-summary.js';
import { JournalTable } from './journal-table.js';

/** A summary is JSON too. */
type Format = (typeof REPORT_FORMATS)[number] | 'summary';

export interface JournalFacts {
  readonly verdict: ReconciliationVerdict;
  readonly gaps: number;
  readonly bytes: number;
  readonly unknownFees: number;
  /** Rows that only a statement shows, although search covers their time. One of the two is wrong. */
  readonly fileOnlyRows: number;
}

const { metadataColumns, workbookRows } = RECONCILIATION_LIMITS;

async function* jsonOf(
  head: object,
  table: JournalTable,
  batches: AsyncIterable<Row[]>,
  summarize?: () => object,
): AsyncGenerator<string> {
  yield `${JSON.stringify({ ...head, columns: table.columns }).slice(0, -1)},"items":[`;
  let separator = '\n';
  for await (const rows of batches) {
    yield separator + rows.map((row) => table.toJson(row)).join(',\n');
    separator = ',\n';
  }
  yield `\n]${summarize ? `,"summary":${JSON.stringify(summarize())}` : ''}}\n`;
}

async function* sheetRowsOf(table: JournalTable, batches: AsyncIterable<Row[]>): AsyncGenerator<Row> {
  yield table.columns;
  for await (const rows of batches) yield* rows;
}

async function writeJournal(
  snapshot: Snapshot,
  period: Period,
  format: Format,
  path: string,
): Promise<JournalFacts> {
  const evidence = await snapshot.evidenceFor(period);
  const { verdict } = verdictOf(evidence);
  const queries = new JournalQueries(snapshot.sql, period, evidence.gaps);
  const table = new JournalTable(await queries.metadataKeys(metadataColumns + 1), period.timeZone);
  const searched = snapshot.sources.filter(({ source }) => source === 'search');
  const isSearched = (at: number): boolean => searched.some((span) => holds(span, at));
  let [count, unknownFees, fileOnlyRows] = [0, 0, 0];
  async function* batches(): AsyncGenerator<Row[]> {
    for await (const movements of queries.movements()) {
      const rows = movements.flatMap((movement) => table.rowsOf(movement));
      count += rows.length;
      unknownFees += movements.filter(({ fee }) => fee === null).length;
      fileOnlyRows += movements.filter(({ isFileOnly, at }) => isFileOnly && isSearched(at)).length;
      if (format === 'xlsx' && count > workbookRows)
        throw new Problem(
          422,
          'report-too-large',
          `A sheet holds ${workbookRows} rows. Ask for a shorter period, or for CSV.`,
        );
      yield rows;
    }
  }
  const head = { ...isoSpan(period), timeZone: period.timeZone, verdict };
  const totals = new JournalTotals(table.columns);
  const doubts = () => ({ gaps: evidence.gaps.length, unknownFees, fileOnlyRows });
  const json = (): AsyncGenerator<string> =>
    format === 'summary'
      ? jsonOf(head, table, totals.firstOf(batches()), () => ({ ...totals.summary, ...doubts() }))
      : jsonOf(head, table, batches());
  const content =
    format === 'json' || format === 'summary'
      ? Readable.from(json(), { objectMode: false })
      : FILE_FORMATS[format].write([{ name: 'Journal', rows: sheetRowsOf(table, batches()) }]);
  const gzip = createGzip({ level: constants.Z_BEST_SPEED });
  await pipeline(content, gzip, createWriteStream(path, { mode: 0o600 }));
  return { verdict, ...doubts(), bytes: gzip.bytesWritten };
}

@Injectable()
export class JournalService {
  private readonly inTurn = boundedQueue(4, 'journals');

  constructor(private readonly snapshots: SnapshotsService) {}

  /** It goes through a packed temporary file, so that a slow reader holds neither memory nor a transaction. */
  async withJournal(
    period: Period,
    format: Format,
    send: (facts: JournalFacts, content: Readable) => Promise<void>,
  ): Promise<void> {
    const path = join(tmpdir(), `outlay-journal-${randomUUID()}`);
    try {
      const facts = await this.inTurn(() =>
        this.snapshots.read((snapshot) => writeJournal(snapshot, period, format, path)),
      );
      const content = createGunzip();
      // A failure destroys `content`, which is how the reader learns of it.
      pipeline(createReadStream(path), content).catch(() => undefined);
      await send(facts, content);
    } finally {
      await rm(path, { force: true });
    }
  }
}
