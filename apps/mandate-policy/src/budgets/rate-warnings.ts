import type { Terms } from '#contracts';
import { readClockMs, type Sql } from '#eventing';
import { dayOf, usableUntil } from '#spending';
import { readRatesBetween } from '../state/rate-rows.js';
import { readDefinitions } from '../state/shared-budgets.js';

/** For whoever registers terms whose payments would all be denied. */
export async function warningsOfRates(sql: Sql, { budgets = [], currency }: Terms): Promise<string[]> {
  const warnings: string[] = [];
  for (const { name, currency: to } of await readDefinitions(sql, budgets)) {
    if (to === currency) continue;
    const rates = await readRatesBetween(sql, currency, to);
    if (!rates || usableUntil(rates) < dayOf(await readClockMs(sql)))
      warnings.push(
        `The shared budget ${JSON.stringify(name)} is in ${to}, and there is no current rate from ${currency}. Every payment is denied until finance sets one.`,
      );
  }
  return warnings;
}
