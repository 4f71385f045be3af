import { when } from '../context.js';
import type { Term } from './term.js';
import { errorIf } from './values.js';

/** A memo reaches the payee in the company's name, so an agent that was misled could send a lure with it. */
export const allowMemos = {
  judge: {
    payee: ({ terms }, { memo }) =>
      when(
        memo !== undefined && !terms.allowMemos,
        'memo_not_allowed',
        () => 'The mandate does not allow a memo to the payee. Leave out memo.',
      ),
  },
  narrow: (parent, task) =>
    errorIf(task.allowMemos === true && !parent.allowMemos, 'allowMemos', 'cannot be turned on by a task'),
  words: ['Memos', (terms) => (terms.allowMemos ? 'May reach the payee' : 'Not allowed')],
} satisfies Term;
