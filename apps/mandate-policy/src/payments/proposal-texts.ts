import { Injectable } from '@nestjs/common';
import { actorOf, type Caller, type PaymentText, type Proposal } from '#contracts';
import { columnsOf, Database, Journal, type Sql } from '#eventing';
import { PaymentReader } from './payment-reader.js';

export interface StoredText {
  readonly paymentId: string;
  readonly salt: string;
  /** JSON, on one line. */
  readonly content: string;
}

export async function storeProposalTexts(sql: Sql, texts: readonly StoredText[]): Promise<void> {
  if (texts.length === 0) return;
  await sql.query(
    `INSERT INTO proposal_texts SELECT * FROM unnest($1::text[], $2::text[], string_to_array($3, E'\\n'))`,
    [
      ...columnsOf(
        texts,
        ({ paymentId }) => paymentId,
        ({ salt }) => salt,
      ),
      texts.map(({ content }) => content).join('\n'),
    ],
  );
}

/** An agent's reasoning and evidence, which may hold personal data and never leave this service in an event. */
@Injectable()
export class ProposalTexts {
  constructor(
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly payments: PaymentReader,
  ) {}

  async read(id: string, caller: Caller): Promise<PaymentText> {
    const { row } = await this.payments.require(id, caller);
    const [text] = await this.database.query<StoredText>(
      'SELECT salt, content FROM proposal_texts WHERE payment_id = $1',
      [id],
    );
    const { reasoning, evidence } = JSON.parse(text?.content ?? '{}') as Partial<Proposal>;
    return {
      reasoning: reasoning ?? null,
      evidence: evidence ?? [],
      salt: text?.salt ?? null,
      erased: row.erased,
    };
  }

  /** The salt goes with the text, so the hashes in the ledger no longer say anything about it. */
  async erase(id: string, reason: string | undefined, caller: Caller): Promise<PaymentText> {
    const { row } = await this.payments.require(id, caller);
    if (!row.erased) {
      const data = { paymentId: id, reason, by: actorOf(caller) };
      await this.database.transaction((tx) =>
        this.journal.record(tx, [{ type: 'outlay.evidence.erased.v1', stream: row.stream, data }]),
      );
    }
    return this.read(id, caller);
  }
}
