import {
  billFor,
  digestOfEvidence,
  evidenceMarkOf,
  feeAllowanceOf,
  judge,
  payeeIn,
  repeatSpanOf,
  resemblancesOf,
  sharedBudgetId,
  shortfallsOf,
  spansOfChain,
  type Bill,
  type Factors,
  type Link,
  type Listing,
  type ResemblanceForReader,
  type RuleContext,
} from '#spending';
import type { Payee } from '#contracts';
import type { Cents } from '#money';
import { ap2For, budgetFor, concernsOfDocuments, evidenceBreach, listingFor, runFor } from './as-recorded.js';
import {
  answerOf,
  breachesIn,
  concernsIn,
  isOfAp2,
  payAtMsIn,
  recordedAnswer,
  type Answer,
  type Case,
  type Doubt,
  type Recorded,
  type Sources,
} from './case.js';

export interface Rejudged {
  readonly answer: Answer;
  readonly doubts: Doubt[];
  /** Unless it is denied. */
  readonly bill?: Bill | undefined;
  readonly feeAllowance?: Cents | undefined;
  readonly factors?: Factors | undefined;
}

/** The bill of a recorded proposal, had it been for this payee. A payee of the directory is paid where it was then. */
export function billOfRecorded(event: Recorded, payee: Payee, sources: Sources): Bill {
  const { data, streamid } = event;
  const then = 'instruction' in data && 'groups' in payee && data.listing ? data.instruction : payee;
  const bill = billFor({ ...payee, rail: then.rail, account: then.account }, data.proposal, {
    rootId: streamid,
    agent: data.agent,
    payAtMs: payAtMsIn(event),
    documents: data.documents,
  });
  return 'paymentId' in data ? { ...bill, evidenceMark: sources.evidenceMark(data.paymentId) } : bill;
}

/** A pause, a freeze or a revocation does not depend on the terms, so it stands. */
export async function rejudge(subject: Case, sources: Sources): Promise<Rejudged> {
  const { event, draft } = subject;
  const { data } = event;
  const [first] = breachesIn(event);
  if (first?.rule === 'mandate' && !isOfAp2(first)) return { answer: recordedAnswer(event), doubts: [] };
  const listing = await listingFor(subject, sources);
  const payee = payeeIn(draft[0], data.proposal.payee, listing);
  const repeatSpan = repeatSpanOf(draft[0], payAtMsIn(event) ?? Date.parse(event.time));
  const bill = payee && { ...billOfRecorded(event, payee, sources), repeatSpan };
  const result = await judgeBill(subject, sources, listing, bill);
  if (
    !bill ||
    result.answer.verdict === 'DENY' ||
    event.type !== 'payment.denied' ||
    !sources.hasText(event.data.paymentId)
  )
    return result;
  // A denial's evidence has no mark, and is worth reading only now.
  const digest = digestOfEvidence([
    ...((await sources.evidence(event.data.paymentId)) ?? []),
    ...(event.data.documents ?? []).map(({ id }) => ({ documentId: id })),
  ]);
  return judgeBill(subject, sources, listing, {
    ...bill,
    evidenceMark: evidenceMarkOf(bill.recipient, bill.cents, digest),
  });
}

