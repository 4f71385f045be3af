import { Inject, Injectable } from '@nestjs/common';
import type { Actor, Caller } from '#contracts';
import { readEvents, type Sql } from '#eventing';
import { conflictOfDuties, type Party } from '#spending';
import { SETTINGS } from '#service';
import { payeeStream } from '../directory/payee-state.js';
import type { PolicySettings } from '../settings.js';
import type { OpenHold } from './open-hold.js';

/** Keeps those who set a payment up from approving it, where `OUTLAY_SEPARATE_DUTIES` says so. */
@Injectable()
export class SeparationService {
  constructor(@Inject(SETTINGS) private readonly settings: PolicySettings) {}

  /** The setting on either this service or the gateway is enough to refuse. */
  private appliesTo({ madeKeys }: Caller): boolean {
    return this.settings.separateDuties || madeKeys !== undefined;
  }

  conflictWith(caller: Caller, parties: readonly Party[]): string | undefined {
    return this.appliesTo(caller) ? conflictOfDuties(caller, parties) : undefined;
  }

  /** Every version's issuer counts, and everyone who asked for the payee's account: a trivial change must not clear them. */
  async conflictOver(
    sql: Sql,
    caller: Caller,
    { held, row, instruction }: OpenHold,
  ): Promise<string | undefined> {
    if (!this.appliesTo(caller)) return undefined;
    const issuers = await sql.query<{ actor: Actor }>(
      'SELECT DISTINCT registered_by AS actor FROM mandates WHERE root_id = $1 AND task IS NULL',
      [row.stream],
    );
    const approvals = await readEvents(sql, [payeeStream(instruction.payeeId)], 'payee.approved');
    const askers = approvals
      .filter(({ data }) => data.account === instruction.account)
      .map(({ data }) => data.askedBy);
    return conflictOfDuties(caller, [
      { id: held.data.keyId, name: held.data.agent, part: 'proposed this payment' },
      ...issuers.map(({ actor }) => ({ ...actor, part: 'issued its mandate' })),
      ...askers.map((actor) => ({ ...actor, part: 'asked for its payee' })),
    ]);
  }
}
