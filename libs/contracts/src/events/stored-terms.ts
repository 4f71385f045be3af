import { TaskTerms, Terms } from './v2/terms.js';

/** Whether this release knows every stored term. It applies none of the API's limits, which may have tightened since. */
export function understandsTerms(terms: unknown, kind: 'mandate' | 'task'): boolean {
  return (kind === 'task' ? TaskTerms : Terms).safeParse(terms).success;
}
