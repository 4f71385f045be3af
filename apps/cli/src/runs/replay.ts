import type { Run } from '#contracts';

const DAY_MS = 86_400_000;
const ENDED: readonly Run['status'][] = ['completed', 'denied', 'rejected', 'expired', 'stopped'];

/** A run goes to PayPal once it is proposed, approved and due. */
const sentAtOf = ({ createdAt, payAt, approvals }: Run): string =>
  [payAt ?? createdAt, ...(approvals?.by.map(({ at }) => at) ?? [])].reduce(
    (latest, each) => (Date.parse(each) > Date.parse(latest) ? each : latest),
    createdAt,
  );

/** Nobody repeats a cut request days later. That is a job which means to pay again, and must not seem to have done so. */
export function describeOldRun(run: Run, nowMs: number, hasOwnKey: boolean): string | undefined {
  const { id, status, createdAt, byStatus, count } = run;
  if (!ENDED.includes(status) || nowMs - Date.parse(createdAt) <= DAY_MS) return undefined;
  const paid = byStatus.paid?.count ?? 0;
  const outcome =
    paid === 0
      ? `is ${status}, with no item paid`
      : `was paid ${paid < count ? 'in part ' : ''}on ${sentAtOf(run).slice(0, 10)}`;
  return `Nothing was paid now. The same name and rows were sent at ${createdAt}, as ${id}, which ${outcome}. For a new run, give another --name${hasOwnKey ? ' and another --idempotency-key' : ''}.`;
}
