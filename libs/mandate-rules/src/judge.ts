import type { Breach, Instruction, Proposal, Rule, Tier } from '#contracts';
import { formatAmount, toCents } from '#money';
import { payeeIn, RULE_BOOK, type RuleContext, type Link } from './rules.js';
import { tiersPassed } from './tiers.js';

export type Judgement =
  | { readonly verdict: 'DENY'; readonly breaches: Breach[] }
  | { readonly verdict: 'ALLOW'; readonly instruction: Instruction }
  | {
      readonly verdict: 'HOLD';
      readonly instruction: Instruction;
      readonly approvalAbove: string;
      readonly tiers: readonly Tier[];
    };

/** Another agent's mandate gets the same answer, so that ids cannot be probed. */
const UNKNOWN_MANDATE: Breach = {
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
  const tiers = tiersPassed(chain, cents, context.nowMs);
  const [lowest] = tiers;
  return lowest
    ? { verdict: 'HOLD', instruction, approvalAbove: formatAmount(toCents(lowest.above), currency), tiers }
    : { verdict: 'ALLOW', instruction };
}

/** Every breach, in the order of the rules. One that a task and its ancestors share is given once. */
export function breachesOf(
  chain: readonly Link[],
  proposal: Omit<Proposal, 'mandateId'>,
  context: RuleContext,
  only?: readonly Rule[],
): Breach[] {
  const breaches: Breach[] = [];
  for (const { rule, reasons, check } of RULE_BOOK) {
    if (only && !only.includes(rule)) continue;
    const found: Breach[] = [];
    // Evidence is long, and the same for every link, so it is read once.
    const links =
      rule === 'evidence' ? chain.filter(({ terms }) => terms.requireEvidence).slice(0, 1) : chain;
    for (const link of links) {
      for (const breach of check(link, proposal, link === chain[0] ? context : { ...context, budgets: [] })) {
        if (!found.some(({ message }) => message === breach.message))
          found.push({ rule, ...breach, mandateId: link.mandateId });
      }
    }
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

/** Models retype invoice numbers, so case, width and spacing do not make one a different invoice. */
export function invoiceKeyOf({ payee, invoice }: Pick<Proposal, 'payee' | 'invoice'>): string | undefined {
  if (invoice === undefined) return undefined;
  return JSON.stringify([
    payee ?? '',
    invoice
      .normalize('NFKC')
      .replace(/[\s\p{Cf}]/gu, '')
      .toLowerCase(),
  ]);
}

/** For a payee of the directory, whose invoice is paid once in the whole deployment. Dashes are folded too. */
export function directoryInvoiceKeyOf({
  payee,
  invoice,
}: Pick<Proposal, 'payee' | 'invoice'>): string | undefined {
  return invoiceKeyOf({ payee, invoice: invoice?.normalize('NFKC').replace(/\p{Dash}/gu, '') });
}
