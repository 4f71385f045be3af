import type { PayeeDetails } from '#contracts';
import { UsageError } from '../../failure.js';

export type Field = keyof PayeeDetails;
/** Headings, or positions from 1, that a person chose with `--column`. An empty one says that no column holds the field. */
export type Choices = Readonly<Partial<Record<Field, string>>>;

export interface Header {
  readonly headings: readonly string[];
  readonly columns: Readonly<Partial<Record<Field, number>>>;
  /** Where an export says that a supplier is no longer in use, each with the values that say so. */
  readonly statuses: readonly (readonly [column: number, inactive: RegExp])[];
  /** Columns in which another address would put the account in doubt. */
  readonly unread: readonly number[];
}

export const FIELDS: readonly Field[] = ['id', 'name', 'account', 'rail', 'groups'];
const LONGEST_HEADING_CHARS = 60;

const ID =
  /^(?:payee|supplier|vendor)?id(?:no)?$|^(?:payee|supplier|vendor)(?:no|nr|number|code)$|^contactid$/;
const NAME = /^(?:payee|supplier|vendor)?name$/;
/** The name in QuickBooks, and the id in lists that have a name beside it. */
const PARTY = /^(?:payee|supplier|vendor|(?:supplier|vendor)?displayname)$/;
/** Beside a better column these hold a contact person or a second name. */
const OTHER_NAME = /^(?:contactname|company|companyname|businessname|fullname)$/;
/** "Account no." is missing on purpose: it is the number under which a supplier knows its customer. */
const ACCOUNT =
  /paypal|email|^(?:account|mail|payto|payerid|merchantid|pay(?:out|ment)(?:account|address|id))$/;
/** Xero and QuickBooks export these beside the supplier's own address. */
const COPIED_ADDRESS = /^(?:b?cc|alt|person)(?:email|includein)|^skype|^website/;
const STATUSES: readonly (readonly [heading: RegExp, inactive: RegExp])[] = [
  [/^(?:active|contact|supplier|vendor)?status$/, /^(?:not[ -]?active|inactive|archived|disabled|blocked)$/i],
  [/^(?:is)?(?:inactive|disabled|archived|blocked|hidden|onhold)$/, /^(?:1|y|yes|t|true|x|all|payment)$/i],
  [/^(?:is)?(?:active|enabled)$/, /^(?:0|n|no|f|false)$/i],
];

const folded = (heading: string): string =>
  heading.length > LONGEST_HEADING_CHARS
    ? ''
    : heading
        .normalize('NFKC')
        .toLowerCase()
        .replace('#', 'no')
        .replace(/[^a-z]/g, '');
