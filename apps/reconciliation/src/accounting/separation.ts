import type { Actor, Caller } from '#contracts';
import { conflictOfDuties, isSamePerson } from '#spending';
import { Problem } from '#service';
import type { ReconciliationSettings } from '../settings.js';

/** Whether `OUTLAY_SEPARATE_DUTIES` keeps one person from accounting for a payment alone. On the gateway is enough. */
export const needsSecondPerson = (
  { madeKeys }: Caller,
  { separateDuties }: ReconciliationSettings,
): boolean => separateDuties || madeKeys !== undefined;

/** What began under the setting takes two people even once it is off. `part` continues "You …". */
export function assertSecondPerson(
  caller: Caller,
  first: Actor,
  part: string,
  settings: ReconciliationSettings,
): void {
  const conflict = isSamePerson(caller, first)
    ? `You ${part}, so someone else must confirm it.`
    : needsSecondPerson(caller, settings) && conflictOfDuties(caller, [{ ...first, part }]);
  if (conflict) throw Problem.forbidden(conflict);
}
