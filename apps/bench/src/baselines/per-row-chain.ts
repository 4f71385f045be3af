import { hash } from 'node:crypto';
import pg from 'pg';

/** Appends a second to a bare hash chain, one locked append per transaction. It reads no broker and checks no signature. */
export async function perRowChainRate(
  databaseUrl: string,
  record: string,
  durationMs: number,
): Promise<number> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    await client.query(`
      CREATE TABLE IF NOT EXISTS chain (idx bigint PRIMARY KEY, hash text NOT NULL, record text NOT NULL);
      CREATE TABLE IF NOT EXISTS head AS SELECT 0 AS size, '' AS hash;
    `);
    const startedAt = performance.now();
    let appends = 0;
    for (; performance.now() - startedAt < durationMs; appends++) {
      await client.query('BEGIN');
      const [head] = (await client.query<{ size: number; hash: string }>('SELECT * FROM head FOR UPDATE'))
        .rows;
      const link = hash('sha256', `${head?.hash}${record}`);
      await client.query('INSERT INTO chain (idx, hash, record) VALUES ($1, $2, $3)', [
        head?.size,
        link,
        record,
      ]);
      await client.query('UPDATE head SET size = size + 1, hash = $1', [link]);
      await client.query('COMMIT');
    }
    return (1_000 * appends) / (performance.now() - startedAt);
  } finally {
    await client.end();
  }
}
