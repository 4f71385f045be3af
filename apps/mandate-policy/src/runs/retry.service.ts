import { Injectable } from '@nestjs/common';
import { LIMITS, type Caller } from '#contracts';
import { Database, readValues, type Sql } from '#eventing';
import { Problem } from '#service';
import { sha256Hex } from '#signing';
import type { MandateRecord } from '#spending';
import { runKeyHashOf } from '../decisions/idempotency.js';
import { MandateRepository } from '../mandates/mandate.repository.js';
import { readDecidedPayments, RETRIED_AS } from '../payments/payment-view.js';
import { readProposalText } from '../payments/proposal-texts.js';
import { IntakeService } from './intake.service.js';
import type { DraftItem } from './run-body.js';
import { readRuns, requireRun, type StoredRun } from './run-rows.js';
import type { RunState } from './run-state.js';

const READ_AT_ONCE = 200;

/** The items that did not pay their payee, though they were let through. One that was struck out or cancelled stays so. */
const RETRYABLE = `payments WHERE run_id = $1 AND ${RETRIED_AS} IS NULL AND (
  status IN ('failed', 'returned', 'expired') AND outcome #>> '{stop,cause}' IS DISTINCT FROM 'cancellation'
  OR status = 'rejected' AND status_detail IS NOT NULL)`;

const readRetries = (sql: Sql, id: string): Promise<StoredRun[]> =>
  readRuns(sql, 'retry_of = $1 ORDER BY id', [id]);

/** Makes a new run of another's failed items. It is judged like any other. */
@Injectable()
export class RetryService {
  constructor(
    private readonly database: Database,
    private readonly mandates: MandateRepository,
    private readonly intake: IntakeService,
  ) {}

  async retry(
    id: string,
    key: string | undefined,
    caller: Caller,
  ): Promise<{ run: RunState; replayed: boolean }> {
    const run = await requireRun(this.database, id, caller);
    const earlier = await readRetries(this.database, id);
    // One that was interrupted keeps its number, so that the same call finishes it.
    const nth = earlier.filter(({ status }) => status !== 'deciding').length + 1;
    const idempotency = {
      keyHash: runKeyHashOf(caller, `retry ${id} ${key === undefined ? nth : `under ${key}`}`),
      bodyHash: sha256Hex(id),
    };
    const own = earlier.find((each) => each.idempotency?.keyHash === idempotency.keyHash);
    if (own && own.status !== 'deciding') return { run: own, replayed: true };
    if (!own) assertRetryable(run, earlier, caller);
    const items = await this.readItems(id);
    if (items.length === 0 && !own) {
      const last = earlier.findLast(({ status }) => status !== 'denied');
      throw Problem.conflict(
        `No item of this run is left to retry.${last ? ` It was last retried as ${last.runId}.` : ''}`,
      );
    }
    const { mandateId, currency, audience, intent } = run;
    const mandate = (await this.mandates.find([mandateId])).get(mandateId) as MandateRecord;
    const suffix = ` (retry ${nth})`;
    const name = run.name.slice(0, LIMITS.nameChars - suffix.length).toWellFormed() + suffix;
    return this.intake.submit({
      draft: { name, mandateId, currency, audience, intent, items, retryOf: id },
      caller,
      idempotency,
      mandate: { ...mandate, isByName: !mandate.parent || mandate.terms.name !== undefined },
      check: async (tx) => {
        if ((await readRetries(tx, id)).length !== earlier.length)
          throw Problem.conflict('Somebody else has just retried this run.');
      },
    });
  }

  private async readItems(runId: string): Promise<DraftItem[]> {
    const ids = await readValues(this.database, `SELECT id FROM ${RETRYABLE}`, [runId]);
    const items: DraftItem[] = [];
    while (ids.length > 0)
      for (const { row, decision } of await readDecidedPayments(
        this.database,
        'id',
        ids.splice(-READ_AT_ONCE),
      )) {
        const { proposal, evidenceHash, documents = [] } = decision.event.data;
        const { payee, amount, invoice, invoiceTotal, memo, metadata, captureId } = proposal;
        const { evidence: quotes = [] } = evidenceHash ? await readProposalText(this.database, row.id) : {};
        const evidence = [...quotes, ...documents.map(({ id: documentId }) => ({ documentId }))];
        items.push({
          line: row.run_line ?? 0,
          retries: row.id,
          payee,
          amount,
          invoice,
          invoiceTotal,
          memo,
          metadata,
          captureId,
          evidence: evidence.length > 0 ? evidence : undefined,
        });
      }
    return items.sort((a, b) => a.line - b.line);
  }
}

function assertRetryable(
  { status, clearedAt, ending, payAt, isDue }: StoredRun,
  earlier: readonly StoredRun[],
  caller: Caller,
): void {
  if (!clearedAt)
    throw Problem.conflict(`The run is ${status} and was never let through, so nothing of it failed.`);
  // A retry pays now.
  if (!isDue)
    throw Problem.conflict(
      `The run was for ${payAt}, which is yet to come. Send a new run with the date that you want.`,
    );
  if (ending && ending.review.by.role !== 'agent' && caller.role === 'agent')
    throw Problem.forbidden('The run was stopped, and not by its agent, so only a person can retry it.');
  const open = earlier.find((each) => each.status === 'deciding');
  if (open)
    throw Problem.conflict(`A retry of this run is being decided, as ${open.runId}. Follow that one.`);
}
