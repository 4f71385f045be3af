import type { Breach, DomainEvent } from '#contracts';

/** An approval that is past its deadline. All times are the database's. */
export interface Overdue {
  readonly id: string;
  /** If a person approved it, or it was scheduled: until when that holds. */
  readonly approvedUntilMs: number | undefined;
  readonly releasedAtMs: number | undefined;
  readonly breaches: readonly Breach[];
}

const TOO_OLD = 'It could not be sent in the time for which its approval holds.';

/** One event for each new deadline, and one for each reason to lapse. */
export function renewalEvents(overdue: readonly Overdue[], nowMs: number, approvalMs: number): DomainEvent[] {
  const groups = new Map<number | string, string[]>();
  for (const { id, approvedUntilMs = 0, releasedAtMs = -Infinity, breaches } of overdue) {
    const untilMs = Math.min(nowMs + approvalMs, Math.max(approvedUntilMs, releasedAtMs + approvalMs));
    const key = breaches[0]?.message ?? (untilMs > nowMs ? untilMs : TOO_OLD);
    groups.set(key, [...(groups.get(key) ?? []), id]);
  }
  return [...groups].map(([key, paymentIds]) =>
    typeof key === 'number'
      ? { type: 'sending.renewed', data: { paymentIds, deadline: new Date(key).toISOString() } }
      : { type: 'sending.lapsed', data: { paymentIds, message: key } },
  );
}
