import { UnusableStatement } from '../statement.js';
import { dictionary, keyOf, quoted } from '../words.js';

/** In English, German, French, Spanish, Italian and Portuguese, and then as STL and TRR reports name them. */
const NAMES = {
  date: 'Date|Datum|Fecha|Data|Transaction Completion Date',
  started: 'Transaction Initiation Date',
  time: 'Time|Uhrzeit|Zeit|Heure|Hora|Orario|Ora',
  zone: 'Time Zone|Zeitzone|Fuseau horaire|Zona horaria|Fuso orario|Fuso horário',
  name: 'Name|Nom|Nombre|Nome|Consumer Business Name',
  type: 'Type|Typ|Tipo',
  description: 'Description|Beschreibung|Descripción|Descrizione|Descrição',
  code: 'Transaction Event Code|Transaktionsereigniscode|Code de transaction',
  status: 'Status|État|Statut|Estado|Stato|Transactional Status',
  currency: 'Currency|Währung|Devise|Divisa|Valuta|Moeda|Gross Transaction Currency',
  gross: 'Gross|Brutto|Avant commission|Brut|Bruto|Lordo|Valor bruto|Gross Transaction Amount',
  amount: 'Amount|Betrag|Montant|Importe|Importo|Valor',
  direction: 'Transaction Debit or Credit',
  fee: 'Fee|Gebühr|Entgelt|Commission|Frais|Comisión|Tarifa|Tariffa|Fee Amount',
  feeDirection: 'Fee Debit or Credit',
  feeCurrency: 'Fee Currency',
  net: 'Net|Netto|Neto|Líquido',
  from: `From Email Address|Absender E-Mail-Adresse|Von E-Mail-Adresse|De l'adresse email|Adresse email de l'expéditeur
    Correo electrónico del remitente|Indirizzo email mittente|Do e-mail|De e-mail`,
  to: `To Email Address|Empfänger E-Mail-Adresse|An E-Mail-Adresse|À l'adresse email|Adresse email du destinataire
    Correo electrónico del destinatario|Indirizzo email destinatario|Para e-mail`,
  counterparty: "Payer's Account ID",
  id: `Transaction ID|Transaktionscode|Transactionscode|Numéro de transaction|N° de transaction|Id. de transacción
    Codice transazione|ID da transação`,
  related: `Reference Txn ID|Zugehöriger Transaktionscode|Txn-Referenzkennung|Numéro de la transaction de référence
    Id. de referencia de trans.|Codice transazione di riferimento|ID txn. de referência|PayPal Reference ID`,
  invoice: `Invoice Number|Invoice ID|Rechnungsnummer|Numéro de facture|Identifiant de facture|Número de factura
    Id. de factura|N° ordine commerciante|Número da fatura`,
  custom: `Custom Number|Zollnummer|Individuelle Nummer|Numéro de client|Número personalizado|Numero personalizzato
    Custom Field`,
  balance: 'Balance|Guthaben|Solde|Saldo',
  impact: 'Balance Impact|Auswirkung auf Guthaben|Impact sur le solde',
} as const;

export type Column = keyof typeof NAMES;

/** Where each column is. */
export type Columns = Readonly<Partial<Record<Column, number>>>;

const COLUMNS = dictionary<Column>(NAMES);

export const columnNamed = (name: string): Column | undefined =>
  name.length > 80 ? undefined : COLUMNS.get(keyOf(name));

export function knownColumnsIn(cells: readonly string[]): number {
  return new Set(cells.map(columnNamed).filter((column) => column !== undefined)).size;
}

const DECISIVE: readonly Column[] = ['date', 'currency', 'gross', 'id'];

export function columnsOf(header: readonly string[]): Columns {
  const found: Partial<Record<Column, number>> = {};
  for (const [index, name] of header.entries()) {
    const column = columnNamed(name);
    if (column && column in found && DECISIVE.includes(column))
      throw new UnusableStatement(
        `The header has the column ${quoted(name)} twice. Remove the one that is not PayPal's.`,
      );
    if (column) found[column] ??= index;
  }
  return {
    ...found,
    gross: found.gross ?? found.amount,
    type: found.type ?? found.description ?? found.code,
  };
}

/** A cell's text, without the padding and the guards against conversion that spreadsheets add. */
export function cellAt(cells: readonly string[], index: number | undefined): string {
  const text = index === undefined ? '' : (cells[index] ?? '').trim();
  return text.startsWith('="') && text.endsWith('"') ? text.slice(2, -1) : text;
}

export const isFilled = (cell: string): boolean => /[^\s\p{Cc}]/u.test(cell);
