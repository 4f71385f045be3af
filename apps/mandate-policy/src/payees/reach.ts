import type { Caller, PayeeVersion } from '#contracts';
import { askersOf, type PayeeState } from '../directory/payee-state.js';

/** The part of the directory that an agent may pay. */
export interface Reach {
  readonly caller: Caller;
  readonly groups: readonly string[];
  /** The groups whose names it may see. A task may see those of its root mandate. */
  readonly knownGroups: readonly string[];
  /** For a task that is narrowed to some payees. */
  readonly ids: readonly string[];
  /** For a task: the payees that its root mandate lists and it may pay. */
  readonly listed?: { readonly rootId: string; readonly ids: readonly string[] };
}

const isInGroups = ({ groups }: PayeeVersion, reach: Reach): boolean =>
  groups.some((group) => reach.groups.includes(group));

const mayPay = ({ id, inForce }: PayeeState, reach: Reach): boolean =>
  inForce !== null && (reach.ids.includes(id) || isInGroups(inForce, reach));

/** A task's key bears its agent's name, and must not see what that agent asked for outside the task. */
function isOwn(request: PayeeVersion, state: PayeeState, reach: Reach): boolean {
  const { id: keyId, name: agent, taskId } = reach.caller;
  const isWithinTask = taskId === undefined || mayPay(state, reach) || isInGroups(request, reach);
  return askersOf(request).some(
    ({ id, name, role }) => role === 'agent' && name === agent && (isWithinTask || id === keyId),
  );
}

/** An agent sees the approved version if it may pay it, and a request only if that is its own. */
export function narrowed(state: PayeeState, reach: Reach | undefined): PayeeState | undefined {
  if (!reach) return state;
  const seen = versionsSeen(state, reach);
  // Until a payee is approved, an agent's request has only the groups that it gave.
  if (!seen || !state.inForce) return seen;
  const shown = (version: PayeeVersion): PayeeVersion => {
    const known = version.groups.filter((group) => reach.knownGroups.includes(group));
    // None is left of a request that it made under an earlier mandate, and that begins with a group that it gave.
    return { ...version, groups: known.length > 0 ? known : version.groups.slice(0, 1) };
  };
  const { latest, inForce, rejected } = seen;
  return {
    ...seen,
    latest: shown(latest),
    inForce: inForce && shown(inForce),
    rejected: rejected?.map(shown),
  };
}

function versionsSeen(state: PayeeState, reach: Reach): PayeeState | undefined {
  const { id, inForce, latest } = state;
  const rejected = state.rejected?.filter((each) => isOwn(each, state, reach));
  const hasAsked = isOwn(latest, state, reach);
  if (inForce && mayPay(state, reach))
    return hasAsked ? { ...state, rejected } : { ...state, rejected, latest: inForce, isOpen: false };
  const own = hasAsked ? latest : rejected?.[0];
  if (!own) return undefined;
  // What people did about an approved payee that it cannot pay is not for it to know.
  const suspension =
    hasAsked && !inForce && state.suspension
      ? { ...state.suspension, accounts: state.suspension.accounts.filter((each) => each === own.account) }
      : null;
  return {
    id,
    latest: own,
    isOpen: hasAsked && state.isOpen,
    inForce: own.version === inForce?.version ? inForce : null,
    suspension,
    rejected,
  };
}

function mayChange(state: PayeeState, reach: Reach): boolean {
  if (state.inForce) return mayPay(state, reach);
  // Its request would show it the suspension.
  if (state.suspension && !isOwn(state.latest, state, reach)) return false;
  return isInGroups(state.latest, reach);
}

/** The approved groups that an agent has no say over. Its request keeps them. */
export const groupsBeyond = (state: PayeeState | undefined, reach: Reach): string[] =>
  state?.inForce?.groups.filter((group) => !reach.groups.includes(group)) ?? [];

/** A change may name the groups that the agent sees the payee in. To accept a hidden one would confirm a guess. */
export function mayAskFor(state: PayeeState | undefined, groups: readonly string[], reach: Reach): boolean {
  if (state && !mayChange(state, reach)) return false;
  return groups.every(
    (group) =>
      reach.groups.includes(group) ||
      (reach.knownGroups.includes(group) && state?.inForce?.groups.includes(group)),
  );
}
