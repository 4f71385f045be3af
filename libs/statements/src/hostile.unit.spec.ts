import fc from 'fast-check';
import { rowsOf, tablesOf, workbookOf } from './files/workbook.fixture.js';
import { hostileFiles } from './hostile.fixture.js';
import { readStatement, STATEMENT_LIMITS, UnusableStatement } from './index.js';
import { ACTIVITY, csv, read, withFile } from './read.fixture.js';
import { Balances } from './rows/balances.js';

const SEEDED = {
  seed: Number(process.env.SEED ?? 31),
  numRuns: Number(process.env.RUNS ?? 50),
  endOnFailure: true,
};
const [HEADER, , PAYMENT] = ACTIVITY;

/** A refusal is a right answer to such a file. Any other error is not. */
function refusal(error: unknown): undefined {
  if (!(error instanceof UnusableStatement)) throw error;
  expect(error.message.length).toBeLessThan(2_500);
}

const placesIn = async (file: Uint8Array): Promise<number> =>
  (await tablesOf(file)).flatMap(({ lines }) => lines).reduce((sum, { cells }) => sum + cells.length, 0);

it('reads or refuses hostile files, and makes no more cells than their size allows', () =>
  fc.assert(
    fc.asyncProperty(hostileFiles(80_000), async ({ bytes, size }) => {
      expect((await placesIn(bytes).catch(refusal)) ?? 0).toBeLessThanOrEqual(4 * size + 200);
      await read(bytes, { timeZone: 'UTC' }).catch(refusal);
    }),
    SEEDED,
  ));

it('takes no longer rows for cells in the last column than for those in the 129th', async () => {
  const rows = '<row><c r="XFD1"><v>1</v></c></row>'.repeat(1_000);
  expect(await placesIn(workbookOf([{ rows }]))).toBe(129_000);
});

it.each<[string, () => Uint8Array | string, string]>([
  [
    'cells that are scattered over all columns',
    () => {
      const wide = `<row>${'<c><v>1</v></c>'.repeat(16_384)}</row>`;
      return workbookOf([{ rows: wide + '<row><c r="XFD1"><v>1</v></c></row>'.repeat(1_000) }]);
    },
    'scattered over more than the limit of 256 columns',
  ],
  [
    'one long text in many cells of several sheets',
    () => {
      const rows = '<row><c t="s"><v>0</v></c></row>'.repeat(2_000);
      return workbookOf([{ rows }, { rows }], { texts: `<si><t>${'x'.repeat(60_000)}</t></si>` });
    },
    "The workbook's cells hold more than the limit of 200 MiB",
  ],
  [
    'endless styles',
    () =>
      workbookOf([{ rows: '' }], {
        parts: { 'xl/styles.xml': ' '.repeat(STATEMENT_LIMITS.workbookFrameBytes) },
      }),
    'styles and list of sheets unpack to more than the limit of 16 MiB',
  ],
  ['deep nesting', () => workbookOf([{ rows: '<a>'.repeat(100) + '</a>'.repeat(100) }]), 'damaged'],
  ['an endless attribute', () => workbookOf([{ rows: `<row a="${'x'.repeat(2e6)}"/>` }]), 'damaged'],
])('refuses a workbook with %s', async (_name, make, cause) => {
  await expect(tablesOf(Buffer.from(make()))).rejects.toThrow(cause);
});

it('refuses rows that each name another zone', async () => {
  const rows = Array.from({ length: 101 }, (_, index) => PAYMENT.with(2, `Europe/Town${index}`));
  await expect(read(csv([HEADER, ...rows]))).rejects.toThrow('more than the limit of 100 time zones');
});

it('refuses a file of unreadable rows without reading it to its end', async () => {
  const rows = 'Note,,,,\n'.repeat(120_000);
  await expect(read(`Date,Type,Currency,Gross,Transaction ID\n${rows}"never closed`)).rejects.toThrow(
    'More than the limit of 100000 rows cannot be read. The first is on line 2: The row has no transaction id.',
  );
});

it('gives up on balances that pending rows leave open without end', async () => {
  const balances = new Balances();
  const step = { doubt: 'pending_credit' as const, balance: undefined, line: 1, file: undefined };
  for (let second = 0; second < 20_000; second++)
    balances.add('EUR', {
      ...step,
      atMs: second * 1_000,
      net: BigInt(second),
      ...(second === 0 && { balance: 0n }),
    });
  expect((await balances.check()).whyNotWhole).toContain('more than the limit of 1000000 ways');
});

it('hands long rows over in small batches', async () => {
  const file = workbookOf([
    { rows: rowsOf([HEADER, ...Array(12).fill(PAYMENT.with(3, 'x'.repeat(60_000)))]) },
  ]);
  const batches: number[] = [];
  await withFile(file, (path) => readStatement(path, { onRows: (rows) => void batches.push(rows.length) }));
  expect(batches).toEqual([5, 5, 2]);
});
