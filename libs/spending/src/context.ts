import type { Breach, Document, MandateStatus, Payee, Proposal, TermsInForce, Rate } from '#contracts';
import type { Cents } from '#money';
import type { Ap2Verdict } from './ap2/verdict.js';
import type { Bill } from './bills/bill.js';
import type { ResemblanceForReader } from './bills/resemblance.js';
import type { Factor } from './rates.js';
import type { AccountStanding } from './recipient.js';
import type { Limited, Usage } from './usage.js';

/** A mandate or task as it stands at one instant. */
export interface Link {
  readonly mandateId: string;
  readonly terms: TermsInForce;
  readonly status: MandateStatus;
  /** For a superseded version: the one in force now. */
  readonly successor?: string | undefined;
  readonly usage: Usage;
}

export interface SharedBudgetState extends Limited {
  readonly name: string;
  readonly version: number;
  readonly usage: Usage;
  /** For a mandate of another currency: the newest rates, however old. */
  readonly rates?: readonly Rate[] | undefined;
  /** What a payment of that mandate counts at. Undefined if it has no usable rate. */
  readonly factor?: Factor | undefined;
}

/** A payee of the directory: its approved version, or the request that waits. */
export interface Listing extends Payee {
  readonly version: number;
  readonly status: 'approved' | 'pending' | 'suspended';
  readonly groups: readonly string[];
}

/** The files that a proposal gives as evidence. */
export interface CitedDocuments {
  readonly found: readonly Document[];
  /** The ids that are unknown, erased or another agent's. */
  readonly missing: readonly string[];
}

export interface RuleContext {
  readonly nowMs: number;
  /** For a payment with a date that is yet to come. Limits and the mandate's validity are judged as of then. */
  readonly payAtMs?: number | undefined;
  /** For an item of a run. The caps that its items share are judged for all of them together. */
  readonly run?: { readonly mustHold: boolean } | undefined;
  readonly frozen: boolean;
  /** For a payout. */
  readonly feeAllowance?: Cents | undefined;
  /** Earlier payments that may be for the same bill, closest first. */
  readonly resemblances?: readonly ResemblanceForReader[] | undefined;
  readonly bill?: Bill | undefined;
  readonly documents?: CitedDocuments | undefined;
  readonly account?: AccountStanding | undefined;
  /** The proposal's payee, if the directory has it in a group of the mandate. */
  readonly listing?: Listing | undefined;
  /** Those that the root mandate names. */
  readonly budgets?: readonly SharedBudgetState[] | undefined;
  /** Undefined when the proposal has no chain. */
  readonly ap2?: Ap2Verdict | undefined;
}

/** What a proposal would take from the account, at face value: its currency is another rule's business. */
export interface Cost {
  readonly cents: Cents;
  readonly feeAllowance: Cents;
}

export type RuleBreach = Omit<Breach, 'rule' | 'mandateId'>;
export type RuleCheck = (
  link: Link,
  proposal: Omit<Proposal, 'mandateId'>,
  context: RuleContext,
  cost: Cost,
) => RuleBreach[];

export const quoted = (text: string | undefined): string => JSON.stringify(text ?? '');
export const when = (breached: boolean, reason: string, message: () => string): RuleBreach[] =>
  breached ? [{ reason, message: message() }] : [];
