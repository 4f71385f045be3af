import { parseWith, PayeeDetails } from '#contracts';
import { newAccountErrors } from '#spending';
import type { Line } from '#statements';
import { accountProblem, bareAccount, idFromName, isRoundedNumber, unguarded } from './cells.js';
import type { Field, Header } from './columns.js';
import { strayQuoteIn } from './quotes.js';

export type RowOmission = 'hidden_row' | 'inactive' | 'no_account' | 'footer';

export type Row =
  | { readonly kind: 'payee'; readonly details: PayeeDetails }
  | { readonly kind: 'left_out'; readonly reason: RowOmission; readonly text: string }
  | { readonly kind: 'bad'; readonly problem: string };

export const FORMULA_ERROR = /^#(?:N\/A|NV|[A-Z/0]+[!?])$/;
/** A report ends with a total, a page number or the time at which it was made. */
export const FOOTER =
  /^(?:(?:grand )?totals?(?::| for\b| \(?\d|$)|page \d|(?:generated|exported|printed) )|\d:\d\d|[ ./-]20\d\d$|^20\d\d-\d\d-\d\d$/i;

const cellOf = (cells: readonly string[], { columns }: Header, field: Field): string =>
  unguarded(cells[columns[field] ?? -1]);

/** An accounting program exports every contact, also those without an address. In a list with ids, each row is meant to be paid. */
function omissionOf({ cells, hidden }: Line, header: Header): RowOmission | undefined {
  if (hidden) return 'hidden_row';
  if (header.statuses.some(([at, inactive]) => inactive.test(unguarded(cells[at])))) return 'inactive';
  const [first = '', ...others] = cells.map((cell) => cell.trim()).filter(Boolean);
  const isAlone = others.every((cell) => !/\p{L}/u.test(cell)) && !first.includes('@');
  if (isAlone && FOOTER.test(first)) return 'footer';
  const hasNoAddress = cellOf(cells, header, 'account') === '' && cells.length <= header.headings.length;
  return hasNoAddress && header.columns.id === undefined ? 'no_account' : undefined;
}

function rivalAddress(cells: readonly string[], header: Header): string | undefined {
  const account = bareAccount(cellOf(cells, header, 'account')).toLowerCase();
  const at = header.unread.find((each) => {
    const other = bareAccount(unguarded(cells[each])).toLowerCase();
    return other !== account && /^[^\s@]+@[^\s@]+$/.test(other);
  });
  if (at === undefined) return undefined;
  const [own, other] = [header.columns.account ?? -1, at].map((each) =>
    header.headings[each] ? JSON.stringify(header.headings[each]) : String(each + 1),
  );
  return `the columns ${own} and ${other} hold different addresses. Choose one, with --column account=${own} or --column account=${other}.`;
}

function payeeIn(cells: readonly string[], header: Header, defaultGroups: readonly string[]): Row {
  const cell = (field: Field): string => cellOf(cells, header, field);
  const bad = (problem: string): Row => ({ kind: 'bad', problem });
  if (cells.slice(header.headings.length).some((extra) => extra.trim() !== ''))
    return bad('it has more cells than the header. Put a value with a comma in quotes.');
  const name = cell('name').replace(/\s+/g, ' ');
  if (/\p{Cc}/u.test(name))
    return bad(`its name ${JSON.stringify(name)} has a control character. Remove it.`);
  const id = header.columns.id === undefined ? idFromName(name) : cell('id');
  if (id === '' && header.columns.id === undefined)
    return bad(`its name ${JSON.stringify(name)} has no letter or digit from which to make an id.`);
  const failed = [id, name].find((each) => FORMULA_ERROR.test(each));
  if (failed) return bad(`it holds the spreadsheet's error ${failed}. Fix the formula, and export it again.`);
  if (isRoundedNumber(id))
    return bad(
      `id ${id} is a number that a spreadsheet has rounded. Format the column as text, and export it again.`,
    );
  const problem =
    accountProblem(cell('account'), header.headings[header.columns.account ?? -1] ?? '') ??
    rivalAddress(cells, header);
  if (problem) return bad(problem);
  const groups = cell('groups')
    .split(/[,;|\n]/)
    .map((group) => group.trim())
    .filter(Boolean);
  const parsed = parseWith(PayeeDetails, {
    id,
    name,
    rail: cell('rail').toLowerCase() || 'payout',
    account: bareAccount(cell('account')),
    groups: groups.length > 0 ? groups : defaultGroups,
  });
  const errors = parsed.ok ? newAccountErrors(parsed.value.account, 'account') : parsed.errors;
  if (parsed.ok && errors.length === 0) return { kind: 'payee', details: parsed.value };
  return bad(
    errors
      .map(({ field, message }) => `${field} ${message}${field === 'groups' ? ', or give --group' : ''}.`)
      .join(' '),
  );
}

export const swallowedRowsIn = (line: Line, header: Header): string | undefined =>
  strayQuoteIn(line, (cells) => /\S@\S|^[A-Z\d]{13}$/.test(cellOf(cells, header, 'account')));

/** What a filled row below a header is. `groups` serves where it has none. */
export function readRow(line: Line, header: Header, groups: readonly string[]): Row {
  const reason = omissionOf(line, header);
  if (!reason) return payeeIn(line.cells, header, groups);
  const text = cellOf(line.cells, header, 'name') || unguarded(line.cells.find((cell) => cell.trim() !== ''));
  return { kind: 'left_out', reason, text };
}
