import type { Caller, Payee, Proposal, ProposalFacts } from '#contracts';
import type { ReadChain } from './ap2/chain.js';
import { judgeAp2, type Ap2Verdict } from './ap2/verdict.js';
import { billFor, type Bill } from './bills/bill.js';
import { repeatSpanOf } from './bills/resemblance.js';
import { rateKey, sharedBudgetId } from './budget.js';
import type { Link, Listing, RuleContext, SharedBudgetState } from './context.js';
import { payTimeOf } from './dates.js';
import { feeAllowanceOf, type FeePolicy } from './fees.js';
import { judge, type Judgement } from './judge.js';
import { listingOf } from './listing.js';
import { chainOf, rootOf, type MandateRecord } from './mandate.js';
import { isReadableBy } from './payment.js';
import { dayOf, factorOf, usableUntil, type Factors } from './rates.js';
import { spansOfChain, spansOfLimits } from './spans.js';
import type { SpendingState } from './state.js';
import { payeeIn } from './terms/payees.js';
import type { Span } from './windows.js';

/** A proposal, a hold or an approval that is to be judged under a mandate. */
export interface Subject {
  readonly mandate: MandateRecord;
  readonly facts: Omit<ProposalFacts, 'mandateId'>;
  readonly evidenceDigest?: string | undefined;
  readonly documents?: Bill['documents'];
  /** The answer names only earlier payments that this caller may read. */
  readonly reader?: Caller | undefined;
  /** For a hold. */
  readonly paymentId?: string | undefined;
  readonly run?: RuleContext['run'];
  /** For a payment that is reserved already, and keeps its rates. */
  readonly factors?: Factors | null | undefined;
}

/** A subject with whom it would pay, and the sums that it is judged by. */
export interface Resolved extends Subject {
  readonly listing: Listing | undefined;
  readonly payee: Payee | undefined;
  readonly bill: Bill | undefined;
  readonly spans: readonly Span[];
  /** Unless its date has come. */
  readonly payAtMs: number | undefined;
}

/** What the rules are given. */
export interface RuleInput {
  readonly links: readonly Link[];
  readonly context: RuleContext;
}

export interface Judged extends RuleInput {
  readonly judgement: Judgement;
}

export interface Proposed {
  readonly proposal: Proposal;
  readonly ap2: ReadChain | undefined;
  readonly documents?: RuleContext['documents'];
  /** Undefined when the mandate is unknown or another's. */
  readonly subject: Resolved | undefined;
}

/** Judges a proposal. The state's meters must have been moved to the subject's spans. It changes nothing. */
export function decide(
  state: SpendingState,
  proposed: Proposed,
  nowMs: number,
  settings: FeePolicy & { readonly deployment: string },
): Judged {
  const { proposal, subject } = proposed;
  const { links, context: known } = subject
    ? ruleInputOf(state, subject, nowMs)
    : { links: [], context: { nowMs, frozen: state.frozen } };
  const rail = subject?.payee?.rail;
  const currency = links[0]?.terms.currency ?? '';
  const context = {
    ...known,
    documents: proposed.documents,
    feeAllowance: rail && feeAllowanceOf({ rail, amount: proposal.amount, currency }, settings),
    ap2: ap2Verdict(state, proposed, links, { nowMs, deployment: settings.deployment }),
  };
  return { links, context, judgement: judge(links, proposal, context) };
}

/** The groups through which a proposal's payee may be allowed. There are none where every level lists it itself. */
export function groupsFor({ mandate, facts }: Subject): string[] {
  const chain = chainOf(mandate);
  const groups = chain.flatMap(({ terms }) => terms.payeeGroups ?? []);
  const isListed =
    groups.length === 0 || chain.every(({ terms }) => terms.payees.some(({ id }) => id === facts.payee));
  return isListed || facts.payee === undefined ? [] : groups;
}

