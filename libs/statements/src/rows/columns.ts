import { UnusableStatement } from '../statement.js';
import { dictionary, keyOf, quoted } from '../words.js';

export const LANGUAGES = 'English, German, French, Spanish, Italian, Portuguese, Dutch, Polish or Japanese';

/** In each of those languages, and as STL and TRR reports name them. */
const NAMES = {
  date: 'Date|Datum|Fecha|Data|日付|Transaction Completion Date',
  started: 'Transaction Initiation Date',
  time: 'Time|Uhrzeit|Zeit|Heure|Hora|Orario|Ora|Tijd|Godzina|時間|時刻',
  zone: 'Time Zone|Zeitzone|Fuseau horaire|Zona horaria|Fuso orario|Fuso horário|Tijdzone|Strefa czasowa|タイムゾーン',
  name: 'Name|Nom|Nombre|Nome|Naam|Nazwa|名前|Consumer Business Name',
  type: 'Type|Typ|Tipo|タイプ',
  description: 'Description|Beschreibung|Descripción|Descrizione|Descrição|Omschrijving|Opis|説明',
  code: 'Transaction Event Code|Transaktionsereigniscode|Code de transaction',
  status: 'Status|État|Statut|Estado|Stato|ステータス|Transactional Status',
  currency: 'Currency|Währung|Devise|Divisa|Valuta|Moeda|Waluta|通貨|Gross Transaction Currency',
  gross: 'Gross|Brutto|Avant commission|Brut|Bruto|Lordo|Valor bruto|合計|Gross Transaction Amount',
  amount: 'Amount|Betrag|Montant|Importe|Importo|Valor|Bedrag|Kwota|金額',
  direction: 'Transaction Debit or Credit',
  fee: `Fee|Fees|Gebühr|Gebühren|Entgelt|Commission|Frais|Comisión|Comisiones|Tarifa|Tarifas|Tariffa|Tariffe|Kosten
    Opłata|Opłaty|手数料|Fee Amount`,
  feeDirection: 'Fee Debit or Credit',
  feeCurrency: 'Fee Currency',
  net: 'Net|Netto|Neto|Líquido|正味',
  total: 'Total|Summe|Gesamt|Totale|Totaal|Suma',
  from: `From Email Address|Absender E-Mail-Adresse|Von E-Mail-Adresse|De l'adresse email|Adresse email de l'expéditeur
    Correo electrónico del remitente|Indirizzo email mittente|Do e-mail|De e-mail|Van e-mailadres|Z adresu e-mail
    送信者メールアドレス`,
  to: `To Email Address|Empfänger E-Mail-Adresse|An E-Mail-Adresse|À l'adresse email|Adresse email du destinataire
    Correo electrónico del destinatario|Indirizzo email destinatario|Para e-mail|Naar e-mailadres|Na adres e-mail
    受信者メールアドレス`,
  counterparty: "Payer's Account ID",
  id: `Transaction ID|Transaktionscode|Transactionscode|Numéro de transaction|N° de transaction|Id. de transacción
    Codice transazione|ID da transação|Transactiereferentie|Numer transakcji|取引ID`,
  related: `Reference Txn ID|Zugehöriger Transaktionscode|Txn-Referenzkennung|Numéro de la transaction de référence
    Id. de referencia de trans.|Id. de referencia de la transacción|Codice transazione di riferimento
    ID txn. de referência|Pomocniczy numer transakcji|リファレンストランザクションID|参照取引ID|PayPal Reference ID`,
  invoice: `Invoice Number|Invoice ID|Rechnungsnummer|Numéro de facture|Identifiant de facture|Número de factura
    Id. de factura|N.° de formato de pago|N° ordine commerciante|Número da fatura|Factuurnummer|Numer faktury|請求書番号`,
  custom: `Custom Number|Zollnummer|Individuelle Nummer|Numéro de client|Número personalizado|Numero personalizzato
    Numer niestandardowy|カスタム番号|Custom Field`,
  balance: 'Balance|Guthaben|Solde|Saldo|残高',
  impact: `Balance Impact|Auswirkung auf Guthaben|Impact sur le solde|Repercusiones en el saldo|Impatto sul saldo
    Impacto no saldo|Effect op saldo|Wpływ na saldo|残高への影響`,
} as const;

export type Column = keyof typeof NAMES;

/** Where each column is. */
export type Columns = Readonly<Partial<Record<Column, number>>>;

const COLUMNS = dictionary<Column>(NAMES);

export const columnNamed = (name: string): Column | undefined =>
  name === '' || name.length > 80 ? undefined : COLUMNS.get(keyOf(name));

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
    // A personal account's download has Amount, Fees and Total.
    net: found.net ?? (found.gross === undefined ? found.total : undefined),
    type: found.type ?? found.description ?? found.code,
  };
}

/** A cell's text, without the padding and the guards against conversion that spreadsheets add. */
export function cellAt(cells: readonly string[], index: number | undefined): string {
  const text = index === undefined ? '' : (cells[index] ?? '').trim();
  return text.startsWith('="') && text.endsWith('"') ? text.slice(2, -1) : text;
}

export const isFilled = (cell: string): boolean => cell !== '' && /[^\s\p{Cc}]/u.test(cell);
