import { randomUUID } from 'node:crypto';
import { connectPostgres, migrate, openDatabase, type Database, type MigrationProgress } from '#eventing';
import { Frontier, leafHash, planInclusion, provesInclusion } from '#ledger-proofs';
import { createScratchDatabase, describeWith, TEST_POSTGRES, type ScratchDatabase } from '#testing';
import { findChained, readRecords, recordFinder } from '../chain/stored-records.js';
import { packHashes, readPlans } from '../chain/stored-tree.js';
import { ledger } from '../index.js';
import { RecordBatches1801000008100 } from './1801000008100-record-batches.js';

describeWith({ Postgres: TEST_POSTGRES })('the migration of records into compressed rows', () => {
  const tree = new Frontier();
  const stored = Array.from({ length: 5_000 }, (_, idx) => {
    const record = `{"nth":${idx},"text":"${'€'.repeat(idx >= 4_500 && idx < 4_510 ? 700_000 : idx % 100)}"}`;
    return {
      idx,
      event_id: randomUUID(),
      record,
      hashes: packHashes(tree.append(leafHash(record))).toString('hex'),
    };
  });
  const steps: MigrationProgress[] = [];
  let scratch: ScratchDatabase;
  let database: Database;

  beforeAll(async () => {
    scratch = await createScratchDatabase(TEST_POSTGRES!);
    const before = { migrations: ledger.migrations.filter((each) => each !== RecordBatches1801000008100) };
    const old = await openDatabase(connectPostgres(scratch, 'ledger'), before);
    await migrate(old, before);
    await old.query(
      `INSERT INTO records SELECT idx, event_id, NULL, decode(hashes, 'hex'), record
       FROM json_to_recordset($1) AS given (idx bigint, event_id uuid, record text, hashes text)`,
      [JSON.stringify(stored)],
    );
    await old.query(`INSERT INTO refs SELECT 'i:' || idx % 1000, idx FROM records`);
    await old.close();
    database = await openDatabase(connectPostgres(scratch, 'ledger'), ledger);
    const interruptOnce = (progress: MigrationProgress) => {
      if (steps.push(progress) === 2) throw new Error('Interrupted');
    };
    await expect(migrate(database, ledger, { onProgress: interruptOnce })).rejects.toThrow('Interrupted');
    await migrate(database, ledger, { onProgress: interruptOnce });
  });
  afterAll(async () => {
    await database.close();
    await scratch.drop();
  });

  it('takes steps that are bounded in records and in bytes, and repeats only the one that was interrupted', () => {
    expect(steps).toEqual(
      [1_024, 2_048, 2_048, 3_072, 4_096, 4_502, 4_504, 4_506, 4_508, 4_510, 5_000].map((done) => ({
        what: 'records',
        done,
        total: 5_000,
      })),
    );
  });

  it('keeps every record and its proof', async () => {
    const records: string[] = [];
    for await (const page of readRecords(database, 0, 5_000))
      records.push(...page.map(({ record }) => record));
    expect(records.map(leafHash)).toEqual(stored.map(({ record }) => leafHash(record)));
    const proofs = await readPlans(
      database,
      stored.map(({ idx }) => planInclusion(idx, 5_000)),
    );
    const head = { size: 5_000, root: tree.root() };
    expect(
      proofs.filter((proof, idx) => provesInclusion(proof, idx, leafHash(records[idx]!), head)),
    ).toHaveLength(5_000);
  });

  it('finds records by their refs and events by their ids', async () => {
    const found = await recordFinder(database, 7)(['i:64', 'i:63', 'i:none']);
    expect(found).toEqual(
      [63, 64, 1_063, 1_064, 2_063, 2_064, 3_063].map((index) => ({ index, record: stored[index]!.record })),
    );
    const ids = [stored[0]!.event_id, stored[4_999]!.event_id];
    expect(await findChained(database, [...ids, randomUUID()])).toEqual(new Set(ids));
  });
});
