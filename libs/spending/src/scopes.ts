import type { Tier } from '#contracts';
import { windowOf, type Window } from './periods.js';
import { recipientOf } from './recipient.js';
import { UNATTENDED, windowsOfTiers } from './tiers.js';
import type { Limited, Scopes } from './usage.js';

/** The payments in a span that went to a payee's id or to a recipient. Two ids for one account are one payee. */
export interface ScopedWindow extends Window {
  readonly payee: string | undefined;
  readonly recipient: string | undefined;
  /** `cost` is with fees, and `unattended` without what a person approved. */
  readonly measure: 'cost' | 'amount' | 'unattended';
}

/** `recipient` is undefined for a payee that the mandate does not know. */
export interface Target extends Scopes {
  readonly recipient: string | undefined;
}

/** One payee stands for all whose captures it refunds. */
const payeeScopeOf = ({
  payee,
  recipient,
  captureId,
}: Target): Pick<ScopedWindow, 'payee' | 'recipient'> => ({
  payee,
  recipient: captureId === undefined ? recipient : undefined,
});

/** What the limits with `per` count, for a payment to this target. */
export function scopedWindowsOf(
  { limits = [], timeZone }: Limited,
  target: Target,
  nowMs: number,
): ScopedWindow[] {
  const { payee, captureId } = target;
  return limits.flatMap((limit): ScopedWindow[] => {
    if (!limit.per || (limit.per === 'payee' ? payee : captureId) === undefined) return [];
    const scope =
      limit.per === 'payee'
        ? payeeScopeOf(target)
        : { payee: undefined, recipient: recipientOf({ rail: 'refund', captureId }) };
    return [{ ...windowOf(limit, timeZone, nowMs), ...scope, measure: 'cost' }];
  });
}

/** What the tiers add to a payment to this target, under its root mandate. */
export function scopedWindowsOfTiers(tiers: readonly Tier[], target: Target, nowMs: number): ScopedWindow[] {
  const { recipient } = target;
  return (recipient === undefined ? [] : windowsOfTiers(tiers, nowMs)).map((window) =>
    window.key === UNATTENDED
      ? { ...window, payee: undefined, recipient, measure: 'unattended' }
      : { ...window, ...payeeScopeOf(target), measure: 'amount' },
  );
}
