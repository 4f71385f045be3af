import { parseWith, RunItemRequest } from '#contracts';
import { formatAmount, type Cents } from '#money';
import { readInvoiceNumber } from '#spending';
import { quotedCell, type Line } from '#statements';
import { isRoundedNumber, unguarded } from '../../payees/import/cells.js';
import { FORMULA_ERROR } from '../../payees/import/rows.js';
import { standsFor } from './amounts.js';
import type { Field, Header } from './columns.js';

/** A Japanese or Chinese keyboard types wide digits. NFKC would also make 1999 of 19⁹⁹. */
const narrowed = (text: string): string => text.replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize('NFKC'));

export const amountCellOf = (
  { cells, numeric }: Line,
  { columns }: Header,
): { text: string; isNumeric: boolean } => {
  const at = columns.get('amount') ?? -1;
  return { text: narrowed(unguarded(cells[at])), isNumeric: numeric?.includes(at) ?? false };
};

export function textIn({ cells, numeric }: Line, { columns }: Header, field: Field): string {
  const at = columns.get(field) ?? -1;
  const text = unguarded(cells[at]);
  // A sheet's 2027.001 is given a fourth decimal, so that no amount is misread.
  return numeric?.includes(at) ? text.replace(/(?<=\.\d{3})0$/, '') : text;
}

function metadataIn(line: Line, header: Header): unknown {
  const pairs = [...header.columns.keys()]
    .filter((field) => field.startsWith('metadata.'))
    .map((field) => [field.slice('metadata.'.length), textIn(line, header, field)])
    .filter(([, value]) => value !== '');
  const json = textIn(line, header, 'metadata');
  if (json === '') return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
  try {
    return json.startsWith('{') ? { ...(JSON.parse(json) as object), ...Object.fromEntries(pairs) } : null;
  } catch {
    return null;
  }
}

export function itemIn(
  line: Line,
  { header, currency }: { readonly header: Header; readonly currency: string },
  payee: string,
  cents: Cents,
): RunItemRequest | string {
  const text = (field: Field): string | undefined => textIn(line, header, field) || undefined;
  const [invoice, captureId, stated, memo] = [
    text('invoice'),
    text('captureId'),
    text('currency'),
    text('memo')?.replace(/\s+/g, ' '),
  ];
  if (stated && !standsFor(narrowed(stated), currency))
    return `its currency is ${quotedCell(stated)}, and the run's is ${currency}. Put this row in another run.`;
  const failed = [text('name'), payee, invoice, captureId, memo].find(
    (each) => each && FORMULA_ERROR.test(each),
  );
  if (failed) return `it holds the spreadsheet's error ${failed}. Fix the formula.`;
  const rounded = [payee, invoice, captureId].find((each) => each && isRoundedNumber(each));
  if (rounded)
    return `${rounded} is a number that a spreadsheet has rounded. Format the column as text, and enter it again.`;
  if (invoice && !readInvoiceNumber(invoice))
    return `invoice ${quotedCell(invoice)} is not the number of an invoice. Leave the cell empty if there is none.`;
  const metadata = metadataIn(line, header);
  if (metadata === null)
    return 'its metadata is not a JSON object. To keep the column under one key, give --column metadata.KEY=HEADING.';
  const parsed = parseWith(RunItemRequest, {
    line: line.number,
    payee,
    amount: formatAmount(cents, currency),
    ...(invoice && { invoice }),
    ...(memo && { memo }),
    ...(captureId && { captureId }),
    ...(metadata !== undefined && { metadata }),
  });
  return parsed.ok
    ? parsed.value
    : parsed.errors.map(({ field, message }) => `${field} ${message}.`).join(' ');
}
