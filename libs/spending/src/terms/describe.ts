// `#spending/terms`. The console loads it, so nothing that it imports may need Node or zod.
import type { Terms, TermsInForce } from '#contracts';
import { RAIL_NAMES } from '#words';
import { TERMS } from './all.js';
import { destinationOf } from './payees.js';
import type { SpellInstant } from './term.js';

export { describeAp2Term } from './require-ap2.js';
export { describeEvidence } from './require-evidence.js';
export { destinationOf };

type Described = Record<string, string | undefined>;

/** Every term but the listed payees, by its label. Lines are separate entries. */
export function describeTerms(terms: TermsInForce, spell: SpellInstant = String): Described {
  const described: Described = {};
  for (const { words } of Object.values(TERMS)) if (words) described[words[0]] = words[1](terms, spell);
  return described;
}

export interface Difference {
  readonly term: string;
  readonly before?: string;
  readonly after?: string;
}

export function differencesBetween(before: Terms, after: Terms, spell?: SpellInstant): Difference[] {
  const flat = (terms: Terms): Described => ({
    ...describeTerms(terms, spell),
    ...Object.fromEntries(
      terms.payees.map((payee) => [
        `The payee ${payee.id}`,
        `${payee.name}\n${RAIL_NAMES[payee.rail]}: ${destinationOf(payee)}`,
      ]),
    ),
  });
  const [old, current] = [flat(before), flat(after)];
  return Object.keys({ ...old, ...current })
    .map((term) => ({ term, before: old[term] || undefined, after: current[term] || undefined }))
    .filter((each) => each.before !== each.after);
}
