import { Inject, Injectable } from '@nestjs/common';
import type { Actor, Caller } from '#contracts';
import { readEvents, type Sql } from '#eventing';
import { conflictOfDuties, recipientOfAccount, type Party, type PaymentRow } from '#spending';
import { SETTINGS } from '#service';
import { payeeStream } from '../directory/payee-state.js';
import type { PolicySettings } from '../settings.js';

const PAYEES_AT_ONCE = 200;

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

  conflictOver(sql: Sql, caller: Caller, row: PaymentRow): Promise<string | undefined> {
    const proposer = { id: row.key_id, name: row.agent, part: 'proposed this payment' };
    return this.conflictOverAll(sql, caller, row.stream, proposer, () => Promise.resolve([row]));
  }

  /** Every version's issuer counts, and everyone who asked for the payee's account: a trivial change must not clear them. */
  async conflictOverAll(
    sql: Sql,
    caller: Caller,
    rootId: string,
    proposer: Party,
    /** Read only where duties are separated. */
    paid: () => Promise<Pick<PaymentRow, 'payee' | 'recipient'>[]>,
  ): Promise<string | undefined> {
    if (!this.appliesTo(caller)) return undefined;
    const issuers = await sql.query<{ actor: Actor }>(
      'SELECT DISTINCT registered_by AS actor FROM mandates WHERE root_id = $1 AND task IS NULL',
      [rootId],
    );
    const askers = new Map<string, Actor>();
    for (const rest = await paid(); rest.length > 0;) {
      const some = rest.splice(-PAYEES_AT_ONCE);
      const accounts = new Set(some.map(({ payee, recipient }) => `${payee}\n${recipient}`));
      const streams = [...new Set(some.map(({ payee }) => payeeStream(payee ?? '')))];
      for (const { data } of await readEvents(sql, streams, 'payee.approved'))
        if (accounts.has(`${data.payeeId}\n${recipientOfAccount(data.account)}`))
          askers.set(data.askedBy.id, data.askedBy);
    }
    return conflictOfDuties(caller, [
      proposer,
      ...issuers.map(({ actor }) => ({ ...actor, part: 'issued its mandate' })),
      ...[...askers.values()].map((actor) => ({ ...actor, part: 'asked for its payee' })),
    ]);
  }
}
