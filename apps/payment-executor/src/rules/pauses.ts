import { toCents, type Cents } from '#money';
import type { AccountTrouble, CallResult } from '../rails/call-result.js';
import { isBatched, railOf } from '../rails/index.js';
import type { Approval } from './execution-state.js';

/** What follows from PayPal's recent refusals in one scope. Times are epoch milliseconds. */
export interface Pause {
  readonly until: number;
  /** For an agent: when its refusals so far will have been paid off. */
  readonly debtUntil?: number;
  /** For a rail or a balance: how often PayPal has refused since it last paid. */
  readonly refusals?: number;
  /** For a balance: a sum that it did not cover, in cents. Less may still be paid. */
  readonly ceiling?: string;
  readonly isAlerted?: boolean;
}

export type Pauses = ReadonlyMap<string, Pause>;

/** PayPal blocks an account that it refuses too often. So an agent is refused eight times in a row, and then ten times a minute. */
const AGENT = { costMs: 6_000, burstMs: 7 * 6_000, shortestMs: 250 };
const ACCOUNT_PAUSE_MS = { first: 2_000, longest: 60_000 };
const AMPLE_CENTS = 10n ** 15n;

const AGENT_SCOPE = 'agent/';
export const agentScope = ({ agent = '' }: Approval): string => AGENT_SCOPE + agent;
export const balanceScope = ({ terms }: Approval): string => `${terms.rail}/${terms.currency}`;
export const centsOf = ({ terms }: Approval): Cents => toCents(terms.amount);

export function accountTroubleIn(approval: Approval, result: CallResult): AccountTrouble | undefined {
  if (result.kind !== 'refused' && result.kind !== 'deferred') return undefined;
  return railOf(approval).troubleIn(result.code ?? '', result.kind === 'refused' && !!result.named?.length);
}

export function agentRefused(pause: Pause | undefined, now: number): Pause {
  const debtUntil = Math.max(pause?.debtUntil ?? 0, now) + AGENT.costMs;
  return { debtUntil, until: Math.max(now + AGENT.shortestMs, debtUntil - AGENT.burstMs) };
}

export function railRefused(pause: Pause | undefined, now: number): Pause {
  const refusals = (pause?.refusals ?? 0) + 1;
  const pauseMs = Math.min(ACCOUNT_PAUSE_MS.longest, ACCOUNT_PAUSE_MS.first * 2 ** (refusals - 1));
  return { ...pause, refusals, until: now + pauseMs };
}

/** Refusals during the pause are the search for what the balance covers. One after it starts anew, as there may have been a top-up. */
export function balanceRefused(pause: Pause | undefined, total: Cents, now: number): Pause {
  if (!pause || pause.until <= now) return { ...railRefused(pause, now), ceiling: String(total) };
  return total < BigInt(pause.ceiling ?? total) ? { ...pause, ceiling: String(total) } : pause;
}

/** The balance may have been topped up, so each payment after the pause doubles what is tried next. */
export function accountPaid(pause: Pause, total: Cents, now: number): Pause | undefined {
  if (pause.ceiling === undefined) return undefined;
  if (pause.until > now) return pause;
  const ceiling = 2n * (total > BigInt(pause.ceiling) ? total : BigInt(pause.ceiling));
  const isOver = total >= BigInt(pause.ceiling);
  return {
    ...pause,
    ...(isOver && { refusals: 0 }),
    ceiling: String(ceiling < AMPLE_CENTS ? ceiling : AMPLE_CENTS),
  };
}

/** Until when a payment waits. One large payment that the balance cannot cover holds up no smaller one. */
export function pausedUntil(pauses: Pauses, approval: Approval): number {
  const balance = pauses.get(balanceScope(approval));
  return Math.max(
    pauses.get(approval.terms.rail)?.until ?? 0,
    balance && centsOf(approval) >= BigInt(balance.ceiling ?? 0) ? balance.until : 0,
    isBatched(approval) ? (pauses.get(agentScope(approval))?.until ?? 0) : 0,
  );
}

export function pausedAgents(pauses: Pauses, now: number): { agent: string; until: number }[] {
  return [...pauses].flatMap(([scope, { until }]) =>
    scope.startsWith(AGENT_SCOPE) && until > now ? { agent: scope.slice(AGENT_SCOPE.length), until } : [],
  );
}
