import type { EventData } from '#contracts';
import type { CallResult } from '../rails/call-result.js';
import { isBatched } from '../rails/index.js';
import type { Approval } from './execution-state.js';
import {
  accountPaid,
  accountTroubleIn,
  agentRefused,
  agentScope,
  balanceRefused,
  balanceScope,
  centsOf,
  railRefused,
  type Pause,
  type Pauses,
} from './pauses.js';

/** A call that would have spent, with the result for any one of its members. */
export interface Spending {
  readonly members: readonly [Approval, ...Approval[]];
  readonly result: CallResult;
}

export interface Aftermath {
  readonly pauses: Pauses;
  /** The scopes in which PayPal refused something. */
  readonly refused: ReadonlySet<string>;
  readonly alerts: readonly EventData<'rail.paused'>[];
}

/** The pauses that follow from PayPal's answers. */
export function afterCalls(before: Pauses, calls: readonly Spending[], now: number): Aftermath {
  const pauses = new Map(before);
  const refused = new Set<string>();
  const alerts: EventData<'rail.paused'>[] = [];
  const note = (scope: string, change: (pause: Pause | undefined) => Pause): void => {
    pauses.set(scope, change(pauses.get(scope)));
    refused.add(scope);
  };
  for (const { members, result } of calls) {
    const { rail, currency } = members[0].terms;
    const sharesCalls = isBatched(members[0]);
    const total = members.reduce((sum, member) => sum + centsOf(member), 0n);
    const isOfOneAgent = members.every(({ agent }) => agent === members[0].agent);
    const trouble = accountTroubleIn(members[0], result);
    if (trouble && 'code' in result) {
      const isBalance = trouble === 'balance';
      const scope = isBalance ? balanceScope(members[0]) : rail;
      note(scope, (pause) => (isBalance ? balanceRefused(pause, total, now) : railRefused(pause, now)));
      // An agent could otherwise provoke any number of refusals, each for a little less.
      if (isBalance && sharesCalls && isOfOneAgent)
        note(agentScope(members[0]), (pause) => agentRefused(pause, now));
      // A batch may only be too large, and nothing waits for money until a single payment does.
      if (pauses.get(scope)?.isAlerted || (isBalance && members.length > 1)) continue;
      note(scope, (pause) => ({ ...(pause as Pause), isAlerted: true }));
      const affected = isBalance ? `${currency} ${rail}s that the balance does not cover` : `All ${rail}s`;
      const message = `${affected} wait, and expire at their deadlines unless PayPal takes them by then. ${result.detail}`;
      alerts.push({ rail, currency: isBalance ? currency : undefined, code: result.code ?? '', message });
    } else if (result.kind === 'refused' && sharesCalls) {
      const atFault = result.isMixed
        ? members.filter(({ paymentId }) => result.named?.includes(paymentId))
        : members;
      for (const scope of new Set(atFault.map(agentScope))) note(scope, (pause) => agentRefused(pause, now));
    } else if (result.kind === 'unknown' && sharesCalls) {
      // By the third attempt a batch is one agent's. It may be the cause of the errors, so that agent's next ones go apart too.
      if ((result.attempt ?? 0) > 2 && isOfOneAgent)
        note(agentScope(members[0]), (pause) => pause ?? { until: now });
    } else if (result.kind === 'movement' || result.kind === 'accepted') {
      for (const scope of [rail, balanceScope(members[0])]) {
        const pause = pauses.get(scope);
        const after = pause && accountPaid(pause, total, now);
        if (after) pauses.set(scope, after);
        else pauses.delete(scope);
      }
    }
  }
  return { pauses, refused, alerts };
}
