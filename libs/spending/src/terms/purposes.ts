import { quoted, when, type RuleCheck } from '../context.js';
import type { Narrowable, Term } from './term.js';
import { listOf, subsetErrors } from './values.js';

function allowList(
  list: 'audiences' | 'intents',
  field: 'audience' | 'intent',
  label: string,
): Term<string[]> & Narrowable {
  const isListed: RuleCheck = ({ terms }, { [field]: value }) =>
    when(
      value === undefined || !terms[list].includes(value),
      'not_listed',
      () => `The mandate does not list the ${field} ${quoted(value)}. Pay only for the ${list} it lists.`,
    );
  return {
    judge: { [field]: isListed },
    narrow: (parent, task) => subsetErrors(list, task[list], parent[list]),
    words: [label, (terms) => listOf(terms[list]) ?? 'None'],
  };
}

export const audiences = allowList('audiences', 'audience', 'Audiences');
export const intents = allowList('intents', 'intent', 'Intents');
