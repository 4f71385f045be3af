import { builtRelease, type Release } from '#testing';
import { showResult } from '../figures.js';
import { agentTarget } from '../load.js';
import { deploy, type Measure } from '../rig.js';
import { Payer } from './whole-system.js';

const PAYMENTS = 4_000;
const LISTED_BYTES = 200;

/** What a paid payment adds to Postgres, indexes included, once dead rows are gone. */
export const storage: Measure = async (rig, atEnd) => {
  const bytesUnder = async (name: string, release?: Release): Promise<number> => {
    const outlay = await deploy(rig, atEnd, [], { release });
    const payer = new Payer(outlay, await agentTarget(outlay, 1));
    const sizes = async (): Promise<Map<string, number>> => {
      const tables = await outlay.sql<{ name: string; bytes: number }>(
        `SELECT schemaname || '.' || relname AS name, pg_total_relation_size(relid)::float8 AS bytes FROM pg_stat_user_tables ORDER BY 2 DESC`,
      );
      return new Map(tables.map((table) => [table.name, table.bytes]));
    };
    const before = await sizes();
    await payer.pay(PAYMENTS);
    await Promise.all(outlay.replicas.map((replica) => replica.kill()));
    await outlay.sql('VACUUM FULL');
    const grown = [...(await sizes())].map(([table, bytes]) => ({
      table,
      bytes: Math.round((bytes - (before.get(table) ?? 0)) / PAYMENTS),
    }));
    const total = grown.reduce((sum, { bytes }) => sum + bytes, 0);
    const largest = grown
      .filter(({ bytes }) => bytes >= LISTED_BYTES)
      .map(({ table, bytes }) => `${table} ${bytes}`);
    console.log(`  ${name}: ${total} bytes (${largest.join(', ')})`);
    return total;
  };
  await bytesUnder('release 2', await builtRelease(2));
  showResult('today', await bytesUnder('today'), { atMost: 6_000 }, ' bytes');
};
