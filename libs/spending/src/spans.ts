import type { Limit, Terms } from '#contracts';
import { windowOf } from './periods.js';
import { recipientOf } from './recipient.js';
import { tiersOf, UNATTENDED, windowsOfTiers } from './tiers.js';
import { scopeOf, type Limited, type Scopes } from './usage.js';
import type { Span } from './windows.js';

/** Whom a proposal would pay. `recipient` is undefined for a payee that the mandate does not know. */
export interface Target extends Scopes {
  readonly recipient?: string | undefined;
  readonly payAtMs?: number | undefined;
}

function scopeFor(
  per: Limit['per'],
  { payee, recipient, captureId }: Target,
): Pick<Span, 'payee' | 'recipient'> {
  if (per === undefined) return { payee: undefined, recipient: undefined };
  if (per === 'capture') return { payee: undefined, recipient: recipientOf({ rail: 'refund', captureId }) };
  // One payee stands for all whose captures it refunds.
  return { payee, recipient: captureId === undefined ? recipient : undefined };
}

/** What these limits count, for a payment to the target. Without one, those with `per` are left out. */
export function spansOfLimits(
  { limits = [], timeZone }: Limited,
  owner: Pick<Span, 'budgetId' | 'path'>,
  nowMs: number,
  target: Target = {},
): Span[] {
  return limits
    .filter(({ per }) => !per || scopeOf(per, target) !== undefined)
    .map((limit) => ({
      ...windowOf(limit, timeZone, nowMs),
      ...owner,
      ...scopeFor(limit.per, target),
      measure: 'cost',
      later: target.payAtMs === undefined ? undefined : windowOf(limit, timeZone, target.payAtMs),
    }));
}

/** The same for a mandate and its tasks, root first, with what their tiers add up under the root. */
export function spansOfChain(
  chain: readonly {
    readonly budgetId: string;
    readonly terms: Limited & Pick<Terms, 'approvals' | 'approvalAbove'>;
  }[],
  nowMs: number,
  target: Target = {},
): Span[] {
  const path = chain.map(({ budgetId }) => budgetId);
  const { recipient, payAtMs } = target;
  const tiers = recipient === undefined ? [] : chain.flatMap(({ terms }) => tiersOf(terms));
  return [
    ...chain.flatMap(({ budgetId, terms }, depth) =>
      spansOfLimits(terms, { budgetId, path: path.slice(0, depth + 1) }, nowMs, target),
    ),
    ...windowsOfTiers(tiers, nowMs).map((window): Span => ({
      ...window,
      later: payAtMs === undefined ? undefined : { ...window, startMs: window.startMs + payAtMs - nowMs },
      budgetId: path[0] ?? '',
      path: path.slice(0, 1),
      ...(window.key === UNATTENDED
        ? { payee: undefined, recipient, measure: 'unattended' }
        : { ...scopeFor('payee', target), measure: 'amount' }),
    })),
  ];
}
