import { Injectable } from '@nestjs/common';
import { Database, parseMessage, type SignedEvent } from '#eventing';
import { FormatError, type OpenedSegment } from '#ledger-proofs';
import { lockHead } from './head.js';
import { Sequencer } from './sequencer.js';

const BATCH_EVENTS = 1_000;

/** Moves waiting events into the chain. */
@Injectable()
export class Backlog {
  constructor(
    private readonly database: Database,
    private readonly sequencer: Sequencer,
  ) {}

  /** Chains one batch in the order of arrival. When nothing is left, it opens the chain. */
  drain(): Promise<void> {
    return this.database.transaction(async (tx) => {
      const { size, haltedReason } = await lockHead(tx);
      if (haltedReason !== null) return;
      const rows = await tx.query<{ message: string }>(
        `WITH taken AS (DELETE FROM waiting WHERE seq IN (SELECT seq FROM waiting ORDER BY seq LIMIT $1) RETURNING *)
         SELECT message FROM taken ORDER BY seq`,
        [BATCH_EVENTS],
      );
      const isLast = rows.length < BATCH_EVENTS;
      const events = rows.map(({ message }) => parseMessage(message));
      await this.sequencer.appendNew(tx, size, events, { announceOwnKey: isLast });
      if (isLast) await tx.query('UPDATE head SET open_incarnation = incarnation(), restoring = false');
    });
  }

  /** Puts lost records back where the anchor has them, as far as their events have come. Says whether any had. */
  restore({ start, leaves }: OpenedSegment): Promise<boolean> {
    return this.database.transaction(async (tx) => {
      const { size } = await lockHead(tx);
      if (size < start) return false;
      const wanted = leaves.slice(size - start, size - start + BATCH_EVENTS);
      const rows = await tx.query<{ id: string; message: string }>(
        'SELECT event_id::text AS id, message FROM waiting WHERE event_id = ANY($1::uuid[])',
        [wanted.map(({ id }) => id)],
      );
      const arrived = new Map(rows.map(({ id, message }) => [id, message]));
      const events: SignedEvent[] = [];
      for (const { id, message = arrived.get(id) } of wanted) {
        if (message === undefined) break;
        events.push(parseMessage(message));
      }
      const hashes = await this.sequencer.append(tx, size, events);
      const wrong = hashes.findIndex((hash, offset) => hash !== wanted[offset]?.hash);
      if (wrong >= 0) throw new FormatError(`has another record ${size + wrong} than the ledger can make`);
      await tx.query('DELETE FROM waiting WHERE event_id = ANY($1::uuid[])', [
        events.map(({ event }) => event.id),
      ]);
      return events.length > 0;
    });
  }
}
