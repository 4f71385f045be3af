import { Injectable } from '@nestjs/common';
import { actorOf, type Caller, type PaymentText } from '#contracts';
import { Database, EventStore, type NewEvent } from '#eventing';
import { erasureOf, readDocuments, readPaymentDocuments } from '../documents/document-rows.js';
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
    const { row, decision } = await this.payments.require(id, caller);
    const { documents } = decision.event.data;
    const { reasoning, evidence, ap2, salt } = await readProposalText(this.database, id);
    return {
      reasoning: reasoning ?? null,
      evidence: evidence ?? [],
      documents: documents && (await readPaymentDocuments(this.database, documents, caller)),
      ap2,
      salt: salt ?? null,
      erased: row.erased,
    };
  }

  /** The salt goes with the text, so the hashes in the ledger no longer say anything about it. */
  async erase(id: string, reason: string | undefined, caller: Caller): Promise<PaymentText> {
    const { row } = await this.payments.require(id, caller);
    const why = { reason, by: actorOf(caller) };
    const kept = await readDocuments(this.database, row.documents?.map((each) => each.id) ?? [], 0);
    const events: NewEvent[] = [...kept.keys()].map((documentId) => erasureOf(documentId, why));
    if (!row.erased)
      events.push({ type: 'evidence.erased', stream: row.stream, data: { paymentId: id, ...why } });
    await this.database.transaction((tx) => this.eventStore.record(tx, events));
    return this.read(id, caller);
  }
}
