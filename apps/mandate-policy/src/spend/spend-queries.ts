import { METADATA_PREFIX, type Spend, type SpendItem } from '#contracts';
import type { Sql } from '#eventing';
import { formatAmount } from '#money';
import type { Period } from '#service';
import { idFloor } from '../ids.js';
import { LARGEST, readUnusual } from '../payments/unusual.js';
import { convertedSql } from '../state/sums.js';
import type { Calendar } from './calendar.js';
import type { Conversion } from './conversion.js';

export const MAX_GROUPS = 100_000;

/** A hold or a scheduled payment counts when its money leaves. Releases 1 and 2 kept only the time of its approval. */
const LEFT_AT = 'coalesce(sent_at, approved_at)';
/** An unclaimed payout has left the account too. */
const HAS_LEFT = `(status = 'paid' OR status = 'pending' AND outcome ->> 'isUnclaimed' = 'true')`;

/** A run that is denied as a whole has no payments to show it, so it stands as one of its total. */
const DENIED_RUNS = `
  SELECT (state ->> 'createdAt')::timestamptz, agent, stream, state ->> 'task', NULL, state ->> 'intent', state ->> 'audience', NULL,
    currency, coalesce(cause ->> 'rule', 'amount'), cause ->> 'reason', (state ->> 'total')::numeric
  FROM runs, coalesce(state #> '{judgement,breaches,0}', state #> '{judgement,shortfalls,0}', state #> '{refused,0}') AS cause
  WHERE status = 'denied' AND cause IS NOT NULL`;

const COUNT = 'count(*)::int';

/** SQL, by the name of its result. */
type Sums = Readonly<Record<string, string>>;
type Row = Record<string, unknown>;

/** In place of its cents. */
const withAmount = <Group extends { amount: string; currency: string }>(group: Group): Group => ({
  ...group,
  amount: formatAmount(BigInt(group.amount), group.currency),
});

/** The statements of one report. Use it in a transaction with one snapshot. */
export class SpendQueries {
  constructor(
    private readonly sql: Sql,
    private readonly by: readonly string[],
    private readonly period: Period,
    private readonly calendars: ReadonlyMap<string, Calendar>,
  ) {}

  async spending(conversion: Conversion | undefined): Promise<Pick<Spend, 'items' | 'unconverted'>> {
    const sums = (amount: string, total: string): Sums => ({
      count: COUNT,
      cents: `sum(${amount})::text`,
      total: `sum(${total})::text`,
    });
    const cost = 'cents + coalesce(charged_fee_cents, 0)';
    const rows = await this.grouped(LEFT_AT, (value) => {
      const where = this.leftInPeriod(value);
      if (!conversion)
        return { from: `payments WHERE ${where}`, groups: ['currency'], sums: sums('cents', cost) };
      const own = conversion.budgetIds.map((id) => `factors -> ${value(id)}::text`);
      const factor = (name: string): string =>
        `coalesce(${[...own.map((each) => `(${each} ->> '${name}')::numeric`), `daily.${name}`].join()})`;
      const inTarget = (cents: string): string => `coalesce(${convertedSql(cents, factor)}, ${cents})`;
      return {
        from: `payments LEFT JOIN json_to_recordset(${value(JSON.stringify(conversion.daily))}) AS daily (of text, day date, times numeric, "over" numeric, unit numeric)
          ON daily.of = currency AND daily.day = (${LEFT_AT} AT TIME ZONE 'UTC')::date WHERE ${where}`,
        groups: [`CASE WHEN ${factor('unit')} IS NULL THEN currency ELSE ${value(conversion.currency)} END`],
        sums: sums(inTarget('cents'), inTarget(cost)),
      };
    });
    const items = rows.map(({ cents, total, ...group }): SpendItem => {
      const [amount, currency] = [BigInt(cents as string), group.currency as string];
      const fees = formatAmount(BigInt(total as string) - amount, currency);
      return {
        ...group,
        currency,
        count: group.count as number,
        amount: formatAmount(amount, currency),
        fees,
      };
    });
    const isApart = ({ currency }: SpendItem): boolean => currency !== (conversion?.currency ?? currency);
    return { items: items.filter((item) => !isApart(item)), unconverted: items.filter(isApart) };
  }

  /** An amount that is refused may be negative, or have any number of decimals. */
  async refusals(): Promise<Spend['refusals']> {
    const rows = await this.grouped(
      'decided_at',
      (value) => ({
        from: `(
          SELECT decided_at, agent, stream, task, payee, intent, audience, metadata, currency, rule, reason, amount
          FROM payments WHERE status = 'denied' AND ${this.decidedInPeriod(value)}
          UNION ALL ${DENIED_RUNS} AND ${this.decidedInPeriod(value, 'run')}
        ) AS refused`,
        groups: ['currency', 'rule', 'reason'],
        sums: { count: COUNT, amount: 'round(100 * sum(greatest(amount, 0)))::text' },
      }),
      ['rule', 'reason'],
    );
    return (rows as Spend['refusals']).map(withAmount);
  }

