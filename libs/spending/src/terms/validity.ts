import { when } from '../context.js';
import type { Term } from './term.js';
import { errorIf } from './values.js';

const isBefore = (instant = '', other = ''): boolean => Date.parse(instant) < Date.parse(other);

export const validFrom = {
  judge: {
    window: ({ terms }, _proposal, { nowMs, payAtMs }) =>
      when(
        (payAtMs ?? nowMs) < Date.parse(terms.validFrom),
        'not_started',
        () => `The mandate is not valid before ${terms.validFrom}. Wait until then.`,
      ),
  },
  narrow: ({ validFrom }, task) =>
    errorIf(isBefore(task.validFrom, validFrom), 'validFrom', `must not be before the parent's ${validFrom}`),
  words: ['Valid from', (terms, spell) => spell(terms.validFrom)],
} satisfies Term;

export const validUntil = {
  check: (terms) =>
    errorIf(isBefore(terms.validUntil, terms.validFrom), 'validUntil', 'must not be before validFrom'),
  judge: {
    window: ({ terms }, _proposal, { nowMs, payAtMs }) =>
      when(
        (payAtMs ?? nowMs) > Date.parse(terms.validUntil),
        'expired',
        () =>
          `The mandate ${nowMs > Date.parse(terms.validUntil) ? 'ended' : 'ends before that date,'} at ${terms.validUntil}. Ask its owner for a new one.`,
      ),
  },
  narrow: ({ validUntil }, task) =>
    errorIf(
      isBefore(validUntil, task.validUntil),
      'validUntil',
      `must not be after the parent's ${validUntil}`,
    ),
  words: ['Valid until', (terms, spell) => spell(terms.validUntil)],
} satisfies Term;
