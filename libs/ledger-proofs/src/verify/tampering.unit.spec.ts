import fc from 'fast-check';
import { chain, checkpointOf, endOf, exportOf, History, named, newKey } from '../history.fixture.js';
import { verify, withOtherTime } from '../history.fixture.js';
import { fromRecord, HashList, leafHash, readCheckpoint, toExportEnd, toRecord } from '../index.js';

const history = new History().announceKeys().register();
for (let payment = 0; payment < 10; payment++) history.pay(`P${payment}`, '6.40');
const { events } = history;
const records = chain(events);
const size = records.length;
const end = endOf(records, [10, 20, 30]);

const anyIndex = fc.integer({ min: 0, max: size - 1 });
const innerIndex = fc.integer({ min: 1, max: size - 3 });
const keptAt = (keptSize: number) => [readCheckpoint(checkpointOf(records.slice(0, keptSize)))];
const editedEvents = (index: number) =>
  events.map((event, at) => (at === index ? { ...event, text: withOtherTime(event.text) } : event));
const anchor = { leaves: new HashList(), checkpoint: readCheckpoint(checkpointOf(records)) };
for (const record of records) anchor.leaves.push(leafHash(record));

function holds<Value>(
  values: fc.Arbitrary<Value>,
  check: (value: Value, chainOnly: boolean) => Promise<void>,
) {
  return () => fc.assert(fc.asyncProperty(values, fc.boolean(), check), { seed: 6962, numRuns: 60 });
}

