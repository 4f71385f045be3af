import type { OutlayEvent } from '#contracts';
import { faultAt, type FaultList, type Place } from './faults.js';

/** Releases 1 and 2 dated an approval by a replica's clock, and a suspension by the database's. */
const CLOCK_SKEW_MS = 5 * 60_000;

interface Suspension {
  readonly payeeId: string;
  readonly account: string;
  readonly fromMs: number;
  untilMs: number;
}

interface Approval extends Place {
  readonly paymentId: string;
  readonly atMs: number;
}

const fold = (account: string): string => account.normalize('NFKC').toLowerCase();

/** Checks that no payment was approved to an account while a payee's suspension stopped it, under whichever id. */
export class SuspensionAudit {
  private readonly byAccount = new Map<string, { suspensions: Suspension[]; approvals: Approval[] }>();
  private readonly unliftedByPayee = new Map<string, Suspension[]>();
  /** A suspension may be chained after approvals that followed it. Keeping one for each account bounds the memory. */
  private readonly newest = new Map<string, Approval>();

  constructor(private readonly faults: FaultList) {}

  suspend(payeeId: string, account: string, fromMs: number): void {
    const key = fold(account);
    const newest = this.newest.get(key);
    const watched = this.byAccount.get(key) ?? { suspensions: [], approvals: newest ? [newest] : [] };
    const suspension = { payeeId, account: key, fromMs, untilMs: Infinity };
    watched.suspensions.push(suspension);
    this.byAccount.set(key, watched);
    this.unliftedByPayee.set(payeeId, [...(this.unliftedByPayee.get(payeeId) ?? []), suspension]);
  }

  /** An approval lifts only the suspensions of the account that it names. */
  lift(payeeId: string, account: string, atMs: number): void {
    const unlifted = this.unliftedByPayee.get(payeeId) ?? [];
    for (const suspension of unlifted) if (suspension.account === fold(account)) suspension.untilMs = atMs;
    const left = unlifted.filter(({ untilMs }) => untilMs === Infinity);
    if (left.length > 0) this.unliftedByPayee.set(payeeId, left);
    else this.unliftedByPayee.delete(payeeId);
  }

  approve({ data: { paymentId, instruction }, time }: OutlayEvent<'payment.approved'>, place: Place): void {
    if (instruction.rail === 'refund' || instruction.account === undefined) return;
    const key = fold(instruction.account);
    const approval = { ...place, paymentId, atMs: Date.parse(time) };
    const watched = this.byAccount.get(key);
    if (watched) watched.approvals.push(approval);
    else if (approval.atMs >= (this.newest.get(key)?.atMs ?? 0)) this.newest.set(key, approval);
  }

  /** Gives the payments for which the end of a suspension may still be in transit. One from before `overdueMs` is not. */
  finish(overdueMs: number, isUnaudited: (payeeId: string) => boolean): string[] {
    const pending: string[] = [];
    for (const { suspensions, approvals } of this.byAccount.values())
      for (const approval of approvals) {
        const { paymentId, atMs } = approval;
        const covering = suspensions.filter(
          ({ payeeId, fromMs, untilMs }) =>
            atMs > fromMs + CLOCK_SKEW_MS && atMs < untilMs - CLOCK_SKEW_MS && !isUnaudited(payeeId),
        );
        const certain = covering.find(({ untilMs }) => untilMs < Infinity || atMs <= overdueMs);
        if (certain) {
          const message = `Payment ${paymentId} was approved while its account was suspended, as the payee ${JSON.stringify(certain.payeeId)}.`;
          this.faults.add(faultAt(approval, 'cap', message));
        } else if (covering.length > 0) pending.push(paymentId);
      }
    return pending;
  }
}
