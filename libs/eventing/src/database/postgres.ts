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

export function connectPostgres(
  { url, password, poolSize = 10, ca }: PostgresOptions,
  schema: string,
): Connections {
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
    options: `-c search_path=${schema} -c jit=off -c random_page_cost=1.1 -c idle_in_transaction_session_timeout=${IDLE_IN_TRANSACTION_MS}`,
  });
  // A broken connection fails its next query, which is where it is handled. Unheard, the event ends the process.
  pool.on('error', () => undefined);
  pool.on('connect', (client) => client.on('error', () => undefined));
  return { schema, embedded: false, connect: () => pool.connect(), end: () => pool.end() };
}
