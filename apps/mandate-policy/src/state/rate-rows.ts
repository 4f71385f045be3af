import type { EventData, Rate } from '#contracts';
import { readValues, type Sql } from '#eventing';
import {
  pairOf,
  pairsFor,
  rateKey,
  ratesBetween,
  rootOf,
  sharedBudgetId,
  type SpendingState,
  type Subject,
} from '#spending';
import { lockNames } from '../locks.js';

export const RATE_COLUMNS = 'from_currency AS "from", to_currency AS "to", rate, day::text, version';

/** By pair, the newest of each. With a `day`, the last up to that day, or else the first after it. */
export async function readRatesInForce(
  sql: Sql,
  pairs: readonly string[],
  day?: string,
): Promise<Map<string, Rate>> {
  if (pairs.length === 0) return new Map();
  const order = day ? 'rates.day > $2::date, abs(rates.day - $2::date)' : 'rates.day DESC';
  const rates = await sql.query<Rate>(
    `SELECT found.* FROM unnest($1::text[]) AS wanted,
       LATERAL (SELECT ${RATE_COLUMNS} FROM rates WHERE pair = wanted ORDER BY ${order} LIMIT 1) AS found`,
    [[...new Set(pairs)], ...(day ? [day] : [])],
  );
  return new Map(rates.map((rate) => [pairOf(rate), rate]));
}

export async function readRatesBetween(sql: Sql, from: string, to: string): Promise<Rate[] | undefined> {
  const inForce = await readRatesInForce(sql, pairsFor(from, to));
  return ratesBetween((pair) => inForce.get(pair), from, to);
}

/** Gives the state the rates that it lacks for the subjects' shared budgets, which must be guarded and read. */
export async function readRatesFor(
  sql: Sql,
  state: SpendingState,
  subjects: readonly Subject[],
): Promise<void> {
  const wanted = [...new Set(subjects.map(({ mandate }) => rootOf(mandate).terms))]
    .flatMap(({ budgets = [], currency: from }) =>
      budgets.map((name) => ({ key: rateKey(name, from), from, to: state.definition(name).currency })),
    )
    .filter(({ key, from, to }) => from !== to && !state.rates.has(key));
  await Promise.all(
    [...new Map(wanted.map((each) => [each.key, each])).values()].map(async ({ key, from, to }) =>
      state.rates.set(key, await readRatesBetween(sql, from, to)),
    ),
  );
}

/** A decision reads a rate under its shared budget's lock, so this orders a new rate against all of them. */
export async function lockSharedBudgets(sql: Sql): Promise<void> {
  await lockNames(sql, (await readValues(sql, 'SELECT name FROM shared_budgets')).map(sharedBudgetId));
}

export async function storeRates(sql: Sql, { rates, version }: EventData<'rates.set'>): Promise<void> {
  await sql.query(
    `INSERT INTO rates (pair, day, from_currency, to_currency, rate, version)
     SELECT pair, day, "from", "to", rate, $2 FROM json_to_recordset($1) AS new (pair text, day date, "from" text, "to" text, rate text)
     ON CONFLICT (pair, day) DO UPDATE SET from_currency = excluded.from_currency, to_currency = excluded.to_currency,
       rate = excluded.rate, version = excluded.version`,
    [JSON.stringify(rates.map((rate) => ({ ...rate, pair: pairOf(rate) }))), version],
  );
}
