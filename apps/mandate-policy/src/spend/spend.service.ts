import { Injectable } from '@nestjs/common';
import type { QueryOf, ROUTES, Spend } from '#contracts';
import { Database, readClockMs } from '#eventing';
import { boundedQueue, Problem, readPeriod, type Period } from '#service';
import { DAY_MS } from '#spending';
import { SNAPSHOT } from '../state/budget-rows.js';
import { calendarsFor } from './calendar.js';
import { readConversion } from './conversion.js';
import { MAX_GROUPS, SpendQueries } from './spend-queries.js';

export type SpendQuery = QueryOf<typeof ROUTES.spend.report>;

/** The groups are added up in memory, and compiling a statement would take longer than it saves. */
const OPENING = `${SNAPSHOT.opening}; SET LOCAL work_mem = '64MB'; SET LOCAL jit = off`;

@Injectable()
export class SpendService {
  /** Decisions share this database. */
  private readonly inTurn = boundedQueue(8, 'spending reports');

  constructor(private readonly database: Database) {}

  async report(query: SpendQuery): Promise<{ spend: Spend; period: Period }> {
    const by = query.by?.split(',').map((key) => key.trim()) ?? [];
    const nowMs = await readClockMs(this.database);
    const period = readPeriod(query, nowMs + 1);
    const calendars = await calendarsFor(by, { ...period, to: Math.min(period.to, nowMs + DAY_MS) });
    const parts = await this.inTurn(() =>
      this.database.transaction(
        async (tx) => {
          const queries = new SpendQueries(tx, by, period, calendars);
          const { currency } = query;
          const conversion =
            currency === undefined ? undefined : await readConversion(tx, currency, period, nowMs);
          return {
            ...(await queries.spending(conversion)),
            refusals: await queries.refusals(),
            holds: await queries.holds(),
            unusual: query.unusual === 'true' ? await queries.unusual() : undefined,
          };
        },
        { opening: OPENING },
      ),
    );
    const { items, unconverted, refusals, holds } = parts;
    if (Math.max(items.length + unconverted.length, refusals.length, holds.length) > MAX_GROUPS)
      throw new Problem(
        422,
        'report-too-large',
        `There are more than ${MAX_GROUPS} groups. Ask for a shorter period, or for fewer keys in by.`,
      );
    const [from = '', to = ''] = [period.from, period.to].map((ms) => new Date(ms).toISOString());
    return { spend: { from, to, timeZone: period.timeZone, by, ...parts }, period };
  }
}
