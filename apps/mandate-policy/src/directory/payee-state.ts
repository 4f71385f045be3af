import { recipientOfAccount, type DirectoryEntry } from '#spending';
import type { Actor, OutlayEvent, PayeeDetails, PayeeStatus, PayeeVersion, StoppedAccount } from '#contracts';
import { nameKeyOf } from './name-key.js';

export type PayeeEvent = OutlayEvent<
  'payee.requested' | 'payee.request-joined' | 'payee.approved' | 'payee.rejected' | 'payee.suspended'
>;

/** What a payee's events add up to. */
export interface PayeeState extends DirectoryEntry {
  /** Newest first, and of requests with the same details only the last. Absent while there has been none. */
  readonly rejected?: readonly PayeeVersion[] | undefined;
  /** Suspended before another account was approved. Absent while there are none. */
  readonly stopped?: readonly StoppedAccount[] | undefined;
  /** Where the id or the name was paid when `latest` was asked for. */
  readonly replacesAccount?: string | undefined;
  /** Each approved change of account, as the recipients before and after. Absent while there has been none. */
  readonly moves?: readonly Move[] | undefined;
}

export interface Move {
  readonly from: string;
  readonly to: string;
  readonly at: string | Date;
}

type Details = Omit<PayeeDetails, 'id'>;

export const payeeStream = (id: string): string => `payee/${id}`;

export const askersOf = ({ askedBy, joinedBy = [] }: PayeeVersion): Actor[] => [askedBy, ...joinedBy];

export const isSameAccount = (a: Pick<Details, 'account'>, b: Pick<Details, 'account'>): boolean =>
  recipientOfAccount(a.account) === recipientOfAccount(b.account);

export function isSame(version: Details | null, { name, rail, account, groups }: Details): boolean {
  if (version?.name !== name || version.rail !== rail || version.account !== account) return false;
  return (
    new Set([...version.groups, ...groups]).size === version.groups.length &&
    version.groups.length === new Set(groups).size
  );
}

/** Never the account of an open change, or an agent could have a person stop any account that it named. */
export const accountToStop = ({ inForce, latest }: PayeeState): string => (inForce ?? latest).account;

/** Every account that this payee's suspensions stop, each with the last suspension that named it. */
export function stopsOf({ stopped = [], suspension }: PayeeState): readonly StoppedAccount[] {
  if (!suspension) return stopped;
  const { accounts, ...stop } = suspension;
  const current = accounts.map((account) => ({ ...stop, account }));
  return [...stopped.filter((each) => !current.some((other) => isSameAccount(each, other))), ...current];
}

/** An approval vouches only for the account that it names. */
export function stopsLeft(state: PayeeState): PayeeState['stopped'] {
  const left = stopsOf(state).filter((each) => !isSameAccount(each, state.latest));
  return left.length > 0 ? left : undefined;
}

/** The recipients that approving the open request leads away from. */
export function recipientsLeft(
  { inForce, latest, replacesAccount }: PayeeState,
  otherAccounts: readonly string[] = [],
): string[] {
  const accounts = [inForce?.account, replacesAccount, ...otherAccounts].filter((each) => each !== undefined);
  return [...new Set(accounts.map(recipientOfAccount))].filter(
    (each) => each !== recipientOfAccount(latest.account),
  );
}

function movesAfter(
  state: PayeeState,
  otherAccounts: readonly string[] | undefined,
  at: string,
): PayeeState['moves'] {
  const to = recipientOfAccount(state.latest.account);
  const added = recipientsLeft(state, otherAccounts).map((from) => ({ from, to, at }));
  return added.length === 0 ? state.moves : [...(state.moves ?? []), ...added];
}

export function evolve(state: PayeeState | undefined, { type, data, time }: PayeeEvent): PayeeState {
  if (type === 'payee.requested') {
    const { payeeId: id, version, name, rail, account, groups, askedBy, replacesAccount } = data;
    const latest = { version, name, rail, account, groups, askedBy, askedAt: time };
    return { inForce: null, suspension: null, ...state, id, latest, isOpen: true, replacesAccount };
  }
  if (!state) throw new RangeError(`Payee ${data.payeeId} was never asked for`);
  if (type === 'payee.request-joined')
    return { ...state, latest: { ...state.latest, joinedBy: [...(state.latest.joinedBy ?? []), data.by] } };
  if (type === 'payee.suspended') {
    const accounts = [
      ...new Set([...(state.suspension?.accounts ?? []), data.account ?? accountToStop(state)]),
    ];
    return { ...state, isOpen: false, suspension: { by: data.by, at: time, reason: data.reason, accounts } };
  }
  const latest = { ...state.latest, review: { ...data.review, at: time } };
  const others = state.rejected?.filter((each) => !isSame(each, latest));
  const answered = { ...state, latest, isOpen: false };
  return type === 'payee.approved'
    ? {
        ...answered,
        inForce: latest,
        suspension: null,
        rejected: others,
        stopped: stopsLeft(state),
        moves: movesAfter(state, data.otherAccounts, time),
      }
    : { ...answered, rejected: [latest, ...(others ?? [])] };
}

export function statusOf({ isOpen, suspension, inForce }: PayeeState): PayeeStatus {
  if (isOpen) return 'pending';
  return suspension ? 'suspended' : inForce ? 'approved' : 'rejected';
}

export const shownVersionOf = ({ isOpen, latest, inForce }: PayeeState): PayeeVersion =>
  isOpen ? latest : (inForce ?? latest);

export function changesOwnAccount({ isOpen, latest, inForce }: PayeeState): boolean {
  return isOpen && inForce !== null && (inForce.account !== latest.account || inForce.rail !== latest.rail);
}

/** Whether it ties a name to an account in a way that nobody has approved. A change of groups alone does not. */
export const isNewPairing = (inForce: Details | null, asked: Details): boolean =>
  !inForce || !isSameAccount(inForce, asked) || nameKeyOf(inForce.name) !== nameKeyOf(asked.name);

/** The payee's own rejected request that this one repeats. Its approved account was not what a person objected to. */
export function rejectionRepeatedBy(
  { rejected = [], inForce }: PayeeState,
  asked: Details,
): PayeeVersion | undefined {
  const isApproved = inForce !== null && isSameAccount(inForce, asked);
  return rejected.find((each) => (isApproved ? isSame(each, asked) : isSameAccount(each, asked)));
}
