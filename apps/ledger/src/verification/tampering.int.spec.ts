import fc from 'fast-check';
import { fromRecord, Frontier, leafHash } from '#ledger-proofs';
import { Shutdown } from '#service';
import { describeWith, eventually, TEST_POSTGRES } from '#testing';
import { AnchorService } from '../anchor/anchor.service.js';
import { CheckpointSigner } from '../checkpoints/checkpoint-signer.js';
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

  /** Each tampers at a record and gives what must be found. */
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

  it.each(Object.keys(ways))('%s', async (way) => {
    const property = fc.asyncProperty(fc.integer({ min: 9, max: records.length - 2 }), async (index) => {
      for (const anchored of [true, false]) {
        await ledger.restore();
        const expected = await ways[way]!(index, anchored);
        expect(await findings(anchored)).toEqual(expected);
      }
    });
    await fc.assert(property, { seed: 9162, numRuns: 6 });
  });
});

describeWith({ Postgres: TEST_POSTGRES })('verification that nobody asked for', () => {
  it(
    'finds an old record edited, shows it as a metric, and alerts once',
    withTestLedger(async (ledger) => {
      ledger.environment.OUTLAY_LEDGER_FULL_PASS_SECONDS = '1';
      await (await ledger.start()).chain(new History().register().pay('A', '6.40').events);
      await eventually(async () => expect(await ledger.metric('verified_records')).toBe(7));
      expect(await ledger.metric('intact')).toBe(1);
      await ledger.superuser.query(`UPDATE records SET record = replace(record, '"40.00"', '"90.00"')`);
      await eventually(async () => expect(await ledger.metric('intact')).toBe(0));
      await ledger.verify();
      expect(await ledger.alerts()).toMatchObject([{ kind: 'edited' }]);
    }),
  );

  it(
    'checks new records without waiting for a full pass',
    withTestLedger(async (ledger) => {
      await (await ledger.start()).verify();
      await ledger.superuser.query(`
        CREATE FUNCTION tamper() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN NEW.record = replace(NEW.record, '"40.00"', '"90.00"'); RETURN NEW; END $$;
        CREATE TRIGGER tamper BEFORE INSERT ON records FOR EACH ROW EXECUTE FUNCTION tamper()`);
      await ledger.chain(new History().register().events);
      await eventually(
        async () => expect(await ledger.alerts()).toMatchObject([{ kind: 'edited', first: 2 }]),
        15_000,
      );
    }),
  );
});
