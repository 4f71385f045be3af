import { FIELDS, listed, missingFields, type Choices } from './columns.js';
import type { ColumnsRead, LeftOut, NearHeader } from './payee-list.js';

const PLACES_SHOWN = 10;
const HEADINGS_SHOWN = 80;
const TEXT_SHOWN_CHARS = 80;

const OMISSIONS: Readonly<Record<LeftOut['reason'], string>> = {
  hidden_sheet: 'the sheet is hidden',
  no_header: 'no header was found',
  hidden_row: 'the row is hidden or filtered out',
  inactive: 'the supplier is not active',
  no_account: 'the row has no account',
  footer: 'the row is a footer',
};

function describeColumns(read: ColumnsRead): string {
  const sources = FIELDS.flatMap((field) => {
    if (read[field] !== null) return `${field} from ${JSON.stringify(read[field])}`;
    return field === 'id' ? 'id made from the name' : [];
  });
  return `Columns read (${read.place}): ${sources.join(', ')}.`;
}

function describeLeftOut(leftOut: readonly LeftOut[]): string[] {
  return Object.entries(OMISSIONS).flatMap(([reason, why]) => {
    const all = leftOut.filter((each) => each.reason === reason);
    const places = all
      .slice(0, PLACES_SHOWN)
      .map(({ place, text }) =>
        text ? `${place} (${JSON.stringify(text.slice(0, TEXT_SHOWN_CHARS))})` : place,
      );
    const more = all.length > PLACES_SHOWN ? `; and ${all.length - PLACES_SHOWN} more` : '';
    return all.length === 0 ? [] : `Left out, because ${why}: ${places.join('; ')}${more}.`;
  });
}

export const describeReading = (list: {
  readonly columns: readonly ColumnsRead[];
  readonly leftOut: readonly LeftOut[];
}): string[] => [...list.columns.map(describeColumns), ...describeLeftOut(list.leftOut)];

export function describeMissingHeader(
  path: string,
  near: NearHeader | undefined,
  choices: Choices,
): string[] {
  if (!near)
    return [
      `${path} has no header row. It needs the columns name and account, and may have id, rail and groups.`,
    ];
  const missing = missingFields(near.cells, choices);
  const wanted = missing.map((field) =>
    choices[field] ? `${JSON.stringify(choices[field])} for the ${field}` : `for the ${field}`,
  );
  const headings = near.cells.map((cell) => cell.trim().slice(0, TEXT_SHOWN_CHARS)).filter(Boolean);
  return [
    `${path} has no column ${wanted.join(', and none ')}.`,
    `The headings on ${near.place} are ${listed(headings.slice(0, HEADINGS_SHOWN))}.`,
    ...(missing.includes('account')
      ? [
          'The account is the e-mail address or PayPal id that is paid, and never a customer or bank account number.',
        ]
      : []),
    `To read a column of another name, give ${missing.map((field) => `--column ${field}=HEADING`).join(' ')}.`,
  ];
}
