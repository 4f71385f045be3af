import pg from 'pg';
import type { Connections } from './database.js';

export interface PostgresOptions {
  readonly url: string;
  readonly password?: string | undefined;
  readonly poolSize?: number;
  /** PEM. With it, the server's certificate and name are checked. */
  readonly ca?: string | undefined;
}

/** A replica that is paused inside a transaction must not hold its locks for longer than this. */
const IDLE_IN_TRANSACTION_MS = 10_000;

const RESERVED_CONNECTIONS = 3;

const SETTINGS = [
  'jit = off',
  'random_page_cost = 1.1',
  `idle_in_transaction_session_timeout = ${IDLE_IN_TRANSACTION_MS}`,
];

/** A pooler makes up the process id that it gives at login, since it may run each transaction in another session. */
async function ownsSession(client: pg.PoolClient): Promise<boolean> {
  const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
  return rows[0]?.pid === (client as unknown as { processID: number }).processID;
}

export function connectPostgres(options: PostgresOptions, schema: string): Connections {
  const pool = openPool(options, schema);
  const reserved = openPool({ ...options, poolSize: RESERVED_CONNECTIONS }, schema);
  return { ...pool, reserved, end: async () => void (await Promise.all([pool.end(), reserved.end()])) };
}

function openPool({ url, password, poolSize = 10, ca }: PostgresOptions, schema: string): Connections {
  const address = new URL(url);
  if (password) address.password = encodeURIComponent(password);
  // pg lets `sslmode` in the URL replace the whole `ssl` option, which would drop the CA.
  if (ca) address.searchParams.delete('sslmode');
  const pool = new pg.Pool({
    connectionString: address.href,
    ...(ca ? { ssl: { ca, host: address.hostname } } : {}),
    max: poolSize,
    pipeline: true,
    application_name: `outlay ${schema}`,
    connectionTimeoutMillis: 10_000,
    idleTimeoutMillis: 60_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  });
  // A broken connection fails its next query, which is where it is handled. Unheard, the event ends the process.
  pool.on('error', () => undefined);
  pool.on('connect', (client) => client.on('error', () => undefined));
  const settings = (scope: 'SESSION' | 'LOCAL'): string =>
    [`search_path = ${schema}`, ...SETTINGS].map((each) => `SET ${scope} ${each}`).join('; ');
  const localSettings = settings('LOCAL');
  const isPooled = new WeakMap<pg.PoolClient, boolean>();
  return {
    schema,
    embedded: false,
    async connect() {
      const client = await pool.connect();
      if (isPooled.has(client)) return client;
      try {
        const isOwn = await ownsSession(client);
        if (isOwn) await client.query(settings('SESSION'));
        isPooled.set(client, !isOwn);
      } catch (error) {
        client.release(true);
        throw error;
      }
      return client;
    },
    localSettings: (client) => (isPooled.get(client) ? localSettings : undefined),
    end: () => pool.end(),
  };
}
