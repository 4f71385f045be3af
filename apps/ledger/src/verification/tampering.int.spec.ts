import fc from 'fast-check';
import { pack } from '#eventing';
import { fromRecord, FIRST_LINK, Frontier, leafHash, toRecord } from '#ledger-proofs';
import { Shutdown } from '#service';
import { describeWith, eventually, TEST_POSTGRES } from '#testing';
import { AnchorService } from '../anchor/anchor.service.js';
import { CheckpointSigner } from '../checkpoints/checkpoint-signer.js';
import { readRecords } from '../chain/stored-records.js';
import { packHashes } from '../chain/stored-tree.js';
import {
  chain,
  checkpointOf,
  History,
  named,
  TestLedger,
  withOtherTime,
  withTestLedger,
} from '../ledger.fixture.js';
import { RecordBatches1801000008100 } from '../migrations/1801000008100-record-batches.js';
import { FullPass } from './full-pass.js';

describeWith({ Postgres: TEST_POSTGRES })('tables that a superuser has tampered with (seed 9162)', () => {
  let ledger: TestLedger;
  let records: string[];
  let sizes: number[];
  const sql = (text: string, ...parameters: unknown[]) => ledger.superuser.query(text, parameters);

  beforeAll(async () => {
    ledger = await (await TestLedger.create()).start();
    const history = new History().register();
    for (const id of 'ABC')
      await ledger.chain(history.pay(`${id}1`, '1.00').pay(`${id}2`, '1.00').events.splice(0));
    records = (await ledger.export()).slice(0, -1);
    await ledger.stop();
    await ledger.backUp();
    await sql(
      `CREATE TABLE records (idx bigint PRIMARY KEY, event_id uuid, announces text, hashes bytea, record text)`,
    );
    await sql('CREATE TABLE refs (ref text, idx bigint)');
    for await (const page of readRecords(ledger.superuser, 0, records.length))
      for (const { index, hashes, record } of page)
        await sql('INSERT INTO records VALUES ($1, gen_random_uuid(), NULL, $2, $3)', index, hashes, record);
    await sql('CREATE TABLE backup_records AS TABLE records');
    sizes = (await sql('SELECT size FROM checkpoints ORDER BY 1')).map(({ size }) => Number(size));
  });
  afterAll(() => ledger.close());

  async function findings(anchored: boolean): Promise<string[]> {
    const settings = { ...ledger.settings, anchor: anchored ? ledger.settings.anchor : undefined };
    const anchor = new AnchorService(settings);
    const signer = new CheckpointSigner(settings, ledger.superuser, anchor);
    const noWitnesses = { faults: () => Promise.resolve([]) };
    const pass = new FullPass(settings, ledger.superuser, anchor, signer, noWitnesses, new Shutdown());
    return named((await pass.run({ wholeAnchor: false })).report);
  }

  async function recompute(lines: string[]): Promise<string[]> {
    const rewritten = chain(lines.map((line) => fromRecord(line)!));
    const tree = new Frontier();
    await sql('DELETE FROM records');
    for (const [index, record] of rewritten.entries())
      await sql(
        'INSERT INTO records VALUES ($1, gen_random_uuid(), NULL, $2, $3)',
        index,
        packHashes(tree.append(leafHash(record))),
        record,
      );
    return rewritten;
  }

  const setRecord = (index: number, record: string) =>
    sql('UPDATE records SET record = $2 WHERE idx = $1', index, record);
  const edited = (index: number) => withOtherTime(records[index]!);

  /** Each tampers at a record in the tables of release 2, and gives what must be found once they are migrated. */
  const ways: Record<string, (index: number, anchored: boolean) => Promise<unknown>> = {
    nothing: async () => [],
    edited: (index) => setRecord(index, edited(index)).then(() => [`edited ${index}-${index}`]),
    'edited with its hash': async (index) => {
      await setRecord(index, edited(index));
      await sql(
        'UPDATE records SET hashes = overlay(hashes placing $2 from 1) WHERE idx = $1',
        index,
        packHashes([leafHash(edited(index))]),
      );
      return [`edited ${index}-${index}`];
    },
    'broken into two lines': (index) =>
      setRecord(index, records[index]!.replace('{', '{\n')).then(() => [`edited ${index}-${index}`]),
    emptied: (index) => setRecord(index, '').then(() => [`edited ${index}-${index}`]),
    removed: (index) =>
      sql('DELETE FROM records WHERE idx = $1', index).then(() => [`removed ${index}-${index}`]),
    inserted: async (index) => {
      await sql('UPDATE records SET idx = idx + 1000 WHERE idx >= $1', index);
      await sql('UPDATE records SET idx = idx - 999 WHERE idx >= 1000');
      await sql(`INSERT INTO records VALUES ($1, gen_random_uuid(), NULL, '', $2)`, index, edited(index));
      return expect.arrayContaining(['inserted']);
    },
    reordered: async (index) => {
      await setRecord(index, records[index + 1]!);
      await setRecord(index + 1, records[index]!);
      return [expect.stringMatching(`^reordered (${index}|${index + 1})-`)];
    },
    'stored hash changed': (index) =>
      sql(`UPDATE records SET hashes = sha256('x') WHERE idx = $1`, index).then(() => [
        `tree ${index}-${index}`,
      ]),
    'tail cut with its checkpoints': async (index, anchored) => {
      const size = sizes.findLast((signed) => signed <= index)!;
      await sql('DELETE FROM records WHERE idx >= $1', size);
      await sql('DELETE FROM checkpoints WHERE size > $1', size);
      return anchored ? [`truncated ${size}-${records.length - 1}`] : [];
    },
    'every hash recomputed': async (index, anchored) => {
      await recompute(records.with(index, edited(index)));
      const span = [sizes.findLast((size) => size <= index), sizes.find((size) => size > index)! - 1].join(
        '-',
      );
      const rewritten = `rewritten ${anchored ? `${index + 1}-${records.length - 1}` : span}`;
      return anchored ? [`edited ${index}-${index}`, rewritten] : [rewritten, `edited ${index}-${index}`];
    },
    'signed again': async (index, anchored) => {
      const rewritten = await recompute(records.toSpliced(index, 2, records[index + 1]!, records[index]!));
      await sql('DELETE FROM checkpoints');
      await sql('INSERT INTO checkpoints VALUES ($1, $2)', records.length, checkpointOf(rewritten));
      return anchored
        ? expect.arrayContaining([expect.stringMatching(/^resigned/), expect.stringMatching(/^reordered/)])
        : [];
    },
  };

  async function rowAround(index: number): Promise<{ first: number; last: number }> {
    const [row] = await sql(
      'SELECT first::int, first::int + count - 1 AS last FROM record_batches WHERE first <= $1 ORDER BY 1 DESC',
      index,
    );
    return row;
  }

  async function spliceRow(index: number, removed: number, ...added: string[]): Promise<void> {
    const { first, last } = await rowAround(index);
    const lines = records.slice(first, last + 1).toSpliced(index - first, removed, ...added);
    if (lines.length === 0) await sql('DELETE FROM record_batches WHERE first = $1', first);
    else await sql('UPDATE record_batches SET records = $2 WHERE first = $1', first, pack(lines));
  }

  const damage = (change: string) => async (index: number) => {
    const { first, last } = await rowAround(index);
    await sql(`${change} WHERE first = $1`, first);
    return Array.from({ length: last - first + 1 }, (_, line) => `edited ${first + line}-${first + line}`);
  };

  const waysInRows: typeof ways = {
    'a line edited': (index) => spliceRow(index, 1, edited(index)).then(() => [`edited ${index}-${index}`]),
    'a line removed': (index) => spliceRow(index, 1).then(() => [`removed ${index}-${index}`]),
    'a line added': (index) =>
      spliceRow(index, 0, edited(index)).then(() => expect.arrayContaining(['inserted'])),
    // A flipped bit of the compressed text now and then unpacks to the same lines, which is no damage.
    'a bit of its checksum flipped': damage(
      'UPDATE record_batches SET records = set_byte(records, length(records) - 8, get_byte(records, length(records) - 8) # 1)',
    ),
    'bytes in its middle overwritten': damage(
      `UPDATE record_batches SET records = overlay(records PLACING sha256('x') FROM 125)`,
    ),
    'its bytes cut short': damage('UPDATE record_batches SET records = substring(records for 100)'),
  };

  function expectFound(tamper: (typeof ways)[string]): Promise<void> {
    const property = fc.asyncProperty(fc.integer({ min: 9, max: records.length - 2 }), async (index) => {
      for (const anchored of [true, false]) {
        await ledger.restore();
        const expected = await tamper(index, anchored);
        expect(await findings(anchored)).toEqual(expected);
      }
    });
    return fc.assert(property, { seed: 9162, numRuns: 6 });
  }

  it.each(Object.keys(ways))('before the migration: %s', (way) =>
    expectFound(async (index, anchored) => {
      await ledger.superuser.query(
        'TRUNCATE records, record_batches; INSERT INTO records TABLE backup_records',
      );
      const expected = await ways[way]!(index, anchored);
      while (await ledger.superuser.transaction((tx) => new RecordBatches1801000008100().step(tx)));
      return expected;
    }),
  );

  it.each(Object.keys(waysInRows))('in a compressed row: %s', (way) => expectFound(waysInRows[way]!));
});

