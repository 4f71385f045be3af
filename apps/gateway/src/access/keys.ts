import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import {
  actorOf,
  type ApiKey,
  type Caller,
  type Fact,
  type NewApiKey,
  type Page,
  type Role,
} from '#contracts';
import { Database, Journal } from '#eventing';
import { Paging, Problem, type PageQuery } from '#service';
import { KeyVerifier } from './key-verifier.js';
import { KeyEntity } from './key.entity.js';
import { hashOfKey, newKey } from './secret.js';

export interface KeyRequest {
  readonly name: string;
  readonly role: Role;
  readonly expiresAt?: string | undefined;
  readonly taskId?: string;
}

@Injectable()
export class Keys {
  constructor(
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly verifier: KeyVerifier,
  ) {}

  async create({ name, role, expiresAt, taskId }: KeyRequest, caller: Caller): Promise<NewApiKey> {
    const key = newKey();
    // The time comes first, so that ids sort by age.
    const keyId = `key-${Date.now().toString(36).padStart(9, '0')}${randomBytes(6).toString('hex')}`;
    const parentKeyId = taskId === undefined ? undefined : caller.id;
    const data = {
      keyId,
      keyHash: hashOfKey(key),
      name,
      role,
      taskId,
      parentKeyId,
      expiresAt,
      by: actorOf(caller),
    };
    return { ...(await this.record(keyId, { type: 'outlay.key.created.v1', data })), key };
  }

  async revoke(keyId: string, caller: Caller): Promise<ApiKey> {
    const key = await this.get(keyId);
    return key.revokedAt
      ? key
      : this.record(keyId, { type: 'outlay.key.revoked.v1', data: { keyId, by: actorOf(caller) } });
  }

  async expire(keyId: string, expiresAt: string, caller: Caller): Promise<ApiKey> {
    const key = await this.get(keyId);
    if (key.expiresAt !== null && Date.parse(key.expiresAt) < Date.parse(expiresAt)) {
      throw Problem.conflict(
        `The key expires at ${key.expiresAt}, and its life cannot be extended. Make a new key.`,
      );
    }
    return this.record(keyId, {
      type: 'outlay.key.expiry-set.v1',
      data: { keyId, expiresAt, by: actorOf(caller) },
    });
  }

  /** Newest first. */
  async list({
    name,
    role,
    ...query
  }: PageQuery & Partial<Pick<KeyRequest, 'name' | 'role'>>): Promise<Page<ApiKey>> {
    const paging = new Paging(query, /^key-\w+$/);
    const keys = await this.database.orm.getRepository(KeyEntity).find({
      where: {
        ...(name && { name }),
        ...(role && { role }),
        ...(paging.after && { id: LessThan(paging.after) }),
      },
      order: { id: 'DESC' },
      take: paging.rowsToRead,
    });
    return paging.page(keys.map(viewOf), ({ id }) => id);
  }

  private async record(keyId: string, fact: Fact): Promise<ApiKey> {
    await this.database.transaction((tx) => this.journal.record(tx, [{ ...fact, stream: `key/${keyId}` }]));
    this.verifier.checkForChangesNow();
    return this.get(keyId);
  }

  private async get(id: string): Promise<ApiKey> {
    const key = await this.database.orm.getRepository(KeyEntity).findOneBy({ id });
    if (!key) throw Problem.notFound('There is no key with this id. GET /v1/keys lists them.');
    return viewOf(key);
  }
}

function viewOf({ id, name, role, taskId, createdAt, expiresAt, revokedAt }: KeyEntity): ApiKey {
  return {
    id,
    name,
    role,
    taskId: taskId ?? undefined,
    createdAt: createdAt.toISOString(),
    expiresAt: expiresAt?.toISOString() ?? null,
    revokedAt: revokedAt?.toISOString() ?? null,
  };
}
