import { REQUEST_ID_KEY, type KeyUse, type Submission } from '#contracts';
import type { Sql } from '#eventing';
import type { PaymentRow } from '#spending';
import {
  readKeyUses,
  readRequested,
  runKeyHashOf,
  useOfRequestId,
  type RequestedPayout,
} from './idempotency.js';

const isOfFront = ({ addressing }: Submission): boolean => addressing?.receiver !== undefined;
const hashAsRun = ({ caller, idempotencyKey = '' }: Submission): string =>
  runKeyHashOf(caller, idempotencyKey);

/** What a payout through the PayPal front may repeat, beside a payment under its own key: a run, or another request. */
export class OtherKeys {
  private constructor(
    private readonly runs: ReadonlyMap<string, KeyUse>,
    private readonly requested: RequestedPayout[],
  ) {}

  /** Read it once the mandates' streams are guarded, since runs are opened on them too. It sends its statements at once. */
  static async read(sql: Sql, submissions: readonly Submission[]): Promise<OtherKeys> {
    const payouts = submissions.filter(isOfFront);
    const [runs, requested] = await Promise.all([
      readKeyUses(sql, 'runs', payouts.map(hashAsRun)),
      readRequested(
        sql,
        payouts.flatMap(({ proposal }) => proposal.metadata?.[REQUEST_ID_KEY] ?? []),
      ),
    ]);
    return new OtherKeys(runs, requested);
  }

  /** For a payment that was decided since. */
  add(row: PaymentRow): void {
    if (row.verdict !== 'DENY' && row.metadata?.[REQUEST_ID_KEY] !== undefined) this.requested.push(row);
  }

  useBy(submission: Submission): KeyUse | undefined {
    if (!isOfFront(submission)) return undefined;
    const { caller, proposal } = submission;
    return (
      this.runs.get(hashAsRun(submission)) ??
      useOfRequestId(this.requested, caller, proposal.metadata?.[REQUEST_ID_KEY])
    );
  }
}
