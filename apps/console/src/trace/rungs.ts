import type { Breach, BudgetSnapshot, LimitUsage, ProposalFacts, Rule, Terms } from '#contracts';
import { describeEvidence } from '#spending/terms';
import { describeLimit, describeUsage, listed, money, RULE_NAMES, withMoney, type Label } from '#words';
import { when } from '../text/format.js';

export interface Judged {
  readonly proposal: ProposalFacts;
  readonly decidedAt: string;
  readonly payAt?: string | undefined;
  readonly hasEvidence: boolean;
  readonly terms: Terms | null;
  /** Just before the decision. */
  readonly budget: BudgetSnapshot['budget'] | null;
  readonly limitUsage?: readonly LimitUsage[];
  readonly breaches: readonly Pick<Breach, 'rule' | 'message'>[];
}

export interface Rung {
  readonly rule: Rule;
  readonly proposed: string | undefined;
  readonly allowed: string | undefined;
  readonly result: Label;
  readonly isStop: boolean;
  readonly messages: readonly string[];
}

function proposedFor({ proposal, decidedAt, payAt, hasEvidence }: Judged): Record<Rule, string | undefined> {
  const { mandateId, amount, currency, payee, memo, audience, intent } = proposal;
  return {
    mandate: mandateId.length > 20 ? `${mandateId.slice(0, 16)}…` : mandateId,
    amount: money(amount, currency),
    payee: payee && memo ? `${payee}, with a memo` : payee,
    audience,
    currency,
    window: when(payAt ?? decidedAt),
    intent,
    evidence: hasEvidence ? 'Given' : undefined,
  };
}

function allowedBy(terms: Terms, { budget, limitUsage }: Judged): Record<Rule, string> {
  const { currency } = terms;
  const caps = [
    `${money(terms.maxPerPayment, currency)} a payment`,
    ...(budget ? [`${money(budget.remaining, currency)} left in all`] : []),
    ...(limitUsage?.map((usage) => describeUsage(usage, currency)) ??
      (terms.limits ?? []).map((limit) => describeLimit(limit, currency))),
  ];
  return {
    mandate: `For ${terms.agent}, while in force${terms.requireAp2 ? `, with an AP2 mandate from ${terms.requireAp2.issuers.join(' or ')}` : ''}`,
    amount: caps.join('\n'),
    payee: listed([
      ...terms.payees.map(({ id }) => id),
      ...(terms.payeeGroups ?? []).map((group) => `the group ${group}`),
    ]),
    audience: listed(terms.audiences),
    currency,
    window: `${when(terms.validFrom)} to ${when(terms.validUntil)}`,
    intent: listed(terms.intents),
    evidence: terms.requireEvidence ? describeEvidence(terms.requireEvidence) : 'With or without',
  };
}

function resultOf(fails: boolean, stepsPastStop: number): Label {
  if (fails) return { tone: 'bad', text: stepsPastStop === 0 ? 'Stopped here' : 'Also fails' };
  return stepsPastStop > 0 ? { tone: 'quiet', text: 'Not reached' } : { tone: 'good', text: 'Passed' };
}

/** Lays a recorded decision out along the rules. It judges nothing again. */
export function rungsOf(judged: Judged): Rung[] {
  const rules = Object.keys(RULE_NAMES) as Rule[];
  const proposed = proposedFor(judged);
  const allowed = judged.terms && allowedBy(judged.terms, judged);
  const stop = judged.breaches[0] ? rules.indexOf(judged.breaches[0].rule) : Infinity;
  return rules.map((rule, nth) => {
    const messages = judged.breaches
      .filter((breach) => breach.rule === rule)
      .map(({ message }) => withMoney(message));
    return {
      rule,
      proposed: proposed[rule],
      allowed: allowed?.[rule],
      result: resultOf(messages.length > 0, nth - stop),
      isStop: nth === stop,
      messages,
    };
  });
}