async function judgeBill(
  subject: Case,
  sources: Sources,
  listing: Listing | undefined,
  bill: Bill | undefined,
): Promise<Rejudged> {
  const { event, budgetIds, draft, supposed } = subject;
  const { proposal } = event.data;
  const [root] = draft;
  const nowMs = Date.parse(event.time);
  const doubts: Doubt[] = [];
  const target = { ...proposal, recipient: bill?.recipient, payAtMs: payAtMsIn(event) };
  const chain = draft.map((terms, depth) => ({ terms, budgetId: budgetIds[depth] ?? '' }));
  const spans = spansOfChain(chain, nowMs, target);
  const links = chain.map(({ terms, budgetId }, depth): Link => ({
    mandateId: String(depth),
    terms: { ...terms, requireEvidence: false },
    status: 'active',
    usage: supposed.usage(budgetId, spans),
  }));
  const payee = payeeIn(root, proposal.payee, listing);
  const context: RuleContext = {
    nowMs,
    payAtMs: target.payAtMs,
    run: runFor(subject, doubts),
    frozen: false,
    listing,
    ap2: ap2For(subject, doubts),
    budgets: root.budgets?.flatMap((name) => budgetFor(subject, target, name, sources, doubts) ?? []),
    feeAllowance:
      payee &&
      feeAllowanceOf({ rail: payee.rail, amount: proposal.amount, currency: root.currency }, sources.fees),
    bill,
    resemblances: payee && bill && resemblancesFor(subject, sources, bill, payee, listing),
    account: {
      isSuspended: breachesIn(event).some(({ reason }) => reason === 'suspended'),
      isChanging: concernsIn(event).some(({ reason }) => reason === 'account_change'),
    },
  };
  const judgement = judge(links, proposal, context);
  const cost = { cents: (bill?.cents ?? 0n) + (context.feeAllowance ?? 0n), count: 1 };
  const [denial] =
    judgement.verdict === 'DENY'
      ? judgement.breaches
      : (context.run ? shortfallsOf({ links, context }, cost) : []).map((each) => ({
          ...each,
          rule: 'amount' as const,
        }));
  const breach =
    denial && denial.reason !== 'possible_duplicate'
      ? denial
      : ((await evidenceBreach(subject, links, context, sources, doubts)) ?? denial);
  if (breach) return { answer: answerOf('DENY', breach), doubts };
  const [concern] = [
    ...(await concernsOfDocuments(subject, payee, sources)),
    ...(judgement.verdict === 'HOLD' ? judgement.concerns : []),
  ];
  const factors = (context.budgets ?? []).flatMap(({ name, factor }) =>
    factor ? [[sharedBudgetId(name), factor] as const] : [],
  );
  return {
    answer: answerOf(concern ? 'HOLD' : judgement.verdict, concern),
    doubts,
    bill,
    feeAllowance: context.feeAllowance,
    factors: factors.length > 0 ? Object.fromEntries(factors) : undefined,
  };
}

/** No real mark is negative. */
const ERASED_EVIDENCE = -1;

/** Where the decision compared the same account's bills, its record of other mandates' is truer than how those stand today. */
function resemblancesFor(
  { event, then, draft, supposed }: Case,
  sources: Sources,
  bill: Bill,
  payee: Payee,
  listing: Listing | undefined,
): ResemblanceForReader[] {
  const { data } = event;
  const { recorded, today, referenced } = sources.elsewhere(bill, event);
  const payeeThen = then[0] && payeeIn(then[0], bill.payee, data.listing && listing);
  const wasCompared =
    data.standings[0]?.budget.fees !== undefined &&
    payeeThen?.rail === payee.rail &&
    payeeThen.account === payee.account;
  const comparison = {
    nowMs: Date.parse(event.time),
    terms: draft[0],
    isOfDirectory: payee === listing,
    linkedRecipients: wasCompared ? referenced.map(({ recipient }) => recipient) : [],
  };
  const evidenceMark = bill.evidenceMark ?? ERASED_EVIDENCE;
  const known = [
    ...supposed.near(
      bill,
      referenced.map(({ id }) => id),
    ),
    ...recorded,
  ].map((each) =>
    referenced.some(({ id, hadSameEvidence }) => hadSameEvidence && id === each.id)
      ? { ...each, evidenceMark }
      : each,
  );
  return resemblancesOf({ ...bill, evidenceMark }, [...known, ...today], comparison)
    .filter(({ kind, earlier }) => !wasCompared || kind === 'same_amount' || !today.includes(earlier))
    .map((each) => ({ ...each, isReadable: true }));
}
