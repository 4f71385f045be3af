import { documentIdsIn, type Caller, type Concern } from '#contracts';
import type { Sql } from '#eventing';
import { sha256Hex } from '#signing';
import type { MandateRecord } from '#spending';
import { prepareRequest, type DecisionRequest, type ItemOfRun } from '../decisions/request.js';
import { readDocuments, type StoredDocuments } from '../documents/document-rows.js';
import type { DraftItem } from './run-body.js';
import type { RunHeader } from './run-state.js';

/** What all items of a run have in common. */
export interface Source {
  readonly header: RunHeader;
  readonly mandate: MandateRecord;
  readonly caller: Caller;
  readonly traceparent?: string | undefined;
}

export const readDocumentsOf = (sql: Sql, items: readonly DraftItem[]): Promise<StoredDocuments> =>
  readDocuments(
    sql,
    items.flatMap(({ evidence }) => documentIdsIn(evidence)),
  );

/** An item as the ordinary proposal that it is. */
export function requestOf(
  { header, mandate, caller, traceparent }: Source,
  { line, retries, reasoning, ...item }: DraftItem,
  run: Pick<ItemOfRun, 'mustHold' | 'expiresAt' | 'rest'>,
  documents: StoredDocuments,
): DecisionRequest {
  const { runId, mandateId, agent, currency, audience, intent, payAt, idempotency } = header;
  // From the run's key and not its id, so that a run which is sent again after a restore makes the same refunds.
  const idempotencyKey = sha256Hex(`${idempotency?.keyHash} ${idempotency?.bodyHash} ${line}`);
  const proposal = { ...item, mandateId, currency, audience, intent, payAt };
  const note = reasoning === undefined ? undefined : { reasoning };
  const request = prepareRequest({ caller, proposal, idempotencyKey, traceparent }, mandate, documents, note);
  return Object.assign(request, {
    run: { id: runId, line, retries, ...run },
    // Its agent reads the answers, also where a person retries the run.
    reader: { ...request.reader, role: 'agent', name: agent },
    // No key of a single payment has this hash.
    idempotency: { ...request.idempotency, keyHash: sha256Hex(`item ${idempotency?.keyHash} ${line}`) },
  });
}

const CONCERNS: Readonly<Record<string, string>> = {
  possible_duplicate: 'may be duplicates of other payments',
  rejected_before: 'may be bills that a person rejected before',
  instalment_held: 'are for invoices of which another payment is held',
  higher_total: 'state a higher total for their invoice than an earlier payment did',
  other_account: 'have a document that names another PayPal address',
  direct_debit: 'are for invoices that are collected by direct debit',
  paid_by_card: 'are for invoices that were paid by card',
  total_not_shown: 'have a PDF that does not show the total of its XML',
  other_recipient: 'are for invoices that say to pay somebody else',
  invoice_type: 'are for corrections, pro forma invoices or the like',
  account_change: 'would go to an account for which a change is waiting',
};

/** From how many items have each. */
export const concernsOverItems = (counts: ReadonlyMap<string, number>): Concern[] =>
  [...counts].map(([reason, count]) => ({
    reason,
    message: `${count} of its items ${CONCERNS[reason] ?? 'need a person'}.`,
  }));