describe('a tampered export (seed 6962)', () => {
  it(
    'raises no alarm on any honest prefix, with any older checkpoint',
    holds(fc.tuple(anyIndex, anyIndex), async ([a, b], chainOnly) => {
      const lines = exportOf(records.slice(0, Math.max(a, b) + 1));
      expect(await verify(lines, { chainOnly, kept: keptAt(Math.min(a, b)) })).toMatchObject({
        intact: true,
      });
    }),
  );

  it(
    'names the line on which any one character was changed',
    holds(
      fc.tuple(anyIndex, fc.nat(), fc.constantFrom(...'07aZ"')),
      async ([index, back, char], chainOnly) => {
        const record = records[index]!;
        const at = record.length - 1 - (back % (back % 2 ? 200 : record.length));
        fc.pre(record[at] !== char);
        const lines = [...records.with(index, record.slice(0, at) + char + record.slice(at + 1)), end];
        const { faults } = await verify(lines, { chainOnly });
        expect(faults).toMatchObject([{ kind: 'edited', first: index, last: index, line: index + 1 }]);
      },
    ),
  );

  it(
    'lists every one of several faults',
    holds(
      fc.array(fc.constantFrom('edited', 'removed', 'inserted', 'reordered'), { minLength: 1, maxLength: 5 }),
      async (kinds, chainOnly) => {
        const lines = records.map((record) => [record]);
        const expected = kinds.map((kind, step) => {
          const index = 1 + step * 7;
          const record = records[index]!;
          lines[index] =
            { edited: [withOtherTime(record)], inserted: [withOtherTime(record), record] }[kind as string] ??
            [];
          if (kind === 'reordered') lines[index + 3]!.push(record);
          return kind === 'inserted' ? kind : `${kind} ${index}-${index}`;
        });
        expect(named(await verify([...lines.flat(), end], { chainOnly }))).toEqual(expected);
      },
    ),
  );

  it(
    'names a removed range',
    holds(fc.tuple(fc.nat(size - 8), fc.integer({ min: 1, max: 6 })), async ([first, count], chainOnly) => {
      const report = await verify([...records.toSpliced(first, count), end], { chainOnly });
      expect(named(report)).toEqual([`removed ${first}-${first + count - 1}`]);
    }),
  );

  it(
    'names a line that was copied elsewhere',
    holds(fc.tuple(anyIndex, anyIndex), async ([from, to], chainOnly) => {
      fc.pre(Math.abs(from - to) > 1);
      const { faults } = await verify([...records.toSpliced(to, 0, records[from]!), end], { chainOnly });
      expect(faults).toMatchObject([{ kind: 'inserted', line: to + 1 }]);
    }),
  );

  it(
    'names a record that was edited together with the link to it',
    holds(innerIndex, async (index) => {
      const edited = withOtherTime(records[index]!);
      const relinked = toRecord(fromRecord(records[index + 1]!)!, index + 1, leafHash(edited));
      const report = await verify([...records.toSpliced(index, 2, edited, relinked), end]);
      expect(named(report)).toContain(`edited ${index}-${index}`);
    }),
  );

  it(
    'gives the span between checkpoints when every later hash was recomputed, and the record by its signature',
    holds(innerIndex, async (index, chainOnly) => {
      const first = Math.floor(index / 10) * 10;
      const span = `rewritten ${first}-${Math.min(first + 10, size) - 1}`;
      const report = await verify([...chain(editedEvents(index)), end], { chainOnly });
      expect(named(report)).toEqual(chainOnly ? [span] : [span, `edited ${index}-${index}`]);
    }),
  );

  it(
    "names the exact record of a recomputed chain from the anchor's leaves",
    holds(
      fc.tuple(innerIndex, fc.constantFrom('edited', 'removed', 'inserted')),
      async ([index, kind], chainOnly) => {
        const changed = {
          edited: editedEvents(index),
          removed: events.toSpliced(index, 1),
          inserted: events.toSpliced(index, 0, editedEvents(index)[index]!),
        }[kind];
        const found = named(await verify([...chain(changed), end], { chainOnly, anchor }));
        expect(found.filter((fault) => !fault.startsWith('rewritten'))).toEqual([
          kind === 'inserted' ? kind : `${kind} ${index}-${index}`,
        ]);
      },
    ),
  );

  it(
    'finds a cut tail by a later checkpoint, and without one says what it cannot know',
    holds(innerIndex, async (cut, chainOnly) => {
      const lines = exportOf(records.slice(0, cut));
      const missing = [`truncated ${cut}-${size - 1}`];
      expect(named(await verify(lines, { chainOnly, kept: keptAt(size) }))).toEqual(missing);
      expect(named(await verify(lines, { chainOnly, anchor }))).toEqual(missing);
      expect(named(await verify([...records.slice(0, cut), end], { chainOnly }))).toEqual(missing);
      expect((await verify(lines, { chainOnly })).unchecked.join()).toContain('cut the tail');
    }),
  );

  it(
    'finds a history that was signed again by an earlier checkpoint',
    holds(fc.integer({ min: 10, max: 28 }), async (index, chainOnly) => {
      const lines = exportOf(chain(events.toSpliced(index, 2, events[index + 1]!, events[index]!)));
      expect((await verify(lines, { chainOnly })).intact).toBe(true);
      expect(named(await verify(lines, { chainOnly, kept: [...keptAt(8), ...keptAt(30)] }))).toEqual([
        'resigned 8-29',
      ]);
      expect(named(await verify(lines, { chainOnly, anchor })).join()).toMatch(/resigned.*reordered/);
    }),
  );

  it(
    'says that a file is cut off, wherever the cut falls',
    holds(
      fc.integer({ min: 1_000, max: [...records, end].join('\n').length - 1 }),
      async (length, chainOnly) => {
        const { faults } = await verify([...records, end].join('\n').slice(0, length).split('\n'), {
          chainOnly,
        });
        expect(faults).toMatchObject([{ kind: 'truncated', message: expect.stringContaining('cut off') }]);
      },
    ),
  );

  it('refuses a checkpoint by another key, and blames no record for a damaged last line', async () => {
    const foreign = toExportEnd({ checkpoint: checkpointOf(records, newKey()) });
    const wrongLink = toExportEnd({ checkpoint: checkpointOf(records), last: leafHash('other') });
    for (const line of [foreign, wrongLink, end.replace(`\\n${size}\\n`, `\\n${size + 1}\\n`)])
      expect((await verify([...records, line])).faults).toMatchObject([
        { kind: 'checkpoint', line: size + 1 },
      ]);
  });

  it('names a record added after the checkpoint', async () => {
    const added = toRecord(events[7]!, size, leafHash(records.at(-1)!));
    expect((await verify([...records, end, added])).faults).toMatchObject([
      { kind: 'inserted', line: size + 2 },
    ]);
  });
});
