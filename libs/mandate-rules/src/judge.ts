import type { Breach, Instruction, Proposal, Rule } from '#contracts';
import { formatAmount, toCents, type Cents } from '#money';
import { payeeIn, RULE_BOOK, type Circumstances, type Link } from './rules.js';

export type Judgement =
  | { readonly verdict: 'DENY'; readonly breaches: Breach[] }
  | { readonly verdict: 'ALLOW'; readonly instruction: Instruction }
  | { readonly verdict: 'HOLD'; readonly instruction: Instruction; readonly approvalAbove: string };

/** Another agent's mandate gets the same answer, so that ids cannot be probed. */
const UNKNOWN_MANDATE: Breach = {
  rule: 'mandate',
  reason: 'unknown',
  message: 'This key has no mandate with that id. List your mandates and use one of their ids.',
};

/** `chain` runs from the root mandate down to the one that the proposal names, and is empty if that is unknown. */
export function judge(chain: readonly Link[], proposal: Proposal, circumstances: Circumstances): Judgement {
  const [root] = chain;
  if (!root) return { verdict: 'DENY', breaches: [UNKNOWN_MANDATE] };
  const breaches = breachesOf(chain, proposal, circumstances);
  const payee = payeeIn(root.terms, proposal.payee);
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
  const threshold = lowestApprovalThreshold(chain);
  return threshold !== undefined && cents > threshold
    ? { verdict: 'HOLD', instruction, approvalAbove: formatAmount(threshold, currency) }
    : { verdict: 'ALLOW', instruction };
}

/** What is checked again when a person approves a hold. Its amount is reserved already. */
export function recheck(chain: readonly Link[], proposal: Proposal, circumstances: Circumstances): Breach[] {
  return breachesOf(chain, proposal, circumstances, ['mandate', 'window']);
}

/** Every breach, in the order of the rules. One that a task and its ancestors share is given once. */
export function breachesOf(
  chain: readonly Link[],
  proposal: Omit<Proposal, 'mandateId'>,
  circumstances: Circumstances,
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
      for (const finding of check(link, proposal, circumstances)) {
        if (!found.some(({ message }) => message === finding.message))
          found.push({ rule, ...finding, mandateId: link.mandateId });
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

function lowestApprovalThreshold(chain: readonly Link[]): Cents | undefined {
  const thresholds = chain.flatMap(({ terms }) =>
    terms.approvalAbove === undefined ? [] : [toCents(terms.approvalAbove)],
  );
  return thresholds.length === 0
    ? undefined
    : thresholds.reduce((lowest, each) => (each < lowest ? each : lowest));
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
