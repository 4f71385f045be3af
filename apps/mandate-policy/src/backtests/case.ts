import type {
  Backtest,
  Breach,
  Concern,
  OutlayEvent,
  Proposal,
  Terms,
  TermsInForce,
  Verdict,
} from '#contracts';
import type {
  Bill,
  BudgetDefinition,
  DecisionType,
  CitedDocuments,
  EarlierBill,
  Factor,
  FeePolicy,
  Mark,
} from '#spending';
import type { PayeeState } from '../directory/payee-state.js';
import type { History } from './history.js';

export type Recorded = OutlayEvent<DecisionType | 'check.recorded'>;
export type Answer = Backtest['changed'][number]['old'];
export type Doubt = Omit<Backtest['notJudged'][number], 'id'>;

export interface Elsewhere {
  /** Those that the decision recorded, as they stood then. */
  readonly recorded: readonly EarlierBill[];
  readonly today: readonly EarlierBill[];
  /** All that it recorded, under any mandate. Their evidence may have been erased since. */
  readonly referenced: readonly { id: string; recipient: string; hadSameEvidence: boolean }[];
}

/** What the replay reads beside the stream. */
export interface Sources {
  /** Each with today's factor, if it is in another currency and has a rate. */
  readonly budgets: ReadonlyMap<string, BudgetDefinition & { readonly factor: Factor | undefined }>;
  payee(id: string): Promise<PayeeState | undefined>;
  readonly fees: FeePolicy;
  hasText(paymentId: string): boolean;
  evidenceMark(paymentId: string): Mark | undefined;
  /** Other mandates' payments that may be for this bill. */
  elsewhere(bill: Bill, event: Recorded): Elsewhere;
  documents(event: Recorded): Promise<CitedDocuments | undefined>;
  evidence(paymentId: string): Promise<Proposal['evidence']>;
}

/** One recorded proposal, with the terms of each level then and under the draft, root first. */
export interface Case {
  readonly event: Recorded;
  readonly budgetIds: readonly string[];
  readonly then: readonly TermsInForce[];
  readonly draft: readonly [Terms, ...TermsInForce[]];
  /** Only the recorded payments that the draft charges otherwise. */
  readonly actual: History;
  readonly supposed: History;
}

export const breachesIn = ({ data }: Recorded): readonly Breach[] =>
  'breaches' in data ? data.breaches : [];
export const concernsIn = ({ data }: Recorded): readonly Concern[] =>
  ('concerns' in data && data.concerns) || [];
export const payAtMsIn = ({ data }: Recorded): number | undefined =>
  data.payAt === undefined ? undefined : Date.parse(data.payAt);
export const isOfAp2 = ({ reason }: Breach): boolean => reason.startsWith('ap2_');
export const answerOf = (
  verdict: Verdict,
  first: Partial<Pick<Breach, 'rule' | 'reason'>> | undefined,
): Answer => ({
  verdict,
  rule: first?.rule ?? null,
  reason: first?.reason ?? null,
});

export function recordedAnswer(event: Recorded): Answer {
  const { data } = event;
  const verdict =
    'verdict' in data
      ? data.verdict
      : 'expiresAt' in data
        ? 'HOLD'
        : 'instruction' in data
          ? 'ALLOW'
          : 'DENY';
  return answerOf(verdict, breachesIn(event)[0] ?? concernsIn(event)[0]);
}