const asTyped = (heading: string): string =>
  heading
    .normalize('NFKC')
    .toLowerCase()
    .replace(/["*\s]+/g, ' ')
    .trim();

export const namesPayPal = (heading: string): boolean => folded(heading).includes('paypal');
const namesMail = (heading: string): boolean => folded(heading).includes('mail');
export const placesOf = <Item>(items: readonly Item[], isWanted: (item: Item) => boolean): number[] =>
  items.flatMap((item, at) => (isWanted(item) ? [at] : []));

export function readChoices(options: readonly string[]): Choices {
  const choices: Partial<Record<Field, string>> = {};
  for (const option of options) {
    const [, name, heading = ''] = /^([^=]*)=(.*)$/s.exec(option) ?? [];
    const field = FIELDS.find((each) => each === name?.trim().toLowerCase());
    if (!field)
      throw new UsageError(
        `--column takes FIELD=HEADING, such as account="PayPal Address", and not ${JSON.stringify(option)}. The fields are ${FIELDS.join(', ')}.`,
      );
    if (field in choices) throw new UsageError(`--column is given twice for the ${field}.`);
    choices[field] = asTyped(heading) === '' ? '' : heading;
  }
  return choices;
}

export function chosenColumns(cells: readonly string[], choice: string): number[] {
  if (choice === '') return [];
  const named = placesOf(cells, (cell) => asTyped(cell) === asTyped(choice));
  const position = /^\d+$/.test(choice) ? Number(choice) - 1 : -1;
  return named.length === 0 && cells[position]?.trim() ? [position] : named;
}

/** The columns that could hold each field. */
function candidatesIn(cells: readonly string[], choices: Choices): Record<Field, number[]> {
  const chosen = (field: Field): number[] | undefined =>
    choices[field] === undefined ? undefined : chosenColumns(cells, choices[field]);
  const taken = new Set(FIELDS.flatMap((field) => chosen(field) ?? []));
  const headings = cells.map((cell, at) => (taken.has(at) ? '' : folded(cell)));
  const matching = (...patterns: RegExp[]): number[] =>
    placesOf(headings, (heading) => patterns.some((pattern) => pattern.test(heading)));
  const id = chosen('id') ?? matching(ID);
  const names = [id.length > 0 ? matching(NAME) : [], matching(NAME, PARTY), matching(OTHER_NAME)];
  return {
    id,
    name: chosen('name') ?? names.find((each) => each.length > 0) ?? [],
    account:
      chosen('account') ?? placesOf(headings, (each) => ACCOUNT.test(each) && !COPIED_ADDRESS.test(each)),
    rail: chosen('rail') ?? matching(/^rail$/),
    groups: chosen('groups') ?? matching(/^groups?$/),
  };
}

const isNeeded = (field: Field, choices: Choices): boolean =>
  field === 'name' || field === 'account' || Boolean(choices[field]);

export function missingFields(cells: readonly string[], choices: Choices): Field[] {
  const candidates = candidatesIn(cells, choices);
  return FIELDS.filter((field) => isNeeded(field, choices) && candidates[field].length === 0);
}

/** How much a row looks like a header. Of two that name as many fields, the one with more cells does. */
export function headerScore(cells: readonly string[], choices: Choices): number {
  const known = Object.values(candidatesIn(cells, choices)).filter((each) => each.length > 0).length;
  const filled = cells.filter((cell) => cell.trim() !== '').length;
  return known + filled / (filled + 1);
}

export const listed = (headings: readonly string[]): string =>
  headings.map((heading) => JSON.stringify(heading)).join(', ');

function ambiguity(field: Field, at: readonly number[], headings: readonly string[], place: string): string {
  const rivals = at.map((each) => headings[each] ?? '');
  const areAlike = new Set(rivals.map(asTyped)).size < rivals.length;
  const likeliest = rivals.find(namesPayPal) ?? rivals.find(namesMail) ?? rivals[0];
  const example = areAlike ? String((at[0] ?? 0) + 1) : JSON.stringify(likeliest);
  const positions = areAlike ? ` (columns ${at.map((each) => each + 1).join(', ')})` : '';
  return `The header on ${place} has ${at.length === 2 ? 'two' : at.length} columns that could be the ${field}: ${listed(rivals)}${positions}. Choose one, as in --column ${field}=${example}.`;
}

/** No list of headings is complete, so beside a mere "Email" any column may turn out to hold the address that is paid. */
function unreadColumns(headings: readonly string[], candidates: Record<Field, number[]>): number[] {
  const account = headings[candidates.account[0] ?? -1] ?? '';
  if (namesPayPal(account) || !namesMail(account)) return [];
  const read = new Set(Object.values(candidates).flat());
  return placesOf(headings, (heading) => !COPIED_ADDRESS.test(folded(heading))).filter((at) => !read.has(at));
}

/** Undefined if the row is no header. It throws where a field could be in two columns. */
export function readHeader(cells: readonly string[], choices: Choices, place: string): Header | undefined {
  if (missingFields(cells, choices).length > 0) return undefined;
  const candidates = candidatesIn(cells, choices);
  const headings = cells.map((cell) => cell.replace(/\s+/g, ' ').trim());
  const doubts = FIELDS.filter((field) => candidates[field].length > 1);
  if (doubts.length > 0)
    throw new UsageError(
      doubts.map((field) => ambiguity(field, candidates[field], headings, place)).join('\n'),
    );
  return {
    headings,
    columns: Object.fromEntries(FIELDS.flatMap((field) => candidates[field].map((at) => [field, at]))),
    statuses: STATUSES.flatMap(([pattern, inactive]) =>
      placesOf(headings, (heading) => pattern.test(folded(heading))).map((at) => [at, inactive] as const),
    ),
    unread: choices.account ? [] : unreadColumns(headings, candidates),
  };
}

/** Lists that were pasted together repeat their header, perhaps in another order. A supplier named "PayPal" is no header. */
export function mayRepeatHeader(cells: readonly string[], { headings, columns }: Header): boolean {
  const own = cells.map(folded);
  const has = (heading: string | undefined): boolean => own.includes(folded(heading ?? ''));
  const isAlike = Object.values(columns).every((at) => has(headings[at]));
  return isAlike || [ID, NAME].every((pattern) => own.some((heading) => pattern.test(heading)));
}
