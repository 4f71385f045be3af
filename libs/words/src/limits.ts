import type { Limit, LimitUsage, Rate, Tier } from '#contracts';
import { counted, isNoTime, lengthOf, money } from './figures.js';

export const peopleFrom = (count: number, groups: readonly string[] | undefined): string =>
  `${count} ${count === 1 ? 'person' : 'people'}${groups ? ` from ${groups.join(' or ')}` : ''}`;

/** Which payments count towards a tier's amount. */
export function reachOf({ within }: Pick<Tier, 'within'>): string {
  if (within === undefined) return 'to one account within 24 hours without a person';
  return isNoTime(within) ? 'in one payment' : `to one payee within ${lengthOf(within)}`;
}

export function describeTier(tier: Tier, currency: string): string {
  return `Above ${money(tier.above, currency)} ${reachOf(tier)}: ${peopleFrom(tier.count, tier.groups)}`;
}

function spanOf({ period, rolling }: Limit): string {
  if (period) return `a ${period}`;
  return rolling ? `in any ${lengthOf(rolling).replace(/^1 (?=\w+$)/, '')}` : 'in all';
}

export function describeLimit(limit: Limit, currency: string): string {
  const caps = [
    limit.maxAmount && money(limit.maxAmount, currency),
    limit.maxCount && counted(limit.maxCount, 'payment'),
  ];
  return `${caps.filter(Boolean).join(' and ')} ${spanOf(limit)}${limit.per ? ` for each ${limit.per}` : ''}`;
}

export function describeUsage(usage: LimitUsage, currency: string): string {
  const used = [
    usage.maxAmount && money(usage.usedAmount, currency),
    usage.maxCount && counted(usage.usedCount, 'payment'),
  ];
  return `${describeLimit(usage, currency)}, ${used.filter(Boolean).join(' and ')} used`;
}

export const describeRate = ({ from, to, rate, day }: Rate): string => `1 ${from} = ${rate} ${to}, of ${day}`;
