import type { TransactionState } from '#contracts';
import { kindOfCode, kindOfRefund, type MovementKind } from '../codes.js';
import { dictionary, keyOf, remembering } from '../words.js';

/** Whole names only: to guess from a word in a name could hide a payment, or raise a false alarm. */
const TYPES = dictionary<MovementKind | 'refund'>({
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
    Pagamento de assinatura|Pagamento pré-aprovado|Pagamento de doação`,
  refund: `Refund|Payment Refund|Rückzahlung|Rückerstattung|Remboursement|Remboursement de paiement|Reembolso
    Reembolso de pago|Rimborso|Rimborso di pagamento|Reembolso de pagamento`,
  withdrawal: `General Withdrawal|User Initiated Withdrawal|General Withdrawal - Bank Account|Auto-sweep
    Withdraw Funds to a Bank Account|Withdraw Funds to Bank Account|General Credit Card Withdrawal
    Allgemeine Abbuchung|Von Nutzer eingeleitete Abbuchung|Allgemeine Abbuchung – Bankkonto|Abbuchung auf Bankkonto
    Allgemeine Abbuchung von Kreditkarte|Virement standard|Retrait général|Retrait initié par l'utilisateur
    Virement vers un compte bancaire|Retirada general|Retirada iniciada por el usuario|Retiro general
    Prelievo generico|Prelievo avviato dall'utente|Retirada geral|Saque geral|Retirada iniciada pelo usuário`,
  fee: `Fee|Payment Fee|Chargeback Fee|Dispute Fee|Partner Fee|Mass Pay Request Fee|Fee Reversal|Fee Refund
    Gebühr|Zahlungsgebühr|Rückbuchungsgebühr|Konfliktgebühr|Partnergebühr|Frais|Frais de litige|Commission
    Frais de rétrofacturation|Comisión|Tarifa|Comisión por disputa|Tariffa|Tariffa chargeback|Tarifa de chargeback`,
  conversion: `Currency Conversion|General Currency Conversion|User Initiated Currency Conversion
    Conversion to Cover Negative Balance|Währungsumrechnung|Allgemeine Währungsumrechnung
    Von Nutzer eingeleitete Währungsumrechnung|Conversion de devise|Conversion de devise standard
    Conversion de devise générale|Conversión de divisas|Conversión de divisas general|Conversione di valuta
    Conversione di valuta generica|Conversão de moeda|Conversão de moeda geral|Conversão de moeda em geral`,
  funding: `Bank Deposit to PP Account|Bank Deposit to PayPal Account|General Credit Card Deposit|General Card Deposit
    Charge From Credit Card|Charge From Debit Card|Add Funds from a Bank Account|Bankgutschrift auf PayPal-Konto
    Allgemeine Gutschrift auf Kreditkarte|Virement bancaire sur le compte PayPal|Approvisionnement standard par carte
    Dépôt bancaire sur le compte PayPal|Depósito bancario en cuenta PayPal|Depósito general con tarjeta de crédito
    Bonifico bancario sul conto PayPal|Versamento generico con carta|Versamento generico con carta di credito
    Depósito bancário na conta do PayPal|Depósito geral com cartão de crédito`,
  reversal: `Reversal|Payment Reversal|Chargeback|Chargeback Reversal|Mass Pay Reversal|Mass Pay Refund
    Reversal of ACH Deposit|Reversal of ACH Withdrawal Transaction|Rückbuchung|Zahlungsrückbuchung
    Rückbuchung von ACH-Gutschrift|Rückbuchung von ACH-Abbuchung|Annulation de paiement|Rétrofacturation
    Cancelación de pago|Contracargo|Devolución de cargo|Storno di pagamento|Estorno de pagamento`,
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
    Retenção de pagamento|Liberação de pagamento`,
  memo: `Order|Shopping Cart Item|Request|Money Request|Invoice|Invoice Item|Bestellung|Warenkorbartikel|Anforderung
    Rechnung|Commande|Objet du panier|Demande|Facture|Pedido|Solicitud|Factura|Artículo del carro de la compra|Ordine
    Richiesta|Fattura|Oggetto del carrello|Solicitação|Fatura|Item do carrinho de compras`,
});

/** The older history says in each type which way it went. */
const DIRECTION =
  /(sent|received|gesendet|erhalten|envoyee?|recue?|enviad[oa]|recibid[oa]|inviat[oa]|ricevut[oa]|recebid[oa])$/;

const typeNamed = remembering((name: string) => TYPES.get(keyOf(name).replace(DIRECTION, '')));

export function kindOfRow(type: string, code: string, isDebit: boolean): MovementKind {
  if (/^T\d{4}$/.test(code)) {
    const kind = kindOfCode(code, isDebit);
    if (kind !== 'unknown') return kind;
  }
  const kind = type.length > 100 ? undefined : typeNamed(type);
  return kind === 'refund' ? kindOfRefund(isDebit) : (kind ?? 'unknown');
}

const STATES = dictionary<TransactionState>({
  pending: `Pending|Unclaimed|Uncleared|Processing|Ausstehend|Offen|Nicht abgerufen|En attente|Non réclamé|Pendiente
    Sin reclamar|In sospeso|Non riscosso|Pendente|Não reclamado`,
  failed: `Denied|Failed|Canceled|Cancelled|Voided|Expired|Refused|Abgelehnt|Fehlgeschlagen|Storniert|Abgelaufen|Refusé
    Annulé|Échec|Expiré|Denegado|Rechazado|Cancelado|Caducado|Rifiutato|Rifiutata|Annullato|Annullata|Scaduto|Scaduta
    Negado|Recusado|Expirado`,
  reversed: `Reversed|Refunded|Returned|Zurückgezahlt|Rückgängig gemacht|Zurückgebucht|Remboursé|Retourné|Reembolsado
    Devuelto|Rimborsato|Rimborsata|Stornato|Stornata|Estornado|Devolvido`,
});

const stateNamed = remembering((name: string) => STATES.get(keyOf(name)));

/** A status that is not known counts as money moved, so that the row is judged. */
export const stateOfStatus = (status: string): TransactionState => stateNamed(status.slice(0, 40)) ?? 'done';

export type Impact = 'debit' | 'credit' | 'memo';

const IMPACTS = dictionary<Impact>({ debit: 'Debit|Soll', credit: 'Credit|Haben', memo: 'Memo' });

export const impactNamed: (name: string) => Impact | undefined = remembering((name: string) =>
  IMPACTS.get(keyOf(name)),
);
