import type { Actor } from '#contracts';
import { hasRows, type NewEvent, type Sql } from '#eventing';
import type { ReconciliationSettings } from '../settings.js';
import { iso } from '../spans.js';
import { readGoLive } from '../store/progress.js';
import { allocate } from './allocation.js';
import {
  readDebitsSince,
  readExpectations,
  readUses,
  type Opening,
  type StoredDebit,
} from './debit-queries.js';
import { peopleToAccept, signOfMisuse } from './debits.js';

/** Whoever changes which debits are findings, or who accounts for them, holds this stream's lock. */
export const MATCHING_LOCK = 'matching';

export const findingStream = (findingId: string): string => `finding:${findingId}`;

const RECONCILIATION: Actor = { id: 'reconciliation', name: 'reconciliation', role: 'system' };

function factsOf({ findingId, message, paymentId, subject, reference, at, amount, currency }: Opening) {
  const references = reference === undefined ? [] : [reference];
  return { findingId, message, paymentId, subject, references, at: iso(at), amount, currency };
}

/** Alerts, and may freeze. */
function opened(opening: Opening, freezesFrom: number): NewEvent {
  const { kind, findingId, at } = opening;
  const stream = findingStream(findingId);
  const data = { ...factsOf(opening), freeze: kind === 'out_of_register' && at >= freezesFrom };
  return kind === 'withdrawal'
    ? { type: 'finding.withdrawal-opened', stream, data: { ...data, kind } }
    : { type: 'finding.opened', stream, data: { ...data, kind } };
}

function expected(debit: StoredDebit, expectedPaymentId: string): NewEvent {
  const kind = debit.kind as 'out_of_register' | 'unknown_debit' | 'withdrawal';
  const data = { ...factsOf(debit), kind, expectedPaymentId };
  return { type: 'finding.expected', stream: findingStream(debit.findingId), data };
}

function acceptanceVoided(debit: StoredDebit, sign: string): NewEvent {
  const { findingId, reference } = debit;
  const remedy = peopleToAccept(debit) === 2 ? ' It is a refund, so two people can accept it.' : '';
  const note = `Later records show that it ${sign}.${remedy}`;
  const data = { findingId, references: [reference], note, by: RECONCILIATION };
  return { type: 'finding.acceptance-withdrawn', stream: findingStream(findingId), data };
}

async function readAllocation(
  sql: Sql,
  since: number,
  openings: readonly Opening[],
): Promise<{ debits: StoredDebit[]; covered: Map<string, string> }> {
  const isInUse = `SELECT FROM expected_payments UNION ALL SELECT FROM findings WHERE acceptance IS NOT NULL LIMIT 1`;
  if (since === Infinity || !(await hasRows(sql, isInUse))) return { debits: [], covered: new Map() };
  const debits = await readDebitsSince(sql, since, openings);
  const expectations = (await readExpectations(sql)).filter(({ to }) => to > since);
  const unaccepted = debits.filter(({ acceptedBy }) => acceptedBy === 0);
  return { debits, covered: allocate(expectations, unaccepted, await readUses(sql, expectations, since)) };
}

/**
 * The events that open `openings`, and that bring every debit from `since` on level with what people expect or accept.
 * A change to one debit cannot affect an earlier one, so `since` is the time of the earliest that changed.
 */
export async function findingEvents(
  tx: Sql,
  settings: ReconciliationSettings,
  since: number,
  openings: readonly Opening[] = [],
): Promise<NewEvent[]> {
  const { debits, covered } = await readAllocation(tx, since, openings);
  const toOpen = new Map(openings.map((opening) => [opening.findingId, opening]));
  const events: NewEvent[] = [];
  for (const debit of debits) {
    const { findingId, expectedId, acceptedBy } = debit;
    const isAccepted = acceptedBy > 0;
    const [coveredBy, sign] = [covered.get(findingId), signOfMisuse(debit)];
    if (coveredBy !== undefined) {
      if (coveredBy !== expectedId) events.push(expected(debit, coveredBy));
      toOpen.delete(findingId);
    } else if (acceptedBy >= peopleToAccept(debit)) {
      if (toOpen.delete(findingId)) events.push(opened(debit, Infinity));
    } else if (isAccepted || expectedId !== null) {
      if (isAccepted && sign) events.push(acceptanceVoided(debit, sign));
      toOpen.set(findingId, sign ? { ...debit, message: `${debit.message} It ${sign}.` } : debit);
    }
  }
  const freezesFrom = settings.freezes && toOpen.size > 0 ? await readGoLive(tx, settings) : Infinity;
  return [...events, ...[...toOpen.values()].map((opening) => opened(opening, freezesFrom))];
}
