import { UnusableStatement } from '../statement.js';
import { dictionary, keyOf, quoted } from '../words.js';

export const LANGUAGES =
  'English, German, French, Spanish, Italian, Portuguese, Dutch, Polish, Japanese and Chinese';

/** In each of those languages, and as STL and TRR reports name them. */
const NAMES = {
  date: 'Date|Datum|Fecha|Data|日付|Transaction Completion Date|日期',
  started: 'Transaction Initiation Date',
  time: 'Time|Uhrzeit|Zeit|Heure|Hora|Orario|Ora|Tijd|Godzina|時間|時刻|时间',
  zone: `Time Zone|Zeitzone|Fuseau horaire|Zona horaria|Fuso orario|Fuso horário|Tijdzone|Strefa czasowa|タイムゾーン
    时区|時區`,
  name: 'Name|Nom|Nombre|Nome|Naam|Nazwa|名前|Consumer Business Name|名称|姓名|名稱',
  type: 'Type|Typ|Tipo|タイプ|类型|類型|交易类型|交易類型',
  description:
    'Description|Beschreibung|Descripción|Descrizione|Descrição|Omschrijving|Opis|説明|说明|描述|說明',
  code: `Transaction Event Code|Transaktionsereigniscode|Code de transaction
    Code d'événement de transaction|Código do evento da transação|Código de evento da transação|交易事件代码|交易事件代碼`,
  status: 'Status|État|Statut|Estado|Stato|ステータス|Transactional Status|Situação|状态|狀態',
  currency: `Currency|Währung|Devise|Divisa|Valuta|Moeda|Waluta|通貨|Gross Transaction Currency
    币种|货币|幣別|幣種|貨幣`,
  gross: `Gross|Brutto|Avant commission|Brut|Bruto|Lordo|Valor bruto|合計|Gross Transaction Amount
    Montant brut|Valor ilíquido|Ilíquido|总额|总金额|總額|總金額`,
  amount: 'Amount|Betrag|Montant|Importe|Importo|Valor|Bedrag|Kwota|金額|Montante|金额',
  direction: 'Transaction Debit or Credit',
  fee: `Fee|Fees|Gebühr|Gebühren|Entgelt|Commission|Frais|Comisión|Comisiones|Tarifa|Tarifas|Tariffa|Tariffe|Kosten
    Opłata|Opłaty|手数料|Fee Amount
    Taxa|Taxas|Comissão|Comissões|费用|手续费|費用|手續費|交易手續費`,
  feeDirection: 'Fee Debit or Credit',
  feeCurrency: 'Fee Currency',
  net: 'Net|Netto|Neto|Líquido|正味|Montant net|Valor líquido|净额|净金额|淨額|淨金額',
  total: 'Total|Summe|Gesamt|Totale|Totaal|Suma|总计|合计|總計',
  from: `From Email Address|Absender E-Mail-Adresse|Von E-Mail-Adresse|De l'adresse email|Adresse email de l'expéditeur
    Correo electrónico del remitente|Indirizzo email mittente|Do e-mail|De e-mail|Van e-mailadres|Z adresu e-mail
    送信者メールアドレス
    De l'adresse électronique|Adresse de courriel de l'expéditeur|Do endereço de e-mail|De endereço de e-mail
    E-mail do remetente|Endereço de e-mail do remetente|发件人邮箱地址|发件人邮箱|发件人电子邮件地址|付款人邮箱地址
    寄件者電子郵件地址|寄件人電子郵件地址|付款人電子郵件地址|寄件人電郵地址`,
  to: `To Email Address|Empfänger E-Mail-Adresse|An E-Mail-Adresse|À l'adresse email|Adresse email du destinataire
    Correo electrónico del destinatario|Indirizzo email destinatario|Para e-mail|Naar e-mailadres|Na adres e-mail
    受信者メールアドレス
    À l'adresse électronique|Adresse de courriel du destinataire|Para o e-mail|Para o endereço de e-mail|Para endereço de e-mail
    E-mail do destinatário|Endereço de e-mail do destinatário|收件人邮箱地址|收件人邮箱|收件人电子邮件地址|收款人邮箱地址
    收件者電子郵件地址|收件人電子郵件地址|收款人電子郵件地址|收件人電郵地址`,
  counterparty: "Payer's Account ID",
  id: `Transaction ID|Transaktionscode|Transactionscode|Numéro de transaction|N° de transaction|Id. de transacción
    Codice transazione|ID da transação|Transactiereferentie|Numer transakcji|取引ID
    Identifiant de transaction|Identifiant de la transaction|ID de transaction|Numéro de la transaction|ID de transação
    Código da transação|Identificação da transação|交易号|交易编号|交易ID|交易號|交易編號|交易序號|交易識別碼`,
  related: `Reference Txn ID|Zugehöriger Transaktionscode|Txn-Referenzkennung|Numéro de la transaction de référence
    Id. de referencia de trans.|Id. de referencia de la transacción|Codice transazione di riferimento
    ID txn. de referência|Pomocniczy numer transakcji|リファレンストランザクションID|参照取引ID|PayPal Reference ID
    Numéro de transaction de référence|N° de transaction de référence|Identifiant de la transaction de référence
    ID da transação de referência|ID de referência da transação|ID de transação de referência|参考交易号|参考交易ID
    參考交易號|參考交易ID|參考交易編號|參考交易序號`,
  invoice: `Invoice Number|Invoice ID|Rechnungsnummer|Numéro de facture|Identifiant de facture|Número de factura
    Id. de factura|N.° de formato de pago|N° ordine commerciante|Número da fatura|Factuurnummer|Numer faktury|請求書番号
    N° de facture|ID da fatura|Número de fatura|账单号|账单编号|发票号|帳單號碼|帳單編號|發票號碼|發票編號`,
  custom: `Custom Number|Zollnummer|Individuelle Nummer|Numéro de client|Número personalizado|Numero personalizzato
    Numer niestandardowy|カスタム番号|Custom Field
    Numéro personnalisé|自定义号码|自定义编号|自訂號碼|自訂編號`,
  balance: 'Balance|Guthaben|Solde|Saldo|残高|余额|餘額',
  impact: `Balance Impact|Auswirkung auf Guthaben|Impact sur le solde|Repercusiones en el saldo|Impatto sul saldo
    Impacto no saldo|Effect op saldo|Wpływ na saldo|残高への影響
    Incidence sur le solde|Impacto sobre o saldo|Impacto do saldo|Efeito no saldo|余额影响|对余额的影响|餘額影響|對餘額的影響`,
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
