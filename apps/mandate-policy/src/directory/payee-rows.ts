import { lockNames, payeeLock } from '../locks.js';
import type { Sql } from '#eventing';
import { storeAccounts } from './payee-accounts.js';
import {
  askersOf,
  evolve,
  shownVersionOf,
  statusOf,
  type PayeeEvent,
  type PayeeState,
} from './payee-state.js';

export type Payees = Map<string, PayeeState>;

export async function readPayees(sql: Sql, ids: readonly string[]): Promise<Payees> {
  if (ids.length === 0) return new Map();
  const rows = await sql.query<{ state: PayeeState }>(
    'SELECT state FROM payees WHERE id = ANY($1) ORDER BY id',
    [[...new Set(ids)]],
  );
  return new Map(rows.map(({ state }) => [state.id, state]));
}

/** A payee's lock orders its changes against decisions. */
export async function lockPayees(sql: Sql, ids: readonly string[]): Promise<Payees> {
  const [, payees] = await Promise.all([lockNames(sql, ids.map(payeeLock)), readPayees(sql, ids)]);
  return payees;
}

export async function applyPayeeEvents(sql: Sql, events: readonly PayeeEvent[]): Promise<void> {
  if (events.length === 0) return;
  const payees = await lockPayees(
    sql,
    events.map(({ data }) => data.payeeId),
  );
  for (const event of events) payees.set(event.data.payeeId, evolve(payees.get(event.data.payeeId), event));
  await storePayees(sql, [...payees.values()]);
}

export async function storePayees(sql: Sql, states: readonly PayeeState[]): Promise<void> {
  const rows = states.map((state) => {
    const { name, groups } = shownVersionOf(state);
    const { askedBy, askedAt } = state.latest;
    const askers = [state.latest, ...(state.rejected ?? [])].flatMap(askersOf);
    return {
      id: state.id,
      name,
      status: statusOf(state),
      groups,
      approved_groups: state.inForce?.groups ?? [],
      asking_agent: askedBy.role === 'agent' ? askedBy.name : null,
      agents: [...new Set(askers.filter(({ role }) => role === 'agent').map((agent) => agent.name))],
      asking_key: askedBy.id,
      asked_at: askedAt,
      state,
    };
  });
  await sql.query(
    `INSERT INTO payees (id, name, status, groups, approved_groups, asking_agent, agents, asking_key, asked_at, state)
     SELECT id, name, status, groups, approved_groups, asking_agent, agents, asking_key, asked_at, state
     FROM json_populate_recordset(NULL::payees, $1)
     ON CONFLICT (id) DO UPDATE SET name = excluded.name, status = excluded.status, groups = excluded.groups,
       approved_groups = excluded.approved_groups, asking_agent = excluded.asking_agent, agents = excluded.agents,
       asking_key = excluded.asking_key, asked_at = excluded.asked_at, state = excluded.state`,
    [JSON.stringify(rows)],
  );
  await storeAccounts(sql, states);
}