  async holds(): Promise<Spend['holds']> {
    const seconds = 'extract(epoch FROM answered_at - decided_at)';
    const counted = (condition: string): string => `count(*) FILTER (WHERE ${condition})::int`;
    const rows = await this.grouped('decided_at', (value) => ({
      from: `payments WHERE verdict = 'HOLD' AND run_id IS NULL AND ${this.decidedInPeriod(value)}`,
      groups: ['currency'],
      sums: {
        count: COUNT,
        amount: 'sum(cents)::text',
        approved: counted('answered_at IS NOT NULL AND approved_at IS NOT NULL'),
        rejected: counted('answered_at IS NOT NULL AND approved_at IS NULL'),
        open: counted(`status = 'held'`),
        unanswered: counted(`answered_at IS NULL AND status <> 'held'`),
        medianSeconds: `round(percentile_cont(0.5) WITHIN GROUP (ORDER BY ${seconds}))::int`,
        longestSeconds: `round(max(${seconds}))::int`,
      },
    }));
    return (rows as Spend['holds']).map(withAmount);
  }

  async unusual(): Promise<Spend['unusual']> {
    const values: unknown[] = [];
    const largest = await this.sql.query<Record<'id' | 'agent' | 'payee' | 'cents' | 'currency', string>>(
      `SELECT id, agent, payee, cents::text, currency FROM (
         SELECT id, agent, payee, cents, currency, row_number() OVER (PARTITION BY currency ORDER BY cents DESC, id) AS nth
         FROM payments WHERE ${this.leftInPeriod((each) => `$${values.push(each)}`)}
       ) AS ranked WHERE nth <= ${LARGEST} ORDER BY currency, nth`,
      values,
    );
    const found = await readUnusual(
      this.sql,
      largest.map(({ id }) => id),
    );
    return largest.flatMap(({ cents, ...payment }) => {
      const facts = found.get(payment.id) ?? [];
      return facts.length > 0
        ? { ...payment, amount: formatAmount(BigInt(cents), payment.currency), facts }
        : [];
    });
  }

  private leftInPeriod(value: (value: unknown) => string): string {
    const [from, to] = [this.period.from, this.period.to].map((ms) => value(new Date(ms)));
    return `${HAS_LEFT} AND ${LEFT_AT} >= ${from} AND ${LEFT_AT} < ${to}`;
  }

  private decidedInPeriod(value: (value: unknown) => string, kind: 'pay' | 'run' = 'pay'): string {
    return `id >= ${value(idFloor(kind, this.period.from))} AND id < ${value(idFloor(kind, this.period.to))}`;
  }

  /**
   * Each row has the keys of `by`, `currency`, the `more` that follow it in `groups`, and the sums. Whatever a caller wrote
   * goes in as a parameter. Names and days are spelled after the grouping, once for each group.
   */
  private async grouped(
    time: string,
    partsOf: (value: (value: unknown) => string) => { from: string; groups: string[]; sums: Sums },
    more: readonly string[] = [],
  ): Promise<Row[]> {
    const values: unknown[] = [];
    const value = (each: unknown): string => `$${values.push(each)}`;
    const keys = this.by.map((key): [group: string, spell?: (group: string) => string] => {
      if (key.startsWith(METADATA_PREFIX))
        return [`metadata ->> ${value(key.slice(METADATA_PREFIX.length))}::text`];
      if (key === 'mandate')
        return ['stream', (root) => `(SELECT coalesce(name, id) FROM mandates WHERE id = ${root})`];
      const calendar = this.calendars.get(key);
      if (!calendar) return [key];
      const [starts, names] = [calendar.starts, calendar.names].map(value);
      return [
        `width_bucket(${time}, ${starts}::timestamptz[])`,
        (nth) => `(${names}::text[])[greatest(${nth}, 1)]`,
      ];
    });
    const { from, groups, sums } = partsOf(value);
    const all = [...keys, ...[...groups, ...Object.values(sums)].map((each) => [each] as const)];
    const places = [...keys, ...groups].map((_, at) => at + 1).join();
    const rows = await this.sql.query<Row>(
      `SELECT ${all.map(([, spell], at) => `${spell?.(`c${at}`) ?? `c${at}`} AS c${at}`).join()} FROM (
         SELECT ${all.map(([each], at) => `${each} AS c${at}`).join()} FROM ${from} GROUP BY ${places} LIMIT ${MAX_GROUPS + 1}
       ) AS summed ORDER BY ${places}`,
      values,
    );
    const names = [...this.by, 'currency', ...more, ...Object.keys(sums)];
    return rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[`c${at}`]])));
  }
}
