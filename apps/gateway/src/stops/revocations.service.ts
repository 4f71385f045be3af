import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import {
  INTERNAL_ROUTES,
  LIMITS,
  PERMIT_MS,
  type RevocationEffects,
  type RevocationNotice,
} from '#contracts';
import { awaitDurability, Database, hasRows, readEvents, readValues, type ServiceStore } from '#eventing';
import { onProblem, SERVICE_STORE } from '#service';
import { UpstreamsService, type Call } from '../upstreams/upstreams.service.js';

/** An admin who revokes a key waits no longer than this for `mandate-policy`. */
const WAIT_MS = 3_000;
const CALL = { repeatable: true, timeoutMs: 10_000 } as const;
const { noteRevocation, endHoldsOfKey } = INTERNAL_ROUTES;

/** Tells `mandate-policy` of revoked keys, at least once each. */
@Injectable()
export class RevocationsService {
  constructor(
    private readonly database: Database,
    private readonly upstreams: UpstreamsService,
    @Inject(SERVICE_STORE) private readonly store: ServiceStore,
  ) {}

  /** Passes the revocation on, and says why the gateway's own record of it may not survive a failover. */
  async doubtAbout(keyId: string): Promise<string | undefined> {
    await this.tellAll({ isPoll: true });
    const isThere = (): Promise<boolean> =>
      hasRows(this.database, 'SELECT FROM keys WHERE id = $1 AND revoked_at IS NOT NULL', [keyId]);
    return awaitDurability(this.store, isThere, PERMIT_MS / 5);
  }

  /** Undefined if there is no answer in time. The work then goes on, or is left to the worker. */
  async effectsOf(keyId: string, since: string): Promise<RevocationEffects | undefined> {
    const call = { ...CALL, parameters: { id: keyId }, body: { since } };
    const effects = this.tell(keyId)
      .then(() => this.upstreams.ask<RevocationEffects>('mandate-policy', endHoldsOfKey, call))
      .catch(onProblem(undefined));
    return Promise.race([effects, sleep(WAIT_MS, undefined, { ref: false })]);
  }

  /** Once this has returned, `mandate-policy` knows of every revocation that had been answered when it was called. */
  async tellAll(extras: Pick<Call, 'isPoll'> = {}): Promise<void> {
    const untold = await readValues(this.database, 'SELECT key_id FROM untold_revocations ORDER BY 1');
    for (const keyId of untold) await this.tell(keyId, extras);
  }

  /** A task's key that is made after the revocation never works, so it need not be among these. */
  private async tell(revokedKeyId: string, extras: Pick<Call, 'isPoll'> = {}): Promise<void> {
    const line = await this.database.query<{ id: string; revoked_at: Date }>(
      `WITH RECURSIVE line AS (
         SELECT id, revoked_at FROM keys WHERE id = $1 AND revoked_at IS NOT NULL
         UNION ALL SELECT keys.id, line.revoked_at FROM keys JOIN line ON keys.parent_id = line.id
       ) SELECT id, revoked_at FROM line`,
      [revokedKeyId],
    );
    const [revoked] = await readEvents(this.database, [`key/${revokedKeyId}`], 'key.revoked');
    for (let first = line[0]; first; first = line[0]) {
      const keyIds = line.splice(0, LIMITS.listItems).map(({ id }) => id);
      const body: RevocationNotice = {
        revokedKeyId,
        revokedAt: first.revoked_at.toISOString(),
        by: revoked?.data.by,
        keyIds,
      };
      await this.upstreams.ask('mandate-policy', noteRevocation, { ...CALL, ...extras, body });
    }
    await this.database.query('DELETE FROM untold_revocations WHERE key_id = $1', [revokedKeyId]);
  }
}
