import type { Limit, LimitUsage, Tier } from '#contracts';
import { counted, lengthOf, money } from './figures.js';

export const peopleFrom = (count: number, groups: readonly string[] | undefined): string =>
  `${count} ${count === 1 ? 'person' : 'people'}${groups ? ` from ${groups.join(' or ')}` : ''}`;

export function describeTier({ above, within, count, groups }: Tier, currency: string): string {
  return `Above ${money(above, currency)}${within ? ` to one payee within ${lengthOf(within)}` : ''}: ${peopleFrom(count, groups)}`;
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
