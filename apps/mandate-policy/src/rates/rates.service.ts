import { Injectable } from '@nestjs/common';
import { actorOf, type Caller, type Rate, type RateRequest, type Rates, type RatesRequest } from '#contracts';
import { columnsOf, Database, EventStore, readClockMs, readValues, type Sql } from '#eventing';
import { PAYPAL_CURRENCIES } from '#money';
import { Problem } from '#service';
import { dayOf, errorIf, factorOf, isFarFrom, pairOf, pairsFor, ratesBetween, usableUntil } from '#spending';
import { lockSharedBudgets, RATE_COLUMNS, readRatesInForce } from '../state/rate-rows.js';

type NewRate = Omit<Rate, 'version'>;

const STREAM = 'rates';
const ALL_PAIRS = PAYPAL_CURRENCIES.flatMap((from) =>
  PAYPAL_CURRENCIES.filter((to) => from < to).map((to) => pairOf({ from, to })),
);
/** It is tomorrow this much earlier in the first time zone. */
const EARLIEST_ZONE_MS = 14 * 3_600_000;

const keyOf = (rate: NewRate): string => `${pairOf(rate)} ${rate.day}`;
const inWords = ({ from, to, rate }: NewRate): string => `1 ${from} = ${rate} ${to}`;

function readRates({ rates, confirm, ...one }: RatesRequest, nowMs: number): NewRate[] {
  const today = dayOf(nowMs);
  const given = (rates ?? [one as RateRequest]).map(({ day = today, ...rate }) => ({ ...rate, day }));
  const firstAt = new Map(given.map((rate, at) => [keyOf(rate), at] as const).reverse());
  const errors = given.flatMap((rate, at) => {
    const field = (name: string): string => (rates ? `rates[${at}].${name}` : name);
    return [
      ...errorIf(rate.from === rate.to, field('to'), 'must be another currency than from'),
      ...errorIf(rate.day > dayOf(nowMs + EARLIEST_ZONE_MS), field('day'), 'must not be in the future'),
      ...errorIf(rate.day < '1970', field('day'), 'must be in 1970 or later'),
      ...errorIf(firstAt.get(keyOf(rate)) !== at, field('day'), 'has a rate for these currencies already'),
    ];
  });
  if (errors.length > 0) throw Problem.invalid(errors.slice(0, 20));
  return given;
}

function farFrom(before: readonly NewRate[] | undefined, after: readonly NewRate[], to: string): string[] {
  const [old, next] = [before ?? [], after].map((rates) => rates.map(inWords).join(' and '));
  return before && isFarFrom(factorOf(before, to), factorOf(after, to))
    ? [`${next} is more than a tenth from the last rate, ${old}.`]
    : [];
}

/** Of a file's many days for two currencies, the newest is compared. */
async function assertNear(sql: Sql, rates: readonly NewRate[]): Promise<void> {
  const newest = new Map(
    rates.toSorted((a, b) => a.day.localeCompare(b.day)).map((rate) => [pairOf(rate), rate]),
  );
  const far: string[] = [];
  for (const rate of newest.values()) {
    const { from, to, day } = rate;
    const then = await readRatesInForce(sql, pairsFor(from, to), day);
    const before = ratesBetween((pair) => then.get(pair), from, to);
    far.push(...farFrom(before, [rate], to));
  }
  // Two rates against the euro can take the place of a direct one, though each is the first of its kind.
  const inForce = await readRatesInForce(sql, ALL_PAIRS);
  const next = (pair: string): NewRate | undefined => {
    const [old, given] = [inForce.get(pair), newest.get(pair)];
    return given && given.day >= (old?.day ?? '') ? given : old;
  };
  for (const { from, to } of inForce.values()) {
    const [before, after] = [
      ratesBetween((pair) => inForce.get(pair), from, to),
      ratesBetween(next, from, to),
    ];
    if (before?.length === 1 && after?.length === 2) far.push(...farFrom(before, after, to));
  }
  if (far.length > 0)
    throw new Problem(
      409,
      'rate-needs-confirming',
      `${far.join(' ')} Nothing was set. Check the direction, and confirm it if it is right.`,
    );
}

/** What finance says currencies are worth. Outlay fetches no rate by itself. */
@Injectable()
export class RatesService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
  ) {}

  /** Gives how many were new or changed, so that a file can be imported again. */
  set(request: RatesRequest, caller: Caller): Promise<number> {
    return this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [STREAM]);
      const given = readRates(request, await readClockMs(tx));
      const stored = await tx.query<Rate>(
        `SELECT ${RATE_COLUMNS} FROM rates WHERE (pair, day) IN (SELECT * FROM unnest($1::text[], $2::date[]))`,
        columnsOf(given, pairOf, ({ day }) => day),
      );
      const known = new Set(stored.map((rate) => `${rate.day} ${inWords(rate)}`));
      const rates = given.filter((rate) => !known.has(`${rate.day} ${inWords(rate)}`));
      if (rates.length === 0) return 0;
      if (!request.confirm) await assertNear(tx, rates);
      const [version = 1] = await readValues<number>(tx, 'SELECT coalesce(max(version), 0) + 1 FROM rates');
      // Before the event's time is taken, so that every decision at the old rate is older than it.
      await lockSharedBudgets(tx);
      const data = { version, rates, by: actorOf(caller) };
      await this.eventStore.record(tx, [
        { type: 'rates.set', stream: STREAM, data, time: new Date(await readClockMs(tx)) },
      ]);
      return rates.length;
    });
  }

  async list(): Promise<Rates> {
    const [inForce, needed] = await Promise.all([
      readRatesInForce(this.database, ALL_PAIRS),
      this.database.query<Pick<Rate, 'from' | 'to'>>(
        `SELECT DISTINCT terms ->> 'currency' AS "from", definition ->> 'currency' AS "to"
         FROM mandates, jsonb_array_elements_text(terms::jsonb -> 'budgets') AS budget, shared_budgets
         WHERE task IS NULL AND status IN ('active', 'paused') AND (terms ->> 'validUntil')::timestamptz > now()
           AND shared_budgets.name = budget AND terms ->> 'currency' <> definition ->> 'currency' ORDER BY 1, 2`,
      ),
    ]);
    return {
      items: [...inForce.values()].map((rate) => ({ ...rate, usableUntil: usableUntil([rate]) })),
      needed: needed.map(({ from, to }) => {
        const rates = ratesBetween((pair) => inForce.get(pair), from, to);
        return { from, to, usableUntil: rates ? usableUntil(rates) : null };
      }),
    };
  }
}
