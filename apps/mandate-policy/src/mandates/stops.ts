import { Injectable } from '@nestjs/common';
import { actorOf, type Caller } from '#contracts';
import { Database, Journal } from '#eventing';
import { Problem } from '#service';
import { Directory, type Entry } from './directory.js';
import { Standing } from './standing.js';

const CHANGES = {
  revoke: { status: 'revoked', type: 'outlay.mandate.revoked.v1' },
  pause: { status: 'paused', type: 'outlay.mandate.paused.v1' },
  resume: { status: 'active', type: 'outlay.mandate.resumed.v1' },
} as const;

export type StatusChange = keyof typeof CHANGES;

/** Decisions hold the same lock, so once one of these has committed no replica approves against it. */
@Injectable()
export class Stops {
  constructor(
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly directory: Directory,
  ) {}

  async change(id: string, change: StatusChange, reason: string | undefined, caller: Caller): Promise<Entry> {
    const entry = await this.directory.require(id, caller);
    const { status, type } = CHANGES[change];
    await this.database.transaction(async (tx) => {
      await this.journal.lock(tx, [entry.rootId]);
      const standing = await Standing.read(tx, [entry]);
      const current = standing.ownStatus(entry);
      if (current === status) return;
      if (current === 'revoked') throw Problem.conflict('The mandate is revoked, and revoking is final.');
      // Answering 200 would let an admin believe that spending had stopped.
      if (current === 'superseded')
        throw Problem.conflict(
          `The mandate was amended, and ${standing.supersededBy(entry)} took its place. Use that id.`,
        );
      const data = { mandateId: id, rootId: entry.rootId, reason, by: actorOf(caller) };
      await this.journal.record(tx, [{ type, stream: entry.rootId, data }]);
    });
    return entry;
  }
}
