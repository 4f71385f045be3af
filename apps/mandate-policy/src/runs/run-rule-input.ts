import type { Breach } from '#contracts';
import type { Sql } from '#eventing';
import {
  breachesOf,
  ruleInputOf,
  RULES_OF_RUNS,
  type MandateRecord,
  type Resolved,
  type RuleInput,
} from '#spending';
import { NO_GUARD } from '../locks.js';
import type { InForceService } from '../mandates/in-force.service.js';
import { StoredState } from '../state/stored-state.js';
import type { RunHeader } from './run-state.js';

export interface RunRuleInput extends RuleInput {
  /** Under the version in force. */
  readonly mandate: MandateRecord;
  readonly breaches: Breach[];
}

/** How a run stands with its mandate, whatever its items. Call it in one snapshot, or under the root's lock. */
export async function readRunRuleInput(
  sql: Sql,
  inForce: InForceService,
  named: MandateRecord,
  { currency, audience, intent, payAt }: Pick<RunHeader, 'currency' | 'audience' | 'intent' | 'payAt'>,
): Promise<RunRuleInput> {
  const { state, of } = await inForce.read(sql, [named], new StoredState(NO_GUARD));
  const [mandate, facts] = [of(named), { amount: '0', currency, audience, intent, payAt }];
  const [subject] = await state.readSubjects(sql, [{ mandate, facts }], {});
  const { links, context } = ruleInputOf(state, subject as Resolved, state.nowMs);
  return { mandate, links, context, breaches: breachesOf(links, facts, context, RULES_OF_RUNS) };
}
