import { INLINE_RULES, type Breach, type InlineAction, type InlineMandate, type Terms } from '#contracts';
import { breachesOf } from './judge.js';
import { NO_USAGE } from './usage.js';

const instantOf = (seconds: number): string => new Date(seconds * 1_000).toISOString();

/**
 * Judges an action against a mandate that came with it, by the rules that judge payments. Minor units are compared
 * as whole numbers, so any currency will do. Such a mandate has a cap for each action and no total.
 */
export function inlineBreaches(mandate: InlineMandate, action: InlineAction & { at: number }): Breach[] {
  const cap = String(mandate.max_amount_minor);
  const terms: Terms = {
    agent: '',
    currency: mandate.currency,
    maxPerPayment: cap,
    maxTotal: cap,
    payees: mandate.payee_id === '' ? [] : [{ id: mandate.payee_id, name: mandate.payee_id, rail: 'payout' }],
    audiences: mandate.audience === '' ? [] : [mandate.audience],
    intents: mandate.allowed_intents,
    validFrom: instantOf(mandate.valid_from),
    validUntil: instantOf(mandate.valid_until),
  };
  const { payee_id: payee, audience, intent, currency } = action;
  const proposal = { amount: String(action.amount_minor), currency, payee, audience, intent };
  const link = { mandateId: 'inline', terms, status: 'active' as const, usage: NO_USAGE };
  return breachesOf([link], proposal, { nowMs: action.at * 1_000, frozen: false })
    .filter(({ reason }) => reason !== 'total')
    .map(({ rule, reason }) => ({ rule, reason, message: INLINE_RULES[rule as keyof typeof INLINE_RULES] }));
}
