import { randomBytes } from 'node:crypto';
import pg from 'pg';

export async function queryOnce<Row>(url: string, text: string, parameters?: unknown[]): Promise<Row[]> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  client.on('error', () => undefined);
  await client.connect();
  try {
    return (await client.query(text, parameters)).rows as Row[];
  } finally {
    await client.end();
  }
}

export interface ScratchDatabase {
  /** Also begins the names of roles that belong to it, which are dropped with it. */
  readonly name: string;
  readonly url: string;
  drop(): Promise<void>;
}

export async function createScratchDatabase(
  serverUrl: string,
  template = 'DEFAULT',
): Promise<ScratchDatabase> {
  const name = `outlay_test_${randomBytes(5).toString('hex')}`;
  await queryOnce(serverUrl, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  const url = new URL(serverUrl);
  url.pathname = name;
  return {
    name,
    url: url.href,
    drop: async () => {
      await queryOnce(serverUrl, `DROP DATABASE ${name} WITH (FORCE)`);
      const roles = await queryOnce<{ rolname: string }>(
        serverUrl,
        'SELECT rolname FROM pg_roles WHERE starts_with(rolname, $1)',
        [name],
      );
      if (roles.length > 0)
        await queryOnce(serverUrl, `DROP ROLE ${roles.map(({ rolname }) => rolname).join(', ')}`);
    },
  };
}
