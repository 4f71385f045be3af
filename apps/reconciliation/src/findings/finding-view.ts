import type { Finding, Page, QueryOf, ROUTES } from '#contracts';
import { readValues, type Sql } from '#eventing';
import { Problem } from '#service';
import { iso } from '../spans.js';
import { instant, itemsWithIds, newestFirst, type Filter } from '../store/lists.js';
import { withPassedBounds } from './passed-bounds.js';

/** PayPal's records of the finding with this alias. */
const recordsOf = (finding: string): string =>
  `observations WHERE transaction_id = ${finding}.reference AND abs(observations.amount) = ${finding}.amount::numeric`;

/** PayPal dates to the second, so within one only our own finding shows that the payment came first. */
export const IS_STATED_AFTER = `(date_trunc('second', in_force_since) > findings.at OR in_force_since > findings.opened_at)`;

export const ACCOUNTED_FOR = `CASE findings.status
  WHEN 'accepted' THEN acceptance || '{"how": "accepted", "afterThePayment": true}'
  WHEN 'expected' THEN (
    SELECT jsonb_build_object('how', 'expected', 'expectedPaymentId', id, 'category', terms -> 'name', 'note', terms -> 'reason',
      'by', stated_by, 'confirmedBy', confirmation -> 'by', 'at', ${instant('in_force_since')}, 'afterThePayment', ${IS_STATED_AFTER})
    FROM expected_payments WHERE id = expected_id) END`;

const COUNTERPARTY = `coalesce(
  (SELECT coalesce(min(substring(accounts FROM '\\S+@\\S+')), min(nullif(name, '')), min(nullif(accounts, ''))) FROM ${recordsOf('findings')}),
  (SELECT coalesce(account, payee_name) FROM payments WHERE id = findings.payment_id))`;

export const findingsView = (goLive: number): string => `
  SELECT json_strip_nulls(json_build_object(
    'id', id, 'kind', kind, 'status', status, 'message', message, 'at', ${instant('at')},
    'openedAt', ${instant('opened_at')}, 'paymentId', payment_id, 'reference', reference, 'amount', amount,
    'currency', currency, 'counterparty', ${COUNTERPARTY},
    'sources', ARRAY(SELECT DISTINCT source FROM ${recordsOf('findings')} ORDER BY 1), 'beforeGoLive', at < '${iso(goLive)}',
    'explanation', explanation, 'notes', notes, 'accountedFor', ${ACCOUNTED_FOR},
    'proposedAcceptance', proposed_acceptance, 'closedAt', ${instant('closed_at')}
  )) AS item FROM findings`;

/** In the order of `ids`, each of which must exist. */
export async function readFindings(sql: Sql, ids: readonly string[], goLive: number): Promise<Finding[]> {
  const findings = await itemsWithIds<Finding>(sql, findingsView(goLive), ids);
  const unknown = ids.find((id) => !findings.some((finding) => finding.id === id));
  if (unknown === undefined) return withPassedBounds(sql, findings);
  throw Problem.notFound(`There is no finding with ${ids.length === 1 ? 'this id' : `the id ${unknown}`}.`);
}

export type FindingQuery = QueryOf<typeof ROUTES.findings.list>;

const CONDITIONS = {
  status: 'status = $?',
  kind: 'kind = $?',
  from: 'at >= $?',
  to: 'at < $?',
  currency: 'currency = upper($?)',
  minAmount: 'amount::numeric >= $?',
  maxAmount: 'amount::numeric <= $?',
  expectedPaymentId: `status = 'expected' AND expected_id = $?`,
  counterparty: `lower($?) IN (
    SELECT lower(unnest(string_to_array(accounts, ' ') || name)) FROM ${recordsOf('finding')}
    UNION ALL SELECT lower(unnest(ARRAY[account, payee_name])) FROM payments WHERE id = finding.payment_id)`,
} as const;

export async function listFindings(sql: Sql, query: FindingQuery, goLive: number): Promise<Page<Finding>> {
  const filters = Object.entries(CONDITIONS)
    .map(([field, condition]): Filter => [condition, query[field as keyof typeof CONDITIONS]])
    .filter(([, value]) => value);
  if (!query.status && !query.expectedPaymentId) filters.push([`status <> 'expected'`]);
  const list = { rows: 'findings AS finding', time: 'opened_at', filters };
  const { items, next } = await newestFirst(sql, list, query);
  return { items: await readFindings(sql, items, goLive), next };
}

/** Those that someone has accepted or proposed to. A closed finding keeps its acceptance, in case it opens again. */
export const signedAmong = (sql: Sql, ids: readonly string[]): Promise<string[]> =>
  readValues(
    sql,
    'SELECT id FROM findings WHERE id = ANY($1) AND coalesce(acceptance, proposed_acceptance) IS NOT NULL',
    [ids],
  );
