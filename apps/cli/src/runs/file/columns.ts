import { columnNamed, dictionary, keyOf } from '#statements';
import { UsageError } from '../../failure.js';
import { chosenColumns, listed, placesOf } from '../../payees/import/columns.js';
import { withoutSigns } from './amounts.js';

/** `name` stands in for `payee`: the id is then made from it, as `outlay payee import` makes one. */
const FIELDS = ['payee', 'name', 'amount', 'invoice', 'memo', 'captureId', 'currency', 'metadata'] as const;
export type Field = (typeof FIELDS)[number] | `metadata.${string}`;

/** The values of `--column`. An empty one says that no column holds the field. */
export type Choices = ReadonlyMap<Field, string>;
export type Candidates = ReadonlyMap<Field, readonly number[]>;

export interface Header {
  readonly line: number;
  /** Up to the last that is filled. */
  readonly headings: readonly string[];
  readonly columns: ReadonlyMap<Field, number>;
}

/** Besides those that PayPal's own files use. */
const HEADINGS = dictionary({
  payeeId: `Payee ID|Payee No|Payee Number|Payee Code|Supplier ID|Supplier No|Supplier Nr|Supplier Number|Supplier Code|Vendor ID|Vendor No
    Vendor Nr|Vendor Number|Vendor Code|Contact ID|Recipient ID|Empfänger-ID|Lieferantennummer|Lieferanten-Nr|Kreditor|Kreditorennummer
    Code fournisseur|N° fournisseur|Código de proveedor|Codice fornitore|Leveranciersnummer`,
  payee: `Payee|Supplier|Vendor|Recipient|Beneficiary|Empfänger|Zahlungsempfänger|Lieferant|Bénéficiaire|Fournisseur|Destinataire
    Beneficiario|Proveedor|Destinatario|Fornitore|Fornecedor|Favorecido|Begunstigde|Ontvanger|Leverancier|Odbiorca|Dostawca|支払先|受取人|收款人`,
  name: 'Payee Name|Supplier Name|Vendor Name|Recipient Name|Full Name|Contact Name',
  id: 'ID',
  amount: 'Sum|To pay|Pay|Payout|Net pay|Gross pay|Total due|Balance due|Open balance|Auszahlung|À payer',
  invoice: `Invoice|Invoice No|Invoice Nr|Inv No|Invoice Ref|Invoice Reference|Bill|Bill No|Bill Number|Rechnung|Rechnungsnr|Rechnungs-Nr
    Facture|N° facture|Factura|Fattura|Numero fattura|Fatura|Factuur|Faktura`,
  memo: 'Memo|Note to payee|Verwendungszweck|Mitteilung|Libellé|Concepto|Causale|Mededeling|Tytuł przelewu',
  captureId: 'Capture|Capture ID',
  currency: 'Currency Code|Ccy|Moneda',
  metadata: 'Metadata',
});
const OF_PAYPAL: Readonly<Record<string, string>> = {
  gross: 'amount',
  net: 'amount',
  total: 'amount',
  amount: 'amount',
  invoice: 'invoice',
  currency: 'currency',
  name: 'name',
};
/** A heading such as "Amount due" or "Nettobetrag". */
const NAMES_AMOUNT = /amount|betrag|montant|bedrag|^import[eo]|^kwota/;
/** Such a column, as "Tax amount", puts another in doubt, but is never taken for what is owed. */
const NAMES_PART = /tax|vat|fee|paid|discount|original|mwst|steuer|skonto|tva|btw|iva$/;
const METADATA = /^metadata\s*[.:]\s*(.+)$/is;
const LONGEST_HEADING_CHARS = 80;

function meaningOf(heading: string): string | undefined {
  if (heading.length > LONGEST_HEADING_CHARS) return undefined;
  const key = METADATA.exec(heading.trim())?.[1];
  if (key) return `metadata.${key}`;
  const bare = withoutSigns(heading)
    .replace('#', ' no')
    .replace(/\bin\W*$/i, '');
  return (
    HEADINGS.get(keyOf(bare)) ??
    OF_PAYPAL[columnNamed(bare) ?? ''] ??
    (NAMES_AMOUNT.test(keyOf(bare)) ? 'amount' : undefined)
  );
}

