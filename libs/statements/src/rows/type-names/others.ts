import type { Meaning } from '../../codes.js';

/** The names of each meaning, parted by `|` or by lines. */
export type TypeNames = Readonly<Partial<Record<Meaning, string>>>;

/** English, German, Spanish, Italian, Dutch, Polish and Japanese. */
export const OTHERS: TypeNames = {
  payment: `Payment|Web Accept Payment|PayPal Checkout Payment|PayPal Express Checkout Payment|Payout|Payouts Payment
    Recurring Payment|Donation|Gift Payment|eBay Payment|Shopping Cart Payment|Send Money|Debit Card Purchase|Zahlung
    Allgemeine Zahlung
    Website-Zahlung|PayPal Express-Zahlung|Handyzahlung|Sammelzahlung|Abonnementzahlung
    Zahlung im Einzugsverfahren mit Zahlungsrechnung|eBay-Auktionszahlung|Spendenzahlung|Spende|Pago|Pago estándar
    Pago general|Pago en sitio web|Pago exprés|Pago con Pago exprés|Pago móvil|Pago por móvil|Pago en serie
    Pago de suscripción|Pago con aprobación previa|Pago de donativo|Pago de subasta de eBay|Pagamento
    Pagamento generico|Pagamento su sito web|Pagamento da sito web|Pagamento Express Checkout|Pagamento da cellulare
    Pagamento cumulativo|Pagamento abbonamento|Pagamento preautorizzato utenza|Donazione|Express-Kaufabwicklung
    Allgemeine PayPal-Debitkartentransaktion|Pago masivo|Pago de eBay|Pago de donación|Pago con Pagos Exprés
    Pago directo con tarjeta|Transacción de BillPay|Pago con Pago de usuario de BillPay preaprobado
    Transacción general de la tarjeta de débito de PayPal|Betaling|Algemene betaling|Express Checkout-betaling
    Websitebetaling|Mobiele betaling|Abonnementsbetaling|Vooraf goedgekeurde betaling – rekening betaald door gebruiker
    Bulkbetaling|Massabetaling|Donatiebetaling|Płatność|Płatność ogólna|Ogólna płatność|Płatność Express Checkout
    Płatność w witrynie|Płatność mobilna|Płatność zbiorcza|Płatność subskrypcji|Płatność za subskrypcję
    Wstępnie zatwierdzona płatność|Darowizna|支払い|一般の支払い|ウェブペイメント|エクスプレスチェックアウト支払い
    モバイル支払い|一括支払い|購読の支払い|事前承認支払い|寄付の支払い`,
  refund: `Refund|Rückzahlung|Rückerstattung|Reembolso|Reembolso de pago|Rimborso
    Rimborso di pagamento|Terugbetaling|Terugbetaling van betaling|Zwrot płatności|返金|支払いの返金`,
  withdrawal: `User Initiated Withdrawal|Transfer to Bank|Withdraw Funds to a Bank Account|Withdraw Funds to Bank Account
    Allgemeine Abbuchung|Von Nutzer eingeleitete Abbuchung|Allgemeine Abbuchung – Bankkonto|Abbuchung auf Bankkonto
    Allgemeine Abbuchung von Kreditkarte|Retirada general|Retirada iniciada por el usuario|Retiro general
    Prelievo generico|Prelievo avviato dall'utente|Trasferimento avviato dall'utente|Retiro general a cuenta bancaria
    Retiro general con tarjeta|Algemene opname|Door gebruiker gestarte opname|Algemene creditcardopname|Ogólna wypłata
    Wypłata ogólna|Wypłata zainicjowana przez użytkownika|一般の引き出し|銀行口座への引き出し`,
  fee: `Fee
    Gebühr|Zahlungsgebühr|Rückbuchungsgebühr|Konfliktgebühr|Partnergebühr|Comisión|Tarifa|Comisión por disputa|Tariffa
    Tariffa chargeback|Reversión de comisión|Kosten|Chargebackkosten|Opłata|Opłata za obciążenie zwrotne|手数料
    チャージバック手数料`,
  conversion: `Currency Conversion|Währungsumrechnung|Allgemeine Währungsumrechnung
    Von Nutzer eingeleitete Währungsumrechnung|Conversión de divisas|Conversión de divisas general
    Conversione di valuta|Conversione di valuta generica|Währungsumrechnung durch Nutzer|Algemene valutaomrekening
    Algemeen valutaomrekening|Ogólne przeliczenie waluty|Przeliczenie waluty|通貨換算|一般の通貨換算`,
  funding: `Bank Deposit to PayPal Account|Charge From Credit Card|Charge From Debit Card|Add Funds from a Bank Account
    Bankgutschrift auf PayPal-Konto|Allgemeine Gutschrift auf Kreditkarte|Depósito bancario en cuenta PayPal
    Depósito general con tarjeta de crédito|Bonifico bancario sul conto PayPal|Versamento generico con carta
    Versamento generico con carta di credito|ACH-Überweisung als Zahlungsquelle für Ausgleich von Kontoguthaben
    Depósito bancario a una cuenta de PayPal|Depósito general a tarjeta|Bankstorting|Bankstorting naar PP-rekening
    Algemene kaartstorting|Algemene creditcardstorting|Ogólna wpłata z rachunku karty|クレジットカードによる一般の入金`,
  reversal: `Reversal|Rückbuchung|Zahlungsrückbuchung
    Rückbuchung von ACH-Gutschrift|Rückbuchung von ACH-Abbuchung|Cancelación de pago|Contracargo|Devolución de cargo
    Storno di pagamento|Reversión de pago|Terugboeking van betaling|Obciążenie zwrotne|Cofnięcie płatności
    チャージバック|支払いの取り消し`,
  hold: `Temporary Hold|Authorization|Einbehaltung für offene Autorisierung
    Rückbuchung allgemeiner Einbehaltung|Allgemeine Einbehaltung|Zahlungseinbehaltung|Zahlungsfreigabe|Autorisierung
    Allgemeine Autorisierung|Stornierung der Autorisierung|Autorización|Autorización general|Retención de pago
    Liberación de pago|Retención de cuenta para autorización abierta|Cancelación de retención de cuenta general
    Autorizzazione|Autorizzazione generica|Blocco del pagamento|Blocco conto per autorizzazione aperta
    Storno di blocco conto generico|Guthabeneinbehaltung für Konfliktlösung
    Aufhebung der Guthabeneinbehaltung für Konfliktlösung|Blocco saldo per revisione contestazione
    Annullamento blocco per risoluzione contestazione|Retención de la cuenta para autorización abierta
    Cancelación de la retención general de la cuenta|Algemene autorisatie|Autorisatie|Ogólna autoryzacja|Autoryzacja
    Wstrzymanie płatności|支払いの保留|一般の承認`,
  memo: `Order|Shopping Cart Item|Request|Money Request|Invoice|Invoice Item|Bestellung|Warenkorbartikel
    Anforderung|Rechnung|Pedido|Solicitud|Factura|Artículo del carro de la compra|Ordine|Richiesta|Fattura
    Oggetto del carrello|Bestelling|Factuur|Zamówienie|Faktura|注文|請求書`,
  other: `Allgemeine interne Kontobewegung|Transferencia de fondos`,
};
