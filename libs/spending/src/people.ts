import { OIDC_PREFIX, type Actor, type Caller } from '#contracts';

type Person = Pick<Actor, 'id' | 'name'>;

export const isSignedIn = ({ id }: Person): boolean => id.startsWith(OIDC_PREFIX);

const folded = (name: string): string =>
  name
    .normalize('NFKC')
    .replace(/[\s\p{Cf}]/gu, '')
    .toLowerCase();

/** Keys of one name are one person. Only the identity provider can tell two people of one name apart. */
export function isSamePerson(a: Person, b: Person): boolean {
  if (isSignedIn(a) && isSignedIn(b)) return a.id === b.id;
  return a.id === b.id || folded(a.name) === folded(b.name);
}

/** Someone who had a hand in what is to be approved. */
export interface Party extends Person {
  /** Continues "You …". */
  readonly part: string;
}

/** Why this caller may not approve while duties are separated, if there is a reason. */
export function conflictOfDuties(caller: Caller, parties: readonly Party[]): string | undefined {
  if (!isSignedIn(caller))
    return 'Duties are separated, so only people who signed in through the identity provider approve. A key cannot.';
  const { madeKeys } = caller;
  if (madeKeys === undefined)
    return 'OUTLAY_SEPARATE_DUTIES is not set on the gateway. An admin must set it there too.';
  for (const party of parties) {
    if (isSamePerson(caller, party)) return `You ${party.part}, so someone else must approve.`;
    if (!isSignedIn(party) && (madeKeys === 'many' || madeKeys.includes(party.name)))
      return `You made the key that ${party.part}, so someone else must approve.`;
  }
  return undefined;
}
