import { createContext, useContext } from 'react';
import type { Actor, Caller, Role } from '#contracts';

/** It only decides what is shown. The gateway decides what is allowed. */
const ROLES_THAT_MAY = {
  look: ['admin', 'approver', 'auditor', 'finance', 'agent'],
  oversee: ['admin', 'approver', 'auditor', 'finance'],
  administer: ['admin'],
  approve: ['admin', 'approver'],
  check: ['admin', 'approver', 'agent'],
  reconcile: ['admin', 'finance'],
  freeze: ['admin', 'finance'],
  cancel: ['admin', 'approver', 'finance', 'agent'],
  takeBack: ['admin', 'finance'],
  audit: ['admin', 'auditor'],
  askForPayees: ['admin', 'approver', 'finance', 'agent'],
  suspendPayees: ['admin', 'approver', 'finance'],
} satisfies Record<string, Role[]>;

export type Ability = keyof typeof ROLES_THAT_MAY;

export const CallerContext = createContext<Caller | undefined>(undefined);

/** The console takes only types from the contracts, which keeps their schemas out of its bundle. */
export const rolesOf = ({ role, roles }: Caller): readonly Role[] => roles ?? [role];

export function may(caller: Caller | undefined, ability: Ability): boolean {
  return ROLES_THAT_MAY[ability].some((role) => caller && rolesOf(caller).includes(role));
}

const isSignedIn = ({ id }: Pick<Actor, 'id'>): boolean => id.startsWith('oidc:');

/** As the rules have it, two keys of one name are one person, and two of the identity provider's people are not. */
export function useIsMe(): (actor: Actor | undefined) => boolean {
  const me = useContext(CallerContext);
  return (actor) => {
    if (!actor || !me) return false;
    return actor.id === me.id || (actor.name === me.name && !(isSignedIn(actor) && isSignedIn(me)));
  };
}

export function useMay(ability: Ability): boolean {
  return may(useContext(CallerContext), ability);
}
