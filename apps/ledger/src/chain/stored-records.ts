import { hash } from 'node:crypto';
import type { StoredRecord } from '#contracts';
import { intoRows, pack, unpack, type Sql } from '#eventing';
import { HASH_BYTES, type Hash } from '#ledger-proofs';

export interface HashedRecord extends StoredRecord {
  /** The leaf hash, then the hash of each subtree that this leaf completes. */
  readonly hashes: Buffer;
}

export interface NewRecord extends HashedRecord {
  readonly eventId: string;
  /** The id of the key that it announces. */
  readonly announces?: string | null | undefined;
  readonly refs: readonly string[];
}

interface Row {
  readonly first: number;
  readonly count: number;
}

const PAGE_ROWS = 4;
const KEPT_ROWS = 32;
const IN_RANGE = `first >= coalesce((SELECT max(first) FROM record_batches WHERE first <= $1), $1) AND first < $2`;

const keyOf = (ref: string): bigint => hash('sha256', ref, 'buffer').readBigInt64BE();

function hashBytesOf(index: number): number {
  let levels = 1;
  for (let rest = index; rest % 2 === 1; rest = (rest - 1) / 2) levels++;
  return levels * HASH_BYTES;
}

/**
 * An announcement has a row to itself, as every trace reads it. Gaps, hashes of the wrong length and line breaks
 * come only from a ledger that was altered before its migration, and are kept so that they still alarm.
 */
export async function insertRecords(sql: Sql, records: readonly NewRecord[]): Promise<void> {
  const isApart = (next: NewRecord, { index, hashes, announces }: NewRecord): boolean =>
    !!(announces ?? next.announces) || next.index !== index + 1 || hashes.length !== hashBytesOf(index);
  const insert = (row: readonly NewRecord[]): Promise<unknown> =>
    sql.query(
      `INSERT INTO record_batches (first, count, announces, event_ids, refs, ref_lines, hashes, records)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
      [
        row[0]?.index,
        row.length,
        row[0]?.announces,
        `{${row.map(({ eventId }) => eventId).join()}}`,
        `{${row.flatMap(({ refs }) => refs.map(keyOf)).join()}}`,
        `{${row.flatMap(({ refs }, line) => refs.map(() => line)).join()}}`,
        Buffer.concat(row.map(({ hashes }) => hashes)),
        // Postgres's text never held a NUL.
        pack(row.map(({ record }) => record.replaceAll('\n', '\0'))),
      ],
    );
  await Promise.all(intoRows(records, ({ record }) => record, isApart).map(insert));
}

/** Gives every line that the row holds, even one too many, so that a verifier sees what was done to it. */
function recordsOf({ first, count, records }: Row & { records: Buffer }): StoredRecord[] {
  let lines: string[];
  try {
    lines = unpack(records);
  } catch {
    lines = Array<string>(count).fill('');
  }
  return lines.map((text, line) => ({
    index: first + Math.min(line, count - 1),
    record: text.replaceAll('\0', '\n'),
  }));
}

/** The last of a row takes whatever is left. */
function hashesOf({ first, count, hashes }: Row & { hashes: Buffer }): Buffer[] {
  let end = 0;
  return Array.from({ length: count }, (_, line) =>
    hashes.subarray(end, line === count - 1 ? undefined : (end += hashBytesOf(first + line))),
  );
}

/** Records in order, a page at a time, holding no connection in between. */
export async function* readRecords(sql: Sql, start: number, end: number): AsyncGenerator<HashedRecord[]> {
  for (let after = Number.MIN_SAFE_INTEGER; ;) {
    const rows = await sql.query<Row & { hashes: Buffer; records: Buffer }>(
      `SELECT first::float8, count, hashes, records FROM record_batches WHERE ${IN_RANGE} AND first > $3
       ORDER BY record_batches.first LIMIT ${PAGE_ROWS}`,
      [start, end, after],
    );
    const page = rows.flatMap((row) => {
      const hashes = hashesOf(row);
      return recordsOf(row).map((stored, line) => ({ ...stored, hashes: hashes[line] ?? Buffer.alloc(0) }));
    });
    yield page.filter(({ index }) => index >= start && index < end);
    if (rows.length < PAGE_ROWS) return;
    after = rows.at(-1)?.first ?? end;
  }
}

/** The event id and the leaf hash of each record in a range, with no record unpacked. */
export async function readLeaves(
  sql: Sql,
  start: number,
  end: number,
): Promise<{ index: number; id: string; hash: Hash | undefined }[]> {
  const rows = await sql.query<Row & { hashes: Buffer; ids: string[] }>(
    `SELECT first::float8, count, hashes, to_json(event_ids) AS ids FROM record_batches WHERE ${IN_RANGE} ORDER BY 1`,
    [start, end],
  );
  return rows
    .flatMap((row) =>
      hashesOf(row).map((hashes, line) => ({
        index: row.first + line,
        id: row.ids[line] ?? '',
        hash: hashes.length < HASH_BYTES ? undefined : hashes.toString('base64', 0, HASH_BYTES),
      })),
    )
    .filter(({ index }) => index >= start && index < end);
}

/** The records that announce keys. */
export async function readAnnouncements(sql: Sql): Promise<StoredRecord[]> {
  const rows = await sql.query<Row & { records: Buffer }>(
    'SELECT first::float8, count, records FROM record_batches WHERE announces IS NOT NULL',
  );
  return rows.flatMap(recordsOf);
}

/** Those of these event ids that are chained, and the id of every key that is announced. */
export async function findChained(sql: Sql, eventIds: readonly string[]): Promise<Set<string>> {
  const rows = await sql.query<{ id: string }>(
    `SELECT id::text FROM chained_events($1) AS id
     UNION ALL SELECT announces FROM record_batches WHERE announces IS NOT NULL`,
    [`{${eventIds.join()}}`],
  );
  return new Set(rows.map(({ id }) => id));
}

/** Finds the first `limit` records under some refs. Over all its searches it fetches and unpacks a row once. */
export function recordFinder(sql: Sql, limit: number): (refs: readonly string[]) => Promise<StoredRecord[]> {
  const unpacked = new Map<number, StoredRecord[]>();
  return async (refs) => {
    if (refs.length === 0) return [];
    const rows = await sql.query<Row & { lines: number[]; records: Buffer | null }>(
      `SELECT first::float8, count, lines, CASE WHEN first <> ALL($3::bigint[]) THEN records END AS records
       FROM batches_with_refs($1, $2) ORDER BY 1`,
      [refs.map(keyOf).map(String), limit, [...unpacked.keys()]],
    );
    const found = rows.flatMap(({ first, count, lines, records }) => {
      const inRow = records ? recordsOf({ first, count, records }) : (unpacked.get(first) ?? []);
      if (unpacked.size < KEPT_ROWS) unpacked.set(first, inRow);
      // A copy, since a slice of a string would keep its whole row in memory.
      return lines.map((line) => structuredClone(inRow[line]) ?? { index: first + line, record: '' });
    });
    return found.slice(0, limit);
  };
}