export function readChoices(options: readonly string[]): Choices {
  const choices = new Map<Field, string>();
  for (const option of options) {
    const [, name = '', heading = ''] = /^([^=]*)=(.*)$/s.exec(option) ?? [];
    const key = METADATA.exec(name.trim())?.[1];
    const field = key ? (`metadata.${key}` as const) : FIELDS.find((each) => keyOf(each) === keyOf(name));
    if (!field)
      throw new UsageError(
        `--column takes FIELD=HEADING, such as amount="Net pay", and not ${JSON.stringify(option)}. The fields are ${FIELDS.join(', ')} and metadata.KEY.`,
      );
    if (choices.has(field)) throw new UsageError(`--column is given twice for the ${field}.`);
    choices.set(field, heading.trim());
  }
  return choices;
}

/** The columns that could hold each field. */
export function candidatesIn(cells: readonly string[], choices: Choices): Candidates {
  const chosen = new Map([...choices].map(([field, choice]) => [field, chosenColumns(cells, choice)]));
  const taken = new Set([...chosen.values()].flat());
  const meanings = cells.map((cell, at) => (taken.has(at) ? undefined : meaningOf(cell)));
  const meaning = (wanted: string): number[] => placesOf(meanings, (each) => each === wanted);
  const keys = meanings.filter((each): each is Field => each?.startsWith('metadata.') ?? false);
  const found = new Map([...FIELDS, ...keys].map((field) => [field, meaning(field)]));
  if (meaning('payeeId').length > 0) found.set('payee', meaning('payeeId'));
  if (choices.get('name')) found.delete('payee');
  if (meaning('amount').every((at) => NAMES_PART.test(keyOf(cells[at] ?? '')))) found.delete('amount');
  // A bare "ID" may number the rows or name the payees. A guess either way could pay the wrong one.
  if (meaning('id').length > 0) found.delete('name');
  for (const [field, places] of chosen) found.set(field, places);
  if (choices.get('payee') || found.get('payee')?.length) found.delete('name');
  return new Map([...found].filter(([, places]) => places.length > 0));
}

/** With `hasDefaultPayee`, a file of refunds needs only their captures. */
export function missingFields(found: Candidates, choices: Choices, hasDefaultPayee: boolean): Field[] {
  const hasPayee = found.has('name') || (hasDefaultPayee && found.has('captureId'));
  const chosen = [...choices].filter(([, choice]) => choice !== '').map(([field]) => field);
  return [...new Set<Field>([...(hasPayee ? [] : (['payee'] as const)), 'amount', ...chosen])].filter(
    (field) => !found.has(field),
  );
}

/** How much a row looks like a header. Of two that name as many fields, the one with more cells does. */
export function headerScore(cells: readonly string[], choices: Choices): number {
  const filled = cells.filter((cell) => cell.trim() !== '').length;
  return candidatesIn(cells, choices).size + filled / (filled + 1);
}

/** It throws where a field could be in two columns. */
export function headerOf(line: number, cells: readonly string[], found: Candidates): Header {
  const headings = cells.map((cell) => cell.replace(/\s+/g, ' ').trim());
  const doubts = [...found]
    .filter(([, places]) => places.length > 1)
    .map(([field, places]) => {
      const rivals = places.map((at) => headings[at] ?? '');
      const options =
        new Set(rivals).size < rivals.length
          ? places.map((at) => at + 1)
          : rivals.map((each) => JSON.stringify(each));
      return `The header on line ${line} has ${places.length} columns that could be the ${field}: ${listed(rivals)}. Choose one, with ${options.map((each) => `--column ${field}=${each}`).join(' or ')}.`;
    });
  if (doubts.length > 0) throw new UsageError(doubts.join('\n'));
  return {
    line,
    headings: headings.slice(0, headings.findLastIndex(Boolean) + 1),
    columns: new Map([...found].map(([field, [at = 0]]) => [field, at])),
  };
}
