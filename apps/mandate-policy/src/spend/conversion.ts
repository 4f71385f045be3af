import type { Rate } from '#contracts';
import { readValues, type Sql } from '#eventing';
import type { Period } from '#service';
import {
  DAY_MS,
  dayOf,
  factorOf,
  MAX_RATE_DAYS,
  pairOf,
  pairsFor,
  ratesBetween,
  sharedBudgetId,
  usableUntil,
  type Factor,
} from '#spending';
import { RATE_COLUMNS } from '../state/rate-rows.js';

/** How a report turns other currencies into one. */
export interface Conversion {
  readonly currency: string;
  /** The shared budgets in it. A payment that counts against one has a rate of its own. */
  readonly budgetIds: readonly string[];
  /** For the rest, by currency and UTC day. */
  readonly daily: readonly (Factor & { readonly of: string; readonly day: string })[];
}

export async function readConversion(
  sql: Sql,
  currency: string,
  period: Period,
  nowMs: number,
): Promise<Conversion> {
  const [names, others] = await Promise.all([
    readValues(sql, `SELECT name FROM shared_budgets WHERE definition ->> 'currency' = $1 ORDER BY name`, [
      currency,
    ]),
    readValues(
      sql,
      `SELECT DISTINCT terms ->> 'currency' FROM mandates WHERE task IS NULL AND terms ->> 'currency' <> $1`,
      [currency],
    ),
  ]);
  const lastDay = dayOf(Math.min(period.to, nowMs + DAY_MS));
  const rates = await sql.query<Rate>(
    `SELECT ${RATE_COLUMNS} FROM rates WHERE pair = ANY($1) AND day >= $2::date - ${MAX_RATE_DAYS} AND day <= $3 ORDER BY rates.day DESC`,
    [others.flatMap((other) => pairsFor(other, currency)), dayOf(period.from), lastDay],
  );
  const inForce = new Map<string, Rate>();
  const daily: Conversion['daily'][number][] = [];
  for (let day = rates.at(-1)?.day ?? lastDay; day <= lastDay; day = dayOf(Date.parse(day) + DAY_MS)) {
    for (let rate = rates.at(-1); rate?.day === day; rates.pop(), rate = rates.at(-1))
      inForce.set(pairOf(rate), rate);
    for (const of of others) {
      const found = ratesBetween((pair) => inForce.get(pair), of, currency);
      if (found && day <= usableUntil(found)) daily.push({ of, day, ...factorOf(found, currency) });
    }
  }
  return { currency, budgetIds: names.map(sharedBudgetId), daily };
}
