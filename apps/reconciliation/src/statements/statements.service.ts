import type { Readable } from 'node:stream';
import { Inject, Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Actor, Statement, StatementPreview } from '#contracts';
import { Database, EventStore, hasRows, type Sql, type Transaction } from '#eventing';
import { Problem, SETTINGS } from '#service';
import { canonicalJson, sha256Hex } from '#signing';
import { ownDays } from '#statements';
import { MatchingWorker } from '../matching/matching.worker.js';
import { accountOf, isOtherAccount, type ReconciliationSettings } from '../settings.js';
import { spanOf } from '../spans.js';
import { storableJson } from '../store/book-rows.js';
import { enqueueUnconfirmed } from '../store/queue.js';
import { coverageOf, type Declaration } from './coverage.js';
import { loadFile, readFile, type Loaded } from './file-loader.js';
import { dropDeadLoads, dropUnfinishedLoad, finishLoad, startLoad } from './loads.js';
import { refuseLossOfCoverage } from './lost-coverage.js';
import { StatementReader } from './statement-reader.js';
import { findStatement } from './statement-view.js';
import { withUpload, type Upload } from './upload.js';

export interface ImportRequest {
  readonly name: string | undefined;
  readonly declaration: Declaration;
  /** Whether the file may lose coverage that an earlier import gave it. */
  readonly mayReplace: boolean;
  readonly by: Actor;
  /** Aborts when the caller leaves. Nothing is then stored. */
  readonly signal: AbortSignal;
}

export interface Imported {
  readonly statement: Statement;
  readonly isNew: boolean;
}

/** Bounds the temporary folder. */
const MAX_UPLOADS = 4;

/** A statement of up to this many rows is judged before the answer, and a longer one after it. */
const JUDGED_AT_ONCE = { rows: 2_000, withinMs: 3_000 };

const idOf = (text: string): string => `stm-${sha256Hex(text).slice(0, 24)}`;
const streamOf = (statementId: string): string => `statement:${statementId}`;

/** The statement as it stands, if importing it again could change nothing. */
async function unchanged(sql: Sql, id: string, declaration: Declaration): Promise<Statement | undefined> {
  const statement = await findStatement(sql, id);
  if (statement?.status !== 'imported') return undefined;
  if (!declaration.isComplete && declaration.dateOrder === undefined && statement.coverage) return statement;
  // What release 1 read is read again.
  const isSame = `SELECT FROM counted_loads JOIN statement_texts ON id = statement_id
    WHERE id = $1 AND review IS NULL AND declaration = $2`;
  return (await hasRows(sql, isSame, [id, canonicalJson(declaration)])) ? statement : undefined;
}

/** Another account's payments would all be false alarms. On the simulator, with no account named, such a report can be tried. */
function checkAccount(file: Loaded, settings: ReconciliationSettings): Loaded {
  if (!isOtherAccount(settings, file.stated?.account)) return file;
  const cause = `This report is of the account ${file.stated?.account}, but Outlay reconciles ${accountOf(settings)}.`;
  if (settings.account !== undefined) throw new Problem(422, 'unusable-statement', cause);
  return { ...file, incomplete: file.incomplete ?? cause };
}

