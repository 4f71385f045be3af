import type { Meaning } from '../codes.js';

/**
 * Names of types beyond those in PayPal's table of codes. Whole names only: to guess from a word in a name could hide a
 * payment, or raise a false alarm.
 */
export const TYPE_NAMES: Readonly<Partial<Record<Meaning, string>>> = {
  payment: `Payment|General Payment|Website Payment|Web Accept Payment|Express Checkout Payment|PayPal Checkout Payment
    PayPal Express Checkout Payment|Mobile Payment|Mass Payment|MassPay Payment|Payout|Payouts Payment|Subscription Payment
    Recurring Payment|Preapproved Payment|PreApproved Payment Bill User Payment|Donation|Donation Payment|Gift Payment
    eBay Auction Payment|eBay Payment|Shopping Cart Payment|Direct Credit Card Payment|Virtual Terminal Payment
    Postage Payment|Send Money|General PayPal Debit Card Transaction|Debit Card Purchase|BillPay Transaction
    Zahlung|Allgemeine Zahlung|Website-Zahlung|PayPal Express-Zahlung|Handyzahlung|Sammelzahlung|Abonnementzahlung
    Zahlung im Einzugsverfahren mit Zahlungsrechnung|eBay-Auktionszahlung|Spendenzahlung|Spende
    Paiement|Paiement standard|Paiement général|Paiement sur site marchand|Paiement Express Checkout|Paiement mobile
    Paiement PayPal Express|Paiement groupé|Paiement d'abonnement|Paiement préapprouvé|Paiement de don
    Paiement préapprouvé d'un utilisateur de facture de paiement|Paiement d'enchère eBay
    Pago|Pago estándar|Pago general|Pago en sitio web|Pago exprés|Pago con Pago exprés|Pago móvil|Pago por móvil
    Pago en serie|Pago de suscripción|Pago con aprobación previa|Pago de donativo|Pago de subasta de eBay
    Pagamento|Pagamento generico|Pagamento su sito web|Pagamento da sito web|Pagamento Express Checkout
    Pagamento da cellulare|Pagamento cumulativo|Pagamento abbonamento|Pagamento preautorizzato utenza|Donazione
    Pagamento geral|Pagamento no site|Pagamento do PayPal Express Checkout|Pagamento por celular|Pagamento em massa
    Pagamento de assinatura|Pagamento pré-aprovado|Pagamento de doação
    Express-Kaufabwicklung|Allgemeine PayPal-Debitkartentransaktion|Paiement express|Paiement sur site web
    Pago masivo|Pago de eBay|Pago de donación|Pago con Pagos Exprés|Pago directo con tarjeta|Transacción de BillPay
    Pago con Pago de usuario de BillPay preaprobado|Transacción general de la tarjeta de débito de PayPal
    Betaling|Algemene betaling|Express Checkout-betaling|Websitebetaling|Mobiele betaling|Abonnementsbetaling
    Vooraf goedgekeurde betaling – rekening betaald door gebruiker|Bulkbetaling|Massabetaling|Donatiebetaling
    Płatność|Płatność ogólna|Ogólna płatność|Płatność Express Checkout|Płatność w witrynie|Płatność mobilna
    Płatność zbiorcza|Płatność subskrypcji|Płatność za subskrypcję|Wstępnie zatwierdzona płatność|Darowizna
    支払い|一般の支払い|ウェブペイメント|エクスプレスチェックアウト支払い|モバイル支払い|一括支払い|購読の支払い
    事前承認支払い|寄付の支払い`,
  refund: `Refund|Payment Refund|Rückzahlung|Rückerstattung|Remboursement|Remboursement de paiement|Reembolso
    Reembolso de pago|Rimborso|Rimborso di pagamento|Reembolso de pagamento
    Terugbetaling|Terugbetaling van betaling|Zwrot płatności|返金|支払いの返金`,
  withdrawal: `General Withdrawal|User Initiated Withdrawal|General Withdrawal - Bank Account|Auto-sweep
    Transfer to Bank|Withdraw Funds to a Bank Account|Withdraw Funds to Bank Account|General Credit Card Withdrawal
    Allgemeine Abbuchung|Von Nutzer eingeleitete Abbuchung|Allgemeine Abbuchung – Bankkonto|Abbuchung auf Bankkonto
    Allgemeine Abbuchung von Kreditkarte|Virement standard|Retrait général|Retrait initié par l'utilisateur
    Virement vers un compte bancaire|Retirada general|Retirada iniciada por el usuario|Retiro general
    Prelievo generico|Prelievo avviato dall'utente|Retirada geral|Saque geral|Retirada iniciada pelo usuário
    Trasferimento avviato dall'utente|Retiro general a cuenta bancaria|Retiro general con tarjeta
    Algemene opname|Door gebruiker gestarte opname|Algemene creditcardopname|Ogólna wypłata|Wypłata ogólna
    Wypłata zainicjowana przez użytkownika|一般の引き出し|銀行口座への引き出し`,
  fee: `Fee|Payment Fee|Chargeback Fee|Dispute Fee|Partner Fee|Mass Pay Request Fee|Fee Reversal|Fee Refund
    Gebühr|Zahlungsgebühr|Rückbuchungsgebühr|Konfliktgebühr|Partnergebühr|Frais|Frais de litige|Commission
    Frais de rétrofacturation|Comisión|Tarifa|Comisión por disputa|Tariffa|Tariffa chargeback|Tarifa de chargeback
    Reversión de comisión|Kosten|Chargebackkosten|Opłata|Opłata za obciążenie zwrotne|手数料|チャージバック手数料`,
  conversion: `Currency Conversion|General Currency Conversion|User Initiated Currency Conversion
    Conversion to Cover Negative Balance|Währungsumrechnung|Allgemeine Währungsumrechnung
    Von Nutzer eingeleitete Währungsumrechnung|Conversion de devise|Conversion de devise standard
    Conversion de devise générale|Conversión de divisas|Conversión de divisas general|Conversione di valuta
    Conversione di valuta generica|Conversão de moeda|Conversão de moeda geral|Conversão de moeda em geral
    Währungsumrechnung durch Nutzer|Conversion de devise initiée par l'utilisateur|Algemene valutaomrekening
    Algemeen valutaomrekening|Ogólne przeliczenie waluty|Przeliczenie waluty|通貨換算|一般の通貨換算`,
  funding: `Bank Deposit to PP Account|Bank Deposit to PayPal Account|General Credit Card Deposit|General Card Deposit
    Charge From Credit Card|Charge From Debit Card|Add Funds from a Bank Account|Bankgutschrift auf PayPal-Konto
    Allgemeine Gutschrift auf Kreditkarte|Virement bancaire sur le compte PayPal|Approvisionnement standard par carte
    Dépôt bancaire sur le compte PayPal|Depósito bancario en cuenta PayPal|Depósito general con tarjeta de crédito
    Bonifico bancario sul conto PayPal|Versamento generico con carta|Versamento generico con carta di credito
    Depósito bancário na conta do PayPal|Depósito geral com cartão de crédito
    ACH-Überweisung als Zahlungsquelle für Ausgleich von Kontoguthaben
    Depósito bancario a una cuenta de PayPal|Depósito general a tarjeta|Bankstorting|Bankstorting naar PP-rekening
    Algemene kaartstorting|Algemene creditcardstorting|Ogólna wpłata z rachunku karty|クレジットカードによる一般の入金`,
  reversal: `Reversal|Payment Reversal|Chargeback|Chargeback Reversal|Mass Pay Reversal|Mass Pay Refund
    Reversal of ACH Deposit|Reversal of ACH Withdrawal Transaction|Rückbuchung|Zahlungsrückbuchung
    Rückbuchung von ACH-Gutschrift|Rückbuchung von ACH-Abbuchung|Annulation de paiement|Rétrofacturation
    Cancelación de pago|Contracargo|Devolución de cargo|Storno di pagamento|Estorno de pagamento
    Reversión de pago|Terugboeking van betaling|Obciążenie zwrotne|Cofnięcie płatności|チャージバック|支払いの取り消し`,
  hold: `Payment Hold|Payment Release|General Hold|General Hold Release|General Account Hold|Temporary Hold
    Reserve Hold|Reserve Release|Account Hold for Open Authorization|Reversal of General Account Hold
    Account Hold for ACH Deposit|Hold on Available Balance|Hold on Balance for Dispute Investigation
    Cancellation of Hold for Dispute Resolution|Payment Review Hold|Payment Review Release|Authorization
    General Authorization|Reauthorization|Void of Authorization|Einbehaltung für offene Autorisierung
    Rückbuchung allgemeiner Einbehaltung|Allgemeine Einbehaltung|Zahlungseinbehaltung|Zahlungsfreigabe|Autorisierung
    Allgemeine Autorisierung|Stornierung der Autorisierung|Autorisation|Autorisation standard|Suspension de paiement
    Déblocage de paiement|Suspension de compte pour autorisation en cours|Annulation de suspension de compte standard
    Autorización|Autorización general|Retención de pago|Liberación de pago|Retención de cuenta para autorización abierta
    Cancelación de retención de cuenta general|Autorizzazione|Autorizzazione generica|Blocco del pagamento
    Blocco conto per autorizzazione aperta|Storno di blocco conto generico|Autorização|Autorização geral
    Retenção de pagamento|Liberação de pagamento
    Guthabeneinbehaltung für Konfliktlösung|Aufhebung der Guthabeneinbehaltung für Konfliktlösung
    Blocco saldo per revisione contestazione|Annullamento blocco per risoluzione contestazione
    Retención de la cuenta para autorización abierta|Cancelación de la retención general de la cuenta
    Algemene autorisatie|Autorisatie|Ogólna autoryzacja|Autoryzacja|Wstrzymanie płatności|支払いの保留|一般の承認`,
  memo: `Order|Shopping Cart Item|Request|Money Request|Invoice|Invoice Item|Bestellung|Warenkorbartikel|Anforderung
    Rechnung|Commande|Objet du panier|Demande|Facture|Pedido|Solicitud|Factura|Artículo del carro de la compra|Ordine
    Richiesta|Fattura|Oggetto del carrello|Solicitação|Fatura|Item do carrinho de compras
    Bestelling|Factuur|Zamówienie|Faktura|注文|請求書`,
  other: `Allgemeine interne Kontobewegung|Transferencia de fondos`,
};
