import type { Breach, Concern, Instruction, Proposal, Rule, Tier } from '#contracts';
import { centsRoundedUp, formatAmount, toCents } from '#money';
import { concernsIn, instalmentIn, repeatBreaches } from './bills/duplicates.js';
import type { Link, RuleContext } from './context.js';
import { documentConcerns } from './evidence/documents.js';
import { strictestOf } from './terms/require-evidence.js';
import { RULE_BOOK } from './rules.js';
import { payeeIn } from './terms/payees.js';
import { addedBy, tiersPassed } from './tiers.js';

export type Judgement =
  | { readonly verdict: 'DENY'; readonly breaches: Breach[] }
  | { readonly verdict: 'ALLOW'; readonly instruction: Instruction }
  | {
      readonly verdict: 'HOLD';
      readonly instruction: Instruction;
      /** The lowest tier that it passes, if any. */
      readonly approvalAbove?: string | undefined;
      /** Where it passes that only with earlier payments: their sum. */
      readonly addedAmount?: string | undefined;
      readonly tiers: readonly Tier[];
      readonly concerns: readonly Concern[];
    };

/** Another agent's mandate gets the same answer, so that ids cannot be probed. */
export const UNKNOWN_MANDATE: Breach = {
  rule: 'mandate',
  reason: 'unknown',
  message: 'This key has no mandate with that id. List your mandates and use one of their ids.',
};

/** `chain` runs from the root mandate down to the one that the proposal names, and is empty if that is unknown. */
export function judge(chain: readonly Link[], proposal: Proposal, context: RuleContext): Judgement {
  const [root] = chain;
  if (!root) return { verdict: 'DENY', breaches: [UNKNOWN_MANDATE] };
  const breaches = breachesOf(chain, proposal, context);
  const payee = payeeIn(root.terms, proposal.payee, context.listing);
  if (breaches.length > 0 || !payee) return { verdict: 'DENY', breaches };
  // Last, since what another rule denies is no retry of what was allowed, and `repeats` would not help it.
  // An item of a run cannot say `repeats`, so a person decides instead.
  const repeats = context.run ? [] : repeatBreaches(root.terms, proposal, context);
  if (repeats.length > 0)
    return {
      verdict: 'DENY',
      breaches: repeats.map((breach) => ({ rule: 'amount', ...breach, mandateId: root.mandateId })),
    };
  const cents = toCents(proposal.amount);
  const { currency } = root.terms;
  const instruction: Instruction = {
    amount: formatAmount(cents, currency),
    currency,
    rail: payee.rail,
    payeeId: payee.id,
    payeeName: payee.name,
    account: payee.account,
    captureId: proposal.captureId,
  };
  const instalment = instalmentIn(context);
  const tiers = tiersPassed(chain, cents, context.nowMs, instalment?.totalCents);
  const concerns = [...documentConcerns(context.documents, payee), ...concernsIn(context, instalment)];
  const [lowest] = tiers;
  if (!lowest)
    return concerns.length > 0 || context.run?.mustHold
      ? { verdict: 'HOLD', instruction, tiers, concerns }
      : { verdict: 'ALLOW', instruction };
  const above = toCents(lowest.above);
  const addedAmount =
    (instalment?.totalCents ?? cents) > above
      ? undefined
      : formatAmount(addedBy(lowest, chain, context.nowMs), currency);
  return {
    verdict: 'HOLD',
    instruction,
    approvalAbove: formatAmount(above, currency),
    addedAmount,
    tiers,
    concerns,
  };
}

/** Every breach, in the order of the rules. One that a task and its ancestors share is given once. */
export function breachesOf(
  chain: readonly Link[],
  proposal: Omit<Proposal, 'mandateId'>,
  context: RuleContext,
  only?: readonly Rule[],
): Breach[] {
  const breaches: Breach[] = [];
  const cost = { cents: centsRoundedUp(proposal.amount), feeAllowance: context.feeAllowance ?? 0n };
  const ofTasks = chain.length > 1 ? { ...context, budgets: [] } : context;
  for (const { rule, reasons, checks } of RULE_BOOK) {
    if (only && !only.includes(rule)) continue;
    const found: Breach[] = [];
    // Evidence is long, and the same for every link, so it is read once.
    const links = rule === 'evidence' ? strictestOf(chain) : chain;
    for (const link of links)
      for (const check of checks)
        for (const breach of check(link, proposal, link === chain[0] ? context : ofTasks, cost))
          if (!found.some(({ message }) => message === breach.message))
            found.push({ rule, ...breach, mandateId: link.mandateId });
    if (found.length === 0) continue;
    // Tasks only narrow, so where all else is equal the deepest link's bound is the one to name.
    const depthOf = ({ mandateId }: Breach): number =>
      chain.findIndex((link) => link.mandateId === mandateId);
    breaches.push(
      ...found.sort(
        (a, b) =>
          reasons.indexOf(a.reason) - reasons.indexOf(b.reason) ||
          tighterFirst(a, b) ||
          depthOf(b) - depthOf(a),
      ),
    );
  }
  return breaches;
}

/** Of two caps that are both passed, the answer must not promise what only the looser one has left. */
function tighterFirst(a: Breach, b: Breach): number {
  return (
    Number(toCents(a.remaining ?? '0') - toCents(b.remaining ?? '0')) ||
    (b.resetsAt ?? '').localeCompare(a.resetsAt ?? '')
  );
}