/** It leaves out the spans of shared budgets that the state has no definition of. */
export function resolve<Given extends Subject>(
  state: SpendingState,
  subject: Given,
  nowMs: number,
): Given & Resolved {
  const { mandate, facts, evidenceDigest, documents } = subject;
  const { rootId, terms } = rootOf(mandate);
  const entry = state.payees.get(facts.payee ?? '');
  const listing = entry && listingOf(entry, groupsFor(subject));
  const payee = payeeIn(terms, facts.payee, listing);
  const statedMs = facts.payAt === undefined ? nowMs : payTimeOf(facts.payAt, terms.timeZone);
  const payAtMs = statedMs > nowMs ? statedMs : undefined;
  const repeatSpan = repeatSpanOf(terms, payAtMs ?? nowMs);
  const bill =
    payee &&
    billFor(payee, facts, { rootId, agent: terms.agent, evidenceDigest, documents, payAtMs, repeatSpan });
  const target = { payee: facts.payee, captureId: facts.captureId, recipient: bill?.recipient, payAtMs };
  const shared = (terms.budgets ?? []).flatMap((name) => {
    const definition = state.definitions.get(name);
    return definition
      ? spansOfLimits(definition, { budgetId: sharedBudgetId(name), path: [] }, nowMs, target)
      : [];
  });
  return {
    ...subject,
    listing,
    payee,
    bill,
    payAtMs,
    spans: [...spansOfChain(chainOf(mandate), nowMs, target), ...shared],
  };
}

function budgetFor(
  state: SpendingState,
  { mandate, spans, factors }: Resolved,
  name: string,
  nowMs: number,
): SharedBudgetState {
  const [id, { currency }] = [sharedBudgetId(name), rootOf(mandate).terms];
  const budget = { ...state.definition(name), usage: state.usage(id, spans) };
  if (budget.currency === currency) return budget;
  const rates = state.rates.get(rateKey(name, currency));
  const isUsable = rates && dayOf(nowMs) <= usableUntil(rates);
  return {
    ...budget,
    rates,
    factor: factors?.[id] ?? (isUsable ? factorOf(rates, budget.currency) : undefined),
  };
}

export function ruleInputOf(state: SpendingState, subject: Resolved, nowMs: number): RuleInput {
  const { mandate, listing, payee, bill, spans, reader, paymentId, payAtMs, run } = subject;
  const { frozen, accounts } = state;
  const { terms } = rootOf(mandate);
  const links = chainOf(mandate).map((member) => ({
    mandateId: member.id,
    terms: member.terms,
    status: state.standing(member).status,
    successor: state.successor(member),
    usage: state.usage(member.budgetId, spans),
  }));
  const budgets = terms.budgets?.map((name) => budgetFor(state, subject, name, nowMs));
  if (!bill || !accounts) return { links, context: { nowMs, payAtMs, run, frozen, listing, budgets } };
  const linkedRecipients = accounts.linkedTo(bill.recipient);
  const resemblances = state.bills
    .resembling(bill, { nowMs, terms, isOfDirectory: payee === listing, linkedRecipients }, paymentId)
    .map((each) => ({
      ...each,
      isReadable: reader !== undefined && isReadableBy(reader, each.earlier.row),
      rejectionNote: each.earlier.row.review?.note,
    }));
  const account = accounts.of(bill.recipient, bill.agent);
  return { links, context: { nowMs, payAtMs, run, frozen, listing, budgets, bill, resemblances, account } };
}

function ap2Verdict(
  { issuers, openMandates, usedClosedMandates }: SpendingState,
  { ap2, proposal }: Proposed,
  links: readonly Link[],
  where: { nowMs: number; deployment: string },
): Ap2Verdict | undefined {
  if (!ap2) return undefined;
  const named = links.flatMap(({ terms }) => terms.requireAp2?.issuers ?? []);
  const { openMandateId = '', closedMandateId = '' } = 'chain' in ap2 ? ap2.chain : {};
  return judgeAp2(ap2, proposal, {
    ...where,
    issuers: named.length === 0 ? undefined : issuers.filter(({ name }) => named.includes(name)),
    usage: { cents: 0n, count: 0, lastMs: undefined },
    isRevoked: false,
    ...openMandates.get(openMandateId),
    isUsed: usedClosedMandates.has(closedMandateId),
  });
}
