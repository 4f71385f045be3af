import type { OutlayEvent } from '#contracts';
import { isSamePerson } from '#spending';
import type { Reservation } from './caps.js';
import { faultAt, type FaultList, type Place } from './faults.js';
import { SuspensionAudit } from './suspension-audit.js';

export type PayeeEvent = OutlayEvent<'payee.approved' | 'payee.suspended'>;

/** Allows for a database clock that is set back, or another after a failover. */
const CLOCK_SKEW_MS = 5 * 60_000;

interface Version {
  readonly version: number;
  readonly destination: string;
  readonly account: string;
  readonly groups: readonly string[];
  untilMs: number;
}

/** The last decision that said this of a payee. */
interface Claim extends Place {
  readonly paymentId: string;
  readonly payeeId: string;
  readonly version: number;
  readonly destination: string;
  readonly groups: readonly string[];
  readonly atMs: number;
}

/** Checks each payment to a payee of the directory against the version that it names. Streams are not ordered against each other, so that waits until the end. */
export class DirectoryAudit {
  private readonly versions = new Map<string, Version[]>();
  private readonly claims = new Map<string, Claim>();
  private readonly suspensions: SuspensionAudit;

  constructor(private readonly faults: FaultList) {
    this.suspensions = new SuspensionAudit(faults);
  }

  add({ type, data, time }: PayeeEvent, place: Place): void {
    const versions = this.versions.get(data.payeeId) ?? [];
    const last = versions.at(-1);
    if (last) last.untilMs = Math.min(last.untilMs, Date.parse(time));
    if (type === 'payee.suspended') {
      const stopped = data.account ?? last?.account;
      if (stopped !== undefined) this.suspensions.suspend(data.payeeId, stopped, Date.parse(time));
      return;
    }
    this.suspensions.lift(data.payeeId, data.account, Date.parse(time));
    const { payeeId, version, rail, account, groups, askedBy, joinedBy = [], review } = data;
    this.versions.set(payeeId, [
      ...versions,
      { version, destination: `${rail} ${account}`, account, groups, untilMs: Infinity },
    ]);
    if ([askedBy, ...joinedBy].some((asker) => isSamePerson(asker, review.by)) || review.by.role === 'agent')
      this.faults.add(
        faultAt(
          place,
          'cap',
          `Version ${version} of the payee ${JSON.stringify(payeeId)} was not approved by a second person.`,
        ),
      );
  }

  /** Before the third version of an approval, a suspension did not reach other ids or listed payees. */
  notePayment(event: OutlayEvent<'payment.approved'>, storedType: string, place: Place): void {
    if (!/\.v[12]$/.test(storedType)) this.suspensions.approve(event, place);
  }

  claim(
    { paymentId, instruction: { payeeId, rail, account } }: Reservation,
    { version, groups, at }: NonNullable<Reservation['listing']>,
    place: Place,
  ): void {
    const said = { payeeId, version, destination: `${rail} ${account}`, groups };
    const key = JSON.stringify(said);
    const atMs = Date.parse(at);
    if (atMs >= (this.claims.get(key)?.atMs ?? 0))
      this.claims.set(key, { ...said, ...place, paymentId, atMs });
  }

  /** Gives the payments whose payee's approval may still be in transit. Approvals from before `overdueMs` are not. */
  finish(overdueMs: number, isUnaudited: (stream: string) => boolean): string[] {
    const pending = this.suspensions.finish(overdueMs, (payeeId) => isUnaudited(`payee/${payeeId}`));
    for (const claim of this.claims.values()) {
      if (isUnaudited(`payee/${claim.payeeId}`)) continue;
      const versions = this.versions.get(claim.payeeId) ?? [];
      const approved = versions.find(({ version }) => version === claim.version);
      const mayCome =
        !approved && claim.atMs > overdueMs && versions.every(({ version }) => version < claim.version);
      const wrong = mayCome ? undefined : objectionTo(claim, approved);
      if (mayCome) pending.push(claim.paymentId);
      if (wrong)
        this.faults.add(
          faultAt(
            claim,
            'cap',
            `The decision on payment ${claim.paymentId} names version ${claim.version} of its payee, ${wrong}.`,
          ),
        );
    }
    return [...new Set(pending)];
  }
}

function objectionTo(
  { destination, groups, atMs }: Claim,
  approved: Version | undefined,
): string | undefined {
  if (!approved) return 'which nobody approved';
  if (destination !== approved.destination) return 'and pays another account';
  if (!groups.every((group) => approved.groups.includes(group)))
    return "which is not in the mandate's groups";
  return atMs > approved.untilMs + CLOCK_SKEW_MS ? 'which had been replaced or suspended' : undefined;
}