/** One file is one statement, however often it is sent. Sent with another declaration, it is read again in its own place. */
@Injectable()
export class StatementsService {
  private uploads = 0;
  private readonly oneAtATime = pLimit(1);

  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly matching: MatchingWorker,
    private readonly reader: StatementReader,
  ) {}

  async import(body: Readable, request: ImportRequest): Promise<Imported> {
    const imported = await this.inTurn(body, (upload) => this.read(upload, request));
    await this.judge(imported.statement);
    return imported;
  }

  async preview(body: Readable, declaration: Declaration, signal: AbortSignal): Promise<StatementPreview> {
    const file = await this.inTurn(body, (upload) => readFile(this.reader.of(upload, signal), declaration));
    const { zones, span, stated, balances, countedSeconds, ...counted } = checkAccount(file, this.settings);
    const utcDays = span && { first: span.first.slice(0, 10), last: span.last.slice(0, 10) };
    return {
      ...counted,
      problems: [...counted.problems],
      days: zones.length > 0 ? ownDays(zones) : utcDays,
      zones: [...new Set(zones.map(({ name }) => name).filter(Boolean))],
      statedPeriod: stated && { from: stated.from, to: stated.to },
    };
  }

  async withdraw(statementId: string, reason: string, by: Actor): Promise<Statement> {
    const statement = await this.database.transaction(async (tx) => {
      const stream = streamOf(statementId);
      await this.eventStore.lock(tx, [stream]);
      const before = await findStatement(tx, statementId);
      if (!before) throw Problem.notFound('There is no statement with this id.');
      if (before.status === 'withdrawn') return before;
      await this.eventStore.record(tx, [
        { type: 'statement.withdrawn', stream, data: { statementId, reason, by } },
      ]);
      return this.follow(tx, statementId, before);
    });
    await this.judge(statement);
    return statement;
  }

  /** Files are read one at a time, which bounds memory. */
  private async inTurn<Result>(body: Readable, use: (upload: Upload) => Promise<Result>): Promise<Result> {
    if (this.uploads >= MAX_UPLOADS)
      throw Problem.unavailable(`${MAX_UPLOADS} statements are being imported. Send this one again shortly.`);
    this.uploads++;
    return withUpload(body, (upload) => this.oneAtATime(() => use(upload))).finally(() => this.uploads--);
  }

  private async read(upload: Upload, request: ImportRequest): Promise<Imported> {
    const { sha256 } = upload;
    const { database, settings } = this;
    const known = await unchanged(database, idOf(sha256), request.declaration);
    if (known) return { statement: known, isNew: false };
    const loadId = await startLoad(database);
    try {
      const read = this.reader.of(upload, request.signal);
      const loaded = checkAccount(await loadFile(database, loadId, read, request.declaration), settings);
      request.signal.throwIfAborted();
      return await database.transaction((tx) => this.commit(tx, loadId, { ...loaded, sha256 }, request));
    } finally {
      // If the database is gone, the sweep does it later.
      await dropUnfinishedLoad(database, loadId).catch(() => undefined);
    }
  }

  private async commit(
    tx: Transaction,
    loadId: string,
    file: Loaded & { sha256: string },
    request: ImportRequest,
  ): Promise<Imported> {
    const { name, declaration, by } = request;
    const { sha256, rows, payments, others, problemCount, stated } = file;
    // The downloads of two months without activity are the same bytes.
    const isBlank = rows === 0 && problemCount === 0 && !stated;
    const statementId = idOf(isBlank ? `${sha256} ${canonicalJson(declaration.period ?? null)}` : sha256);
    const stream = streamOf(statementId);
    await this.eventStore.lock(tx, [stream]);
    const known = await unchanged(tx, statementId, declaration);
    if (known) return { statement: known, isNew: false };
    const before = await findStatement(tx, statementId);
    const facts = { sha256, rows, payments, others, problemCount, statesItsPeriod: stated !== null };
    const { warnings, ...cover } = coverageOf(file, declaration, Date.now());
    if (before && !request.mayReplace) await refuseLossOfCoverage(tx, before, cover);
    const data = { statementId, ...facts, ...cover, by };
    const recorded = await this.eventStore.record(tx, [{ type: 'statement.imported', stream, data }]);
    for (const { event } of recorded) await finishLoad(tx, loadId, event.id, { ...file, warnings });
    await tx.query(
      `INSERT INTO statement_texts (id, name, problems, declaration, paid_out) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (id) DO UPDATE SET name = coalesce($2, statement_texts.name), problems = $3, declaration = $4,
         paid_out = $5`,
      [
        statementId,
        name,
        storableJson(file.problems),
        canonicalJson(declaration),
        JSON.stringify(file.paidOut),
      ],
    );
    return { statement: await this.follow(tx, statementId, before), isNew: before?.status !== 'imported' };
  }

  /** After a change to a statement: drops the rows that it had, and queues the payments that it covered or covers. */
  private async follow(
    tx: Transaction,
    statementId: string,
    before: Statement | undefined,
  ): Promise<Statement> {
    if (before) await dropDeadLoads(tx);
    const after = (await findStatement(tx, statementId)) as Statement;
    for (const period of [before?.coverage, after.coverage])
      if (period) await enqueueUnconfirmed(tx, spanOf(period));
    tx.afterCommit(() => this.matching.wake());
    return after;
  }

  private async judge({ rows }: Statement): Promise<void> {
    if (rows <= JUDGED_AT_ONCE.rows) await this.matching.settle(JUDGED_AT_ONCE.withinMs);
  }
}
