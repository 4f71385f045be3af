import { randomBytes } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { ArrayContains, In, LessThan } from 'typeorm';
import {
  ACTIVITY_LISTED,
  actorOf,
  type ApiKey,
  type Caller,
  type DomainEvent,
  type NewApiKey,
  type Page,
  type RevokedKey,
} from '#contracts';
import { Database, EventStore, readClockMs, readValues, type Sql } from '#eventing';
import { Paging, Problem, SETTINGS, type PageQuery } from '#service';
import type { GatewaySettings } from '../settings.js';
import { ConfirmationService } from '../stops/confirmation.service.js';
import { RevocationsService } from '../stops/revocations.service.js';
import type { KeyRequest } from './key-request.js';
import { KeyVerifier } from './key-verifier.js';
import { KeyEntity } from './key.entity.js';
import { OidcVerifier } from './oidc-verifier.js';
import { FIRST_ADMIN_ID, idOfFirstAdminKey } from './openers.js';
import { hashOfKey, newKey } from './secret.js';

const DAY_MS = 86_400_000;

@Injectable()
export class KeysService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly verifier: KeyVerifier,
    private readonly oidc: OidcVerifier,
    private readonly revocations: RevocationsService,
    private readonly confirmations: ConfirmationService,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  async create(
    { name, role, roles, groups, expiresAt, taskId }: KeyRequest,
    caller: Caller,
  ): Promise<NewApiKey> {
    const key = newKey();
    const nowMs = await readClockMs(this.database);
    // The time comes first, so that ids sort by age.
    const keyId = `key-${nowMs.toString(36).padStart(9, '0')}${randomBytes(6).toString('hex')}`;
    const data = {
      keyId,
      keyHash: hashOfKey(key),
      name,
      role,
      roles,
      groups,
      taskId,
      expiresAt,
      ...(taskId !== undefined && this.descentFrom(caller, nowMs)),
      by: actorOf(caller),
    };
    return { ...(await this.record(keyId, { type: 'key.created', data })), key };
  }

  /** A token may last seconds and a task hours, so the key gets a lifetime of its own. */
  private descentFrom(opener: Caller, nowMs: number): { parentKeyId: string; expiresAt?: string } {
    if (opener.id === FIRST_ADMIN_ID) return { parentKeyId: idOfFirstAdminKey(this.settings) };
    const ruleId = this.oidc.ruleIdOf(opener);
    if (ruleId === undefined) return { parentKeyId: opener.id };
    return {
      parentKeyId: ruleId,
      expiresAt: new Date(nowMs + this.settings.oidcTaskKeySeconds * 1_000).toISOString(),
    };
  }

  /** The key has stopped working before `mandate-policy` is asked anything. */
  async revoke(keyId: string, caller: Caller): Promise<RevokedKey> {
    const before = await this.get(keyId);
    const key = before.revokedAt
      ? before
      : await this.record(keyId, { type: 'key.revoked', data: { keyId, by: actorOf(caller) } });
    const since = new Date(Date.parse(key.revokedAt ?? '') - DAY_MS).toISOString();
    const [effects, keysMade, report] = await Promise.all([
      this.revocations.effectsOf(keyId, since),
      this.madeBy(keyId, since),
      this.confirmations.confirm(
        { cause: 'key_revocation', id: keyId },
        { precondition: () => this.revocations.doubtAbout(keyId) },
      ),
    ]);
    return {
      ...key,
      holdsEnded: effects !== undefined,
      stopped: null,
      activity: null,
      ...effects,
      keysMade,
      ...report,
    };
  }

  /** With the keys that its tasks' keys made. Those that outlive it come first, so that tasks cannot crowd them out. */
  private async madeBy(keyId: string, since: string): Promise<RevokedKey['keysMade']> {
    const rows = await this.database.query<{ id: string; total: number }>(
      `WITH RECURSIVE tasks AS (
         SELECT id FROM keys WHERE parent_id = $1 UNION ALL SELECT keys.id FROM keys JOIN tasks ON parent_id = tasks.id
       ), made AS (
         SELECT id FROM tasks UNION SELECT id FROM keys WHERE maker_id = $1
       )
       SELECT id, count(*) OVER ()::int AS total FROM made JOIN keys USING (id) WHERE created_at >= $2
       ORDER BY task_id IS NOT NULL, id DESC LIMIT ${ACTIVITY_LISTED}`,
      [keyId, since],
    );
    const keys = await this.database.orm
      .getRepository(KeyEntity)
      .find({ where: { id: In(rows.map(({ id }) => id)) }, order: { id: 'DESC' } });
    return { items: keys.map(viewOf), count: rows[0]?.total ?? 0 };
  }

  async expire(keyId: string, expiresAt: string, caller: Caller): Promise<ApiKey> {
    await this.get(keyId);
    return this.record(
      keyId,
      { type: 'key.expiry-set', data: { keyId, expiresAt, by: actorOf(caller) } },
      async (tx) => {
        const [end] = await readValues<Date | null>(tx, 'SELECT expires_at FROM keys WHERE id = $1', [keyId]);
        if (end && end.getTime() < Date.parse(expiresAt))
          throw Problem.conflict(
            `The key expires at ${end.toISOString()}, and its life cannot be extended. Make a new key.`,
          );
      },
    );
  }

  /** Newest first. */
  async list({
    name,
    role,
    ...query
  }: PageQuery & Partial<Pick<KeyRequest, 'name' | 'role'>>): Promise<Page<ApiKey>> {
    const paging = new Paging(query, /^key-\w+$/);
    const where = { ...(name && { name }), ...(paging.after && { id: LessThan(paging.after) }) };
    const keys = await this.database.orm.getRepository(KeyEntity).find({
      where: role
        ? [
            { ...where, role },
            { ...where, roles: ArrayContains([role]) },
          ]
        : where,
      order: { id: 'DESC' },
      take: paging.rowsToRead,
    });
    const ended = await this.parentRevocations(keys);
    return paging.page(
      keys.map((key) => ({ ...viewOf(key), parentRevokedAt: ended.get(key.id) })),
      ({ id }) => id,
    );
  }

  /** For tasks' keys: when a key that they descend from was first revoked. */
  private async parentRevocations(keys: readonly KeyEntity[]): Promise<Map<string, string>> {
    const rows = await this.database.query<{ id: string; at: Date }>(
      `WITH RECURSIVE line AS (
         SELECT id, parent_id, NULL::timestamptz AS revoked_at FROM keys WHERE id = ANY($1)
         UNION ALL SELECT line.id, keys.parent_id, keys.revoked_at FROM line JOIN keys ON keys.id = line.parent_id
       ) SELECT id, min(revoked_at) AS at FROM line WHERE revoked_at IS NOT NULL GROUP BY id`,
      [keys.filter(({ taskId }) => taskId !== null).map(({ id }) => id)],
    );
    return new Map(rows.map(({ id, at }) => [id, at.toISOString()]));
  }

  /** `check` runs under the key's lock, so that of two changes the later sees the earlier. */
  private async record(
    keyId: string,
    event: DomainEvent,
    check?: (tx: Sql) => Promise<void>,
  ): Promise<ApiKey> {
    const stream = `key/${keyId}`;
    await this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [stream]);
      await check?.(tx);
      await this.eventStore.record(tx, [{ ...event, stream }]);
    });
    this.verifier.checkForChangesNow();
    return this.get(keyId);
  }

  private async get(id: string): Promise<ApiKey> {
    const key = await this.database.orm.getRepository(KeyEntity).findOneBy({ id });
    if (!key) throw Problem.notFound('There is no key with this id. GET /v1/keys lists them.');
    return viewOf(key);
  }
}

const viewOf = (key: KeyEntity): ApiKey => ({
  id: key.id,
  name: key.name,
  role: key.role,
  roles: key.roles ?? undefined,
  groups: key.groups ?? undefined,
  taskId: key.taskId ?? undefined,
  createdAt: key.createdAt.toISOString(),
  expiresAt: key.expiresAt?.toISOString() ?? null,
  revokedAt: key.revokedAt?.toISOString() ?? null,
});
