import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Caller } from '#contracts';
import { ASSERT_FIT, Database } from '#eventing';
import { Problem, SETTINGS } from '#service';
import type { GatewaySettings } from '../settings.js';
import { FIRST_ADMIN_ID, isStillAdmitted, isTokenOpener } from './openers.js';
import { hashOfKey } from './secret.js';

interface KnownKey {
  readonly caller: Caller;
  /** Of the key or of any that it descends from. */
  readonly revoked: boolean;
  readonly expires_at: Date | null;
  /** What opened the first task of its line, where that is not a key in the table. */
  readonly opener: string | null;
  readonly opened_at: Date | null;
}

/** No request is served from a view of the keys older than this, which bounds how long a revocation takes. */
const FRESH_FOR_MS = 500;
const FIRST_ADMIN: Caller = { id: FIRST_ADMIN_ID, name: 'admin', role: 'admin' };

export const unauthenticated = (detail: string): Problem => new Problem(401, 'unauthenticated', detail);

@Injectable()
export class KeyVerifier {
  private readonly known = new LRUCache<string, Promise<KnownKey | undefined>>({ max: 50_000 });
  /** How far this replica's clock was behind the database's at the last check. Keys expire by the database's. */
  private clockBehindMs = 0;
  private changes: string | undefined;
  private check = { startedAt: -Infinity, done: Promise.resolve() };

  constructor(
    private readonly database: Database,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  async callerFor(key: string): Promise<Caller> {
    const hash = hashOfKey(key);
    if (hash === this.settings.adminKeyHash) return { ...FIRST_ADMIN };
    if (performance.now() - this.check.startedAt > FRESH_FOR_MS)
      this.check = { startedAt: performance.now(), done: this.dropStaleKeys() };
    await this.check.done;
    const found = await (this.known.get(hash) ?? this.lookUp(hash));
    if (!found) throw unauthenticated('This key is not known. Check that it was copied whole.');
    if (found.revoked) throw unauthenticated('This key has been revoked. Ask an admin for a new one.');
    if (found.opener !== null && !isStillAdmitted(found.opener, found.caller.name, this.settings))
      throw unauthenticated('Whoever opened this task no longer has access, so its key has ended.');
    if (this.expiryOf(found) <= Date.now() + this.clockBehindMs)
      throw unauthenticated('This key has expired. Ask an admin for a new one.');
    return { ...found.caller };
  }

  /** Release 1 gave no expiry to the key of a task that a token opened. */
  private expiryOf({ expires_at, opener, opened_at }: KnownKey): number {
    const openedAtMs = opened_at && isTokenOpener(opener ?? '') ? opened_at.getTime() : Infinity;
    return Math.min(expires_at?.getTime() ?? Infinity, openedAtMs + this.settings.oidcTaskKeySeconds * 1_000);
  }

  checkForChangesNow(): void {
    this.check.startedAt = -Infinity;
  }

  /** A database that has gone back in time may reach the same count with other changes. */
  private async dropStaleKeys(): Promise<void> {
    const askedAtMs = Date.now();
    // Every request waits for this, a freeze too, and only one runs at a time.
    const [row] = await this.database.reserved.query<{ count: string | null; now: Date }>(
      `SELECT concat(incarnation(), ' ', (SELECT count FROM key_changes)) AS count, clock_timestamp() AS now WHERE ${ASSERT_FIT}`,
    );
    // A slow answer makes a key expire early, and never late.
    if (row) this.clockBehindMs = row.now.getTime() - askedAtMs;
    const changes = row?.count ?? '0';
    if (changes !== this.changes) this.known.clear();
    this.changes = changes;
  }

  /** The promise is cached, so a lookup that a revocation overtakes is dropped along with the rest. */
  private lookUp(hash: string): Promise<KnownKey | undefined> {
    const lookup = this.database
      .query<KnownKey>(
        `WITH RECURSIVE line AS (
           SELECT * FROM keys WHERE hash = $1 UNION ALL SELECT keys.* FROM keys JOIN line ON keys.id = line.parent_id
         )
         SELECT json_strip_nulls(json_build_object('id', id, 'name', name, 'role', role, 'roles', roles, 'taskId', task_id, 'groups', groups)) AS caller,
           (SELECT min(expires_at) FROM line) AS expires_at,
           EXISTS (SELECT FROM line WHERE revoked_at IS NOT NULL) AS revoked, opener, opened_at
         FROM keys LEFT JOIN (
           SELECT parent_id AS opener, created_at AS opened_at FROM line WHERE parent_id NOT IN (SELECT id FROM line)
         ) AS first ON true
         WHERE hash = $1`,
        [hash],
      )
      .then(([found]) => found);
    this.known.set(hash, lookup);
    const forget = (): boolean => this.known.delete(hash);
    lookup.then((found) => found ?? forget(), forget);
    return lookup;
  }
}
