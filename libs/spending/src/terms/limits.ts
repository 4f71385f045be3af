import type { FieldError, Limit, LimitUsage } from '#contracts';
import { toCents } from '#money';
import { describeLimit } from '#words';
import type { Cost, RuleBreach } from '../context.js';
import { describePeriod, isTimeZone, windowOf } from '../periods.js';
import { limitUsageOf, type Limited } from '../usage.js';
import { shortfallOf } from './caps.js';
import type { Term } from './term.js';
import { amountErrors, durationErrors, errorIf, exceeds } from './values.js';

/** Without `mayBeForAllTime`, only a limit with `per` may lack a span. */
export const limitErrors = ({ limits = [], currency }: Limited, mayBeForAllTime = false): FieldError[] =>
  limits.flatMap(({ period, rolling, maxAmount, maxCount, per }, index) => {
    const field = `limits[${index}]`;
    const lacksSpan = rolling === undefined && per === undefined && !mayBeForAllTime;
    return [
      ...errorIf(
        period === undefined ? lacksSpan : rolling !== undefined,
        field,
        'must have either period or rolling',
      ),
      ...errorIf(
        maxAmount === undefined && maxCount === undefined,
        field,
        'must have maxAmount, maxCount or both',
      ),
      ...durationErrors(rolling, `${field}.rolling`),
      ...amountErrors(maxAmount, `${field}.maxAmount`, currency),
    ];
  });

export function overLimit(cost: Cost, limit: LimitUsage, currency: string): RuleBreach[] {
  const { maxAmount, maxCount = Infinity } = limit;
  const resetsAt = limit.resetsAt ?? undefined;
  const resets =
    resetsAt === undefined ? '' : ` It ${limit.period ? 'resets' : 'begins to free up'} at ${resetsAt}.`;
  const breaches: RuleBreach[] = [];
  const shortfall = maxAmount && shortfallOf(cost, toCents(maxAmount) - toCents(limit.usedAmount), currency);
  if (shortfall) {
    const { remaining, feeAllowance } = shortfall;
    const fee = feeAllowance
      ? `, and this payment also needs an allowance of ${feeAllowance} for PayPal's fee`
      : '';
    const message = `Only ${remaining} ${currency} remains of the limit of ${maxAmount} ${describePeriod(limit)}${fee}.${resets}`;
    breaches.push({ reason: 'period', message, ...shortfall, resetsAt });
  }
  if (limit.usedCount >= maxCount) {
    const message = `No payment remains of the limit of ${maxCount} ${describePeriod(limit)}.${resets}`;
    breaches.push({ reason: 'count', message, resetsAt });
  }
  return breaches;
}

function isWider(limit: Limit, above: Limit): boolean {
  if (windowOf(limit, undefined, 0).key !== windowOf(above, undefined, 0).key) return false;
  return exceeds(limit.maxAmount, above.maxAmount) || (limit.maxCount ?? 0) > (above.maxCount ?? Infinity);
}

export const limits = {
  check: limitErrors,
  judge: {
    amount: ({ terms, usage }, proposal, { nowMs, payAtMs, run }, cost) =>
      limitUsageOf(terms, usage, payAtMs ?? nowMs, proposal)
        .filter(({ per }) => per || !run)
        .flatMap((limit) => overLimit(cost, limit, terms.currency)),
  },
  narrow: (parent, { limits = [] }) =>
    limits.flatMap((limit, index) =>
      errorIf(
        (parent.limits ?? []).some((above) => isWider(limit, above)),
        `limits[${index}]`,
        "must not allow more than the parent's limit for the same period",
      ),
    ),
  words: [
    'Limits',
    ({ limits, currency }) => limits?.map((each) => describeLimit(each, currency)).join('\n'),
  ],
} satisfies Term;

export const timeZone = {
  check: ({ timeZone }: Limited) =>
    errorIf(
      timeZone !== undefined && !isTimeZone(timeZone),
      'timeZone',
      'must be an IANA zone, such as Europe/Berlin',
    ),
  words: ['Limits reset in', (terms) => terms.timeZone ?? (terms.limits?.length ? 'UTC' : undefined)],
} satisfies Term;
