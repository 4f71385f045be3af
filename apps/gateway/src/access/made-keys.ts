import { Inject, Injectable } from '@nestjs/common';
import { OIDC_PREFIX, type Caller } from '#contracts';
import { Database, readValues } from '#eventing';
import { SETTINGS } from '#service';
import type { GatewaySettings } from '../settings.js';

/** Node takes 16 KB of headers, and the caller goes in one as base64. */
const NAMES_BYTES = 6_000;
const CALLER_BYTES = 10_000;

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Tells `mandate-policy` which keys a person is behind, while duties are separated. */
@Injectable()
export class MadeKeys {
  constructor(
    private readonly database: Database,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  /** Never cached: a key made a moment ago, on any replica, counts. Keys and agents cannot approve, so they cost no query. */
  async of(caller: Caller): Promise<Caller['madeKeys']> {
    if (!this.settings.separateDuties) return undefined;
    if (caller.role === 'agent' || !caller.id.startsWith(OIDC_PREFIX)) return [];
    // An agent's key makes only keys for tasks, under its own name, so the search ends there.
    const names = await readValues(
      this.database,
      `WITH RECURSIVE made (id, name, role) AS (
         SELECT $1::text COLLATE "default", NULL::text, 'person'::text
         UNION
         SELECT keys.id COLLATE "default", keys.name, keys.role FROM made JOIN keys ON maker_id = made.id
         WHERE made.role <> 'agent'
       )
       SELECT DISTINCT name FROM made WHERE name IS NOT NULL LIMIT ${NAMES_BYTES}`,
      [caller.id],
    );
    const room = Math.min(NAMES_BYTES, CALLER_BYTES - bytesOf(caller));
    return names.length > 0 && bytesOf(names) > room ? 'many' : names;
  }
}
