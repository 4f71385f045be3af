import type { PayeeDetails } from '#contracts';
import { UnusableStatement, withTables } from '#statements';
import { messageOf, UsageError } from '../../failure.js';
import { headerScore, readChoices, type Choices } from './columns.js';
import { describeMissingHeader, describeReading } from './import-text.js';
import { PayeeList, type ColumnsRead, type LeftOut } from './payee-list.js';

export interface PayeeFile {
  readonly payees: PayeeDetails[];
  readonly columns: readonly ColumnsRead[];
  readonly leftOut: readonly LeftOut[];
}

const PROBLEMS_SHOWN = 20;

function refusalOf(list: PayeeList, path: string, choices: Choices): string[] {
  const { problems, payees, columns, leftOut, nearHeader } = list;
  if (columns.length === 0)
    return [
      ...describeMissingHeader(path, nearHeader, choices),
      ...describeReading({ columns, leftOut: leftOut.filter(({ reason }) => reason !== 'no_header') }),
    ];
  if (problems.length === 0)
    return payees.size > 0 ? [] : [`${path} has no payees below its header.`, ...describeReading(list)];
  return [
    ...problems.slice(0, PROBLEMS_SHOWN).map((problem) => `${path}, ${problem}`),
    ...(problems.length > PROBLEMS_SHOWN ? [`And ${problems.length - PROBLEMS_SHOWN} more.`] : []),
    ...describeReading(list),
    'Nothing was imported.',
  ];
}

/**
 * Reads suppliers from CSV or xlsx. With one bad row it gives none, and names the rows. `groups` serves where a row has none, and
 * `columns` are the values of `--column`.
 */
export async function readPayeeFile(
  path: string,
  groups: readonly string[],
  columns: readonly string[],
): Promise<PayeeFile> {
  const choices = readChoices(columns);
  const list = new PayeeList(groups, choices);
  try {
    await withTables(
      path,
      async (tables) => {
        for (const table of tables) await list.read(table);
      },
      (cells) => headerScore(cells, choices),
    );
  } catch (error) {
    if (error instanceof UnusableStatement || (error as NodeJS.ErrnoException).syscall)
      throw new UsageError(`${path} cannot be read: ${messageOf(error)}`);
    throw error;
  }
  const refusal = refusalOf(list, path, choices);
  if (refusal.length > 0) throw new UsageError(refusal.join('\n'));
  const payees = Array.from(list.payees.values(), ({ details }) => details);
  return { payees, columns: list.columns, leftOut: list.leftOut };
}
