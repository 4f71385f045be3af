export const COLUMNS =
  'date time zone name type status currency gross fee net to id related invoice balance impact'.split(' ');
export const WORDS =
  'payment refund withdrawal fee conversion funding reversal hold memo S P V debit credit'.split(' ');

/** For each language, the names of `COLUMNS` and then of `WORDS`. */
export const LANGUAGES: string[][][] = [
  `Date|Time|TimeZone|Name|Type|Status|Currency|Gross|Fee|Net|To Email Address|Transaction ID|Reference Txn ID|Invoice Number|Balance|Balance Impact
  General Payment|Payment Refund|General Withdrawal|Dispute Fee|General Currency Conversion|General Card Deposit|Payment Reversal|Reserve Hold|General Authorization|Completed|Pending|Returned|Debit|Credit`,
  `Datum|Uhrzeit|Zeitzone|Name|Typ|Status|Währung|Brutto|Gebühr|Netto|Empfänger E-Mail-Adresse|Transaktionscode|Zugehöriger Transaktionscode|Rechnungsnummer|Guthaben|Auswirkung auf Guthaben
  Handyzahlung|Rückzahlung|Allgemeine Abbuchung|Konfliktgebühr|Währungsumrechnung durch Nutzer|Bankgutschrift auf PayPal-Konto|Rückbuchung|Guthabeneinbehaltung für Konfliktlösung|Allgemeine Autorisierung|Abgeschlossen|Ausstehend|Zurückgebucht|Soll|Haben`,
  `Date|Heure|Fuseau horaire|Nom|Type|État|Devise|Avant commission|Commission|Net|À l'adresse email|Numéro de transaction|Numéro de la transaction de référence|Numéro de facture|Solde|Impact sur le solde
  Paiement express|Remboursement de paiement|Virement standard|Frais de litige|Conversion de devise standard|Virement bancaire sur le compte PayPal|Annulation de paiement|Suspension de paiement|Autorisation standard|Terminé|En attente|Retourné|Débit|Crédit`,
  `Fecha|Hora|Zona horaria|Nombre|Tipo|Estado|Divisa|Bruto|Comisión|Neto|Correo electrónico del destinatario|Id. de transacción|Id. de referencia de trans.|Número de factura|Saldo|Repercusiones en el saldo
  Pago general|Reembolso de pago|Retirada general|Comisión por disputa|Conversión de divisas general|Depósito bancario en cuenta PayPal|Contracargo|Retención de pago|Autorización general|Completado|Pendiente|Devuelto|Cargo|Crédito`,
  `Data|Orario|Fuso orario|Nome|Tipo|Stato|Valuta|Lordo|Tariffa|Netto|Indirizzo email destinatario|Codice transazione|Codice transazione di riferimento|N° ordine commerciante|Saldo|Impatto sul saldo
  Pagamento generico|Rimborso di pagamento|Trasferimento avviato dall'utente|Tariffa chargeback|Conversione di valuta generica|Bonifico bancario sul conto PayPal|Storno di pagamento|Blocco saldo per revisione contestazione|Autorizzazione generica|Completata|In sospeso|Stornato|Addebito|Accredito`,
  `Data|Hora|Fuso horário|Nome|Tipo|Status|Moeda|Valor bruto|Tarifa|Líquido|Para e-mail|ID da transação|ID txn. de referência|Número da fatura|Saldo|Impacto no saldo
  Pagamento geral|Reembolso de pagamento|Retirada geral|Tarifa de chargeback|Conversão de moeda geral|Depósito bancário na conta do PayPal|Estorno de pagamento|Retenção de pagamento|Autorização geral|Concluído|Pendente|Devolvido|Débito|Crédito`,
  `Datum|Tijd|Tijdzone|Naam|Type|Status|Valuta|Bruto|Kosten|Net|Naar e-mailadres|Transactiereferentie|Reference Txn ID|Factuurnummer|Saldo|Effect op saldo
  Algemene betaling|Terugbetaling|Algemene opname|Chargebackkosten|Algemene valutaomrekening|Bankstorting naar PP-rekening|Terugboeking van betaling|Payment Hold|Algemene autorisatie|Voltooid|In behandeling|Teruggeboekt|Af|Bij`,
  `Data|Godzina|Strefa czasowa|Nazwa|Typ|Status|Waluta|Brutto|Opłata|Netto|Na adres e-mail|Numer transakcji|Pomocniczy numer transakcji|Numer faktury|Saldo|Wpływ na saldo
  Płatność Express Checkout|Zwrot płatności|Ogólna wypłata|Opłata|Ogólne przeliczenie waluty|Ogólna wpłata z rachunku karty|Cofnięcie płatności|Wstrzymanie płatności|Ogólna autoryzacja|Zakończono|Oczekujące|Zwrócono|Obciążenie|Uznanie`,
  `日付|時間|タイムゾーン|名前|タイプ|ステータス|通貨|合計|手数料|正味|受信者メールアドレス|取引ID|参照取引ID|請求書番号|残高|残高への影響
  ウェブペイメント|支払いの返金|一般の引き出し|手数料|通貨換算|クレジットカードによる一般の入金|チャージバック|支払いの保留|一般の承認|完了|保留中|返金済み|引落し|入金`,
].map((text) => text.split('\n').map((line) => line.trim().split('|')));
