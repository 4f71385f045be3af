import { Injectable } from '@nestjs/common';
import { actorOf, type Caller, type PaymentText } from '#contracts';
import { Database, EventStore } from '#eventing';
import { PaymentQueryService } from './payment-query.service.js';
import { readProposalText } from './proposal-texts.js';

/** An agent's reasoning and evidence, which may hold personal data and never leave this service in an event. */
@Injectable()
export class ProposalTextsService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly payments: PaymentQueryService,
  ) {}

  async read(id: string, caller: Caller): Promise<PaymentText> {
    const { row } = await this.payments.require(id, caller);
    const { reasoning, evidence, ap2, salt } = await readProposalText(this.database, id);
    return {
      reasoning: reasoning ?? null,
      evidence: evidence ?? [],
      ap2,
      salt: salt ?? null,
      erased: row.erased,
    };
  }

  /** The salt goes with the text, so the hashes in the ledger no longer say anything about it. */
  async erase(id: string, reason: string | undefined, caller: Caller): Promise<PaymentText> {
    const { row } = await this.payments.require(id, caller);
    if (!row.erased) {
      const data = { paymentId: id, reason, by: actorOf(caller) };
      await this.database.transaction((tx) =>
        this.eventStore.record(tx, [{ type: 'evidence.erased', stream: row.stream, data }]),
      );
    }
    return this.read(id, caller);
  }
}