describeWith({ Postgres: TEST_POSTGRES })('verification that nobody asked for', () => {
  it(
    'finds an old record edited, shows it as a metric, and alerts once',
    withTestLedger(async (ledger) => {
      ledger.environment.OUTLAY_LEDGER_FULL_PASS_SECONDS = '1';
      await (await ledger.start()).chain(new History().register().pay('A', '6.40').events);
      await eventually(async () => expect(await ledger.metric('verified_records')).toBe(7));
      expect(await ledger.metric('intact')).toBe(1);
      await ledger.editRecords((record) => record.replace('"40.00"', '"90.00"'));
      await eventually(async () => expect(await ledger.metric('intact')).toBe(0));
      await ledger.verify();
      expect(await ledger.alerts()).toMatchObject([{ kind: 'edited' }]);
    }),
  );

  it(
    'checks new records without waiting for a full pass',
    withTestLedger(async (ledger) => {
      await (await ledger.start()).verify();
      const { events } = new History().register();
      const honest = toRecord(events[0]!, 2, FIRST_LINK);
      const forged = pack([honest.replace('"40.00"', '"90.00"')]).toString('hex');
      await ledger.superuser.query(`
        CREATE FUNCTION tamper() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN NEW.records = decode('${forged}', 'hex'); RETURN NEW; END $$;
        CREATE TRIGGER tamper BEFORE INSERT ON record_batches FOR EACH ROW WHEN (NEW.first = 2) EXECUTE FUNCTION tamper()`);
      await ledger.chain(events);
      await eventually(
        async () => expect(await ledger.alerts()).toMatchObject([{ kind: 'edited', first: 2 }]),
        15_000,
      );
    }),
  );
});
