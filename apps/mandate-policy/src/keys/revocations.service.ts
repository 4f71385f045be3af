import { Injectable } from '@nestjs/common';
import type { RevocationNotice } from '#contracts';
import { Database, EventStore } from '#eventing';
import { endHolds } from '../holds/ending.js';
import { excludeKeys, KEY_REVOKED, revocationStream } from '../revoked-keys/revoked-keys.js';
import { stopPayments } from '../stops/stopping.js';
import { POLICY_ACTOR } from '../streams.js';
import { UNRELEASED_STATUSES } from '../state/payment-rows.js';

const HOLDS_AT_ONCE = 200;

/** What follows here from the gateway's revocation of a key. */
@Injectable()
export class RevocationsService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
  ) {}

  /** The gateway may say the same twice. */
  note({ revokedKeyId, revokedAt, keyIds, by = POLICY_ACTOR }: RevocationNotice): Promise<void> {
    const stream = revocationStream(revokedKeyId);
    return this.database.transaction(async (tx) => {
      await excludeKeys(tx, keyIds);
      await this.eventStore.lock(tx, [stream]);
      const rows = await tx.query<{ key_id: string }>(
        'SELECT key_id FROM revoked_keys WHERE key_id = ANY($1) AND revoked_key_id = $2',
        [keyIds, revokedKeyId],
      );
      const known = new Set(rows.map((row) => row.key_id));
      const data = { revokedKeyId, revokedAt, keyIds: keyIds.filter((id) => !known.has(id)) };
      if (data.keyIds.length === 0) return;
      await this.eventStore.record(tx, [{ type: 'key.revocation-noted', stream, data }]);
      await stopPayments(tx, this.eventStore, 'key_revocation', revokedKeyId, by);
    });
  }

  /** Ends a batch of the holds of one revocation, or of all. Says whether there were any. */
  async endSomeHolds(revokedKeyId?: string): Promise<boolean> {
    const found = await this.database.query<{ id: string; stream: string }>(
      `SELECT id, stream FROM payments WHERE status IN ${UNRELEASED_STATUSES} AND run_id IS NULL AND EXISTS (
         SELECT FROM revoked_keys
         WHERE revoked_keys.key_id = payments.key_id AND ($1::text IS NULL OR revoked_key_id = $1)
       ) LIMIT ${HOLDS_AT_ONCE}`,
      [revokedKeyId],
    );
    if (found.length === 0) return false;
    await this.database.transaction((tx) => endHolds(tx, this.eventStore, found, KEY_REVOKED));
    return true;
  }
}
