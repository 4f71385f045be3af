import type { Registration, Terms } from '#contracts';
import { canonicalJson } from '#signing';

type Change = Registration['changes'][number];

/** How one document differs from another, field by field. */
export function changedFields(before: object, after: object): Change[] {
  const [old, current] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...old.keys(), ...current.keys()])]
    .map((field): Change => ({ field, from: old.get(field), to: current.get(field) }))
    .filter(({ from = null, to = null }) => canonicalJson(from) !== canonicalJson(to));
}

/** What an amendment changes. Which version it supersedes is no change, nor is the order of the payees. */
export function changesBetween(before: Terms, after: Terms): Change[] {
  const flat = ({ payees, supersedes, ...rest }: Terms): object => ({
    ...rest,
    ...Object.fromEntries(payees.map((payee) => [`payees[${payee.id}]`, payee])),
  });
  return changedFields(flat(before), flat(after));
}
