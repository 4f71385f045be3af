import { parseWith, PayeeDetails } from '#contracts';
import { newAccountErrors } from '#mandate-rules';
import { UnusableStatement, withTables, type Line, type Table } from '#statements';
import { messageOf, UsageError } from '../failure.js';

type Column = keyof PayeeDetails;

const MAX_PAYEES = 200_000;
const TITLE_ROWS = 10;
const PROBLEMS_SHOWN = 20;

const HEADINGS: Readonly<Record<Column, readonly string[]>> = {
  id: ['id', 'payeeid', 'supplierid', 'vendorid'],
  name: ['name', 'payeename', 'suppliername', 'vendorname'],
  account: ['account', 'paypalaccount', 'email', 'emailaddress', 'paypalemail'],
  rail: ['rail'],
  groups: ['groups', 'group'],
};

function columnOf(heading: string): Column | undefined {
  const folded = heading.toLowerCase().replace(/[^a-z]/g, '');
  return (Object.keys(HEADINGS) as Column[]).find((column) => HEADINGS[column].includes(folded));
}

const knownColumnsIn = (cells: readonly string[]): number =>
  new Set(cells.flatMap((cell) => columnOf(cell) ?? [])).size;

/** Reads suppliers from CSV or xlsx. With one bad row it gives none, and names the rows. `groups` serves where a row has none. */
export async function readPayeeFile(path: string, groups: readonly string[]): Promise<PayeeDetails[]> {
  const reader = new PayeeReader(groups);
  try {
    await withTables(
      path,
      async (tables) => {
        for (const table of tables) await reader.read(table);
      },
      knownColumnsIn,
    );
  } catch (error) {
    if (error instanceof UnusableStatement || (error as NodeJS.ErrnoException).syscall)
      throw new UsageError(`${path} cannot be read: ${messageOf(error)}`);
    throw error;
  }
  const { problems, payees, hasHeader } = reader;
  if (!hasHeader)
    throw new UsageError(
      `${path} has no header row with the columns id, name and account. It may also have rail and groups.`,
    );
  if (problems.length === 0 && payees.size === 0)
    throw new UsageError(`${path} has no payees below its header.`);
  if (problems.length === 0) return [...payees.values()].map(({ details }) => details);
  const more = problems.length > PROBLEMS_SHOWN ? [`And ${problems.length - PROBLEMS_SHOWN} more.`] : [];
  throw new UsageError(
    [
      ...problems.slice(0, PROBLEMS_SHOWN).map((problem) => `${path}, ${problem}`),
      ...more,
      'Nothing was imported.',
    ].join('\n'),
  );
}

class PayeeReader {
  readonly payees = new Map<string, { details: PayeeDetails; place: string }>();
  readonly problems: string[] = [];
  hasHeader = false;

  constructor(private readonly groups: readonly string[]) {}

  /** A sheet with no header, such as one of notes, is passed over. */
  async read(table: Table): Promise<void> {
    let header: (Column | undefined)[] | undefined;
    let titles = 0;
    for await (const lines of table.lines()) {
      for (const line of lines.filter(({ cells }) => cells.some((cell) => cell.trim() !== ''))) {
        const place = `${table.name ? `${table.name}, ` : ''}line ${line.number}`;
        const columns =
          line.cells.length < 100 && line.cells.some((cell) => columnOf(cell) === 'id')
            ? line.cells.map(columnOf)
            : [];
        if ((['id', 'name', 'account'] as const).every((column) => columns.includes(column)))
          header = this.checked(columns, place);
        else if (header) this.take(header, line, place);
        else if (++titles > TITLE_ROWS) return;
      }
    }
  }

  private checked(columns: (Column | undefined)[], place: string): (Column | undefined)[] {
    this.hasHeader = true;
    const twice = columns.find((column, index) => column && columns.indexOf(column) < index);
    if (twice)
      throw new UsageError(
        `The header on ${place} has two columns that could be the ${twice}. Rename or remove one.`,
      );
    return columns;
  }

  private take(header: readonly (Column | undefined)[], { cells }: Line, place: string): void {
    const cell = (column: Column): string => cells[header.indexOf(column)]?.trim() ?? '';
    const groups = cell('groups')
      .split(/[,;|\n]/)
      .map((group) => group.trim())
      .filter(Boolean);
    const parsed = parseWith(PayeeDetails, {
      id: cell('id'),
      name: cell('name').replace(/\s+/g, ' '),
      rail: cell('rail').toLowerCase() || 'payout',
      account: cell('account'),
      groups: groups.length > 0 ? groups : this.groups,
    });
    const errors = parsed.ok ? newAccountErrors(parsed.value.account, 'account') : parsed.errors;
    const earlier = this.payees.get(cell('id'));
    if (cells.slice(header.length).some((extra) => extra.trim() !== ''))
      this.problems.push(`${place}: it has more cells than the header. Put a value with a comma in quotes.`);
    else if (!parsed.ok || errors.length > 0)
      this.problems.push(
        `${place}: ${errors.map(({ field, message }) => `${field} ${message}${field === 'groups' ? ', or give --group' : ''}.`).join(' ')}`,
      );
    else if (!earlier) this.payees.set(parsed.value.id, { details: parsed.value, place });
    else if (JSON.stringify(earlier.details) !== JSON.stringify(parsed.value))
      this.problems.push(`${place}: its id is also on ${earlier.place}, with other details.`);
    if (this.payees.size + this.problems.length > MAX_PAYEES)
      throw new UsageError(`A file may hold ${MAX_PAYEES} payees. Split it.`);
  }
}
