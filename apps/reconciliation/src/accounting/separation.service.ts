import { Inject, Injectable } from '@nestjs/common';
import type { Actor, Caller } from '#contracts';
import { conflictOfDuties, isSamePerson } from '#spending';
import { Problem, SETTINGS } from '#service';
import type { ReconciliationSettings } from '../settings.js';

/** Keeps one person from accounting for a payment alone, where `OUTLAY_SEPARATE_DUTIES` says so. */
@Injectable()
export class SeparationService {
  constructor(@Inject(SETTINGS) private readonly settings: ReconciliationSettings) {}

  /** The setting on either this service or the gateway is enough. */
  needsSecondPerson({ madeKeys }: Caller): boolean {
    return this.settings.separateDuties || madeKeys !== undefined;
  }

  /** What began under the setting takes two people even once it is off. `part` continues "You …". */
  assertSecondPerson(caller: Caller, first: Actor, part: string): void {
    const conflict = isSamePerson(caller, first)
      ? `You ${part}, so someone else must confirm it.`
      : this.needsSecondPerson(caller) && conflictOfDuties(caller, [{ ...first, part }]);
    if (conflict) throw Problem.forbidden(conflict);
  }
}
