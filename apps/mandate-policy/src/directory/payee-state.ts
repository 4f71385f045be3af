import type { DirectoryPayee, OutlayEvent, PayeeStatus, PayeeVersion } from '#contracts';
import type { Listing } from '#mandate-rules';

export type PayeeEvent = OutlayEvent<
  'payee.requested' | 'payee.approved' | 'payee.rejected' | 'payee.suspended'
>;

/** What a payee's events add up to. */
export interface PayeeState {
  readonly id: string;
  readonly latest: PayeeVersion;
  /** Whether `latest` waits for an answer. */
  readonly isOpen: boolean;
  readonly inForce: PayeeVersion | null;
  readonly suspension: DirectoryPayee['suspension'];
}

export const payeeStream = (id: string): string => `payee/${id}`;

export function evolve(state: PayeeState | undefined, { type, data, time }: PayeeEvent): PayeeState {
  if (type === 'payee.requested') {
    const { payeeId: id, version, name, rail, account, groups, askedBy } = data;
    const latest = { version, name, rail, account, groups, askedBy, askedAt: time };
    return {
      id,
      latest,
      isOpen: true,
      inForce: state?.inForce ?? null,
      suspension: state?.suspension ?? null,
    };
  }
  if (!state) throw new RangeError(`Payee ${data.payeeId} was never asked for`);
  if (type === 'payee.suspended')
    return { ...state, isOpen: false, suspension: { by: data.by, at: time, reason: data.reason } };
  const latest = { ...state.latest, review: { ...data.review, at: time } };
  const answered = { ...state, latest, isOpen: false };
  return type === 'payee.approved' ? { ...answered, inForce: latest, suspension: null } : answered;
}

export function statusOf({ isOpen, suspension, inForce }: PayeeState): PayeeStatus {
  if (isOpen) return 'pending';
  return suspension ? 'suspended' : inForce ? 'approved' : 'rejected';
}

export const shownVersionOf = ({ isOpen, latest, inForce }: PayeeState): PayeeVersion =>
  isOpen ? latest : (inForce ?? latest);

export function changesAccount({ isOpen, latest, inForce }: PayeeState): boolean {
  return isOpen && inForce !== null && (inForce.account !== latest.account || inForce.rail !== latest.rail);
}

export function viewOf(state: PayeeState): DirectoryPayee {
  const { id, inForce, suspension } = state;
  return {
    id,
    status: statusOf(state),
    ...shownVersionOf(state),
    inForce,
    changesAccount: changesAccount(state),
    suspension,
  };
}

/** How a mandate with these groups finds the payee. While a change waits, that is the approved version. */
export function listingOf(state: PayeeState, groups: readonly string[]): Listing | undefined {
  const { id, latest, inForce, isOpen, suspension } = state;
  const as = (status: Listing['status'], version: PayeeVersion): Listing | undefined => {
    const { name, rail, account } = version;
    const shared = version.groups.filter((group) => groups.includes(group));
    return shared.length === 0
      ? undefined
      : { id, name, rail, account, version: version.version, status, groups: shared };
  };
  if (suspension) return as('suspended', inForce ?? latest);
  return (inForce ? as('approved', inForce) : undefined) ?? (isOpen ? as('pending', latest) : undefined);
}
