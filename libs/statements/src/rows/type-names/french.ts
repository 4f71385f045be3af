import type { TypeNames } from './others.js';

export const FRENCH: TypeNames = {
  payment: `Paiement|Paiement standard|Paiement général|Paiement sur site marchand|Paiement sur site web
    Paiement Express Checkout|Paiement PayPal Express|Paiement express|Paiement PayPal Checkout|Paiement mobile
    Paiement par mobile|Paiement groupé|Paiements groupés|Paiement en masse|Paiement d'abonnement|Paiement récurrent
    Paiement automatique|Paiement préapprouvé|Paiement préapprouvé d'un utilisateur de facture de paiement
    Paiement de don|Don|Paiement d'enchère eBay|Paiement d'enchères eBay|Paiement eBay|Paiement par panier
    Paiement direct par carte|Paiement direct par carte bancaire|Paiement par terminal virtuel|Paiement PayPal Here
    Paiement d'affranchissement|Paiement des frais d'affranchissement|Paiement par chèque-cadeau|Envoi d'argent
    Paiement de facture|Transaction BillPay|Paiement par crédit acheteur|Transaction de biens numériques
    Transaction standard par carte de débit PayPal|Transaction générale par carte de débit PayPal
    Achat par carte de débit|Taxe collectée par le partenaire|Versement à un tiers`,
  refund: 'Remboursement|Remboursement de paiement|Remboursement du paiement',
  withdrawal: `Virement standard|Retrait général|Retrait standard|Retrait|Retrait initié par l'utilisateur
    Virement initié par l'utilisateur|Virement vers un compte bancaire|Virement standard - Compte bancaire
    Retrait général - Compte bancaire|Retrait standard - Compte bancaire|Virer des fonds sur un compte bancaire
    Virement de fonds vers un compte bancaire|Virement automatique|Virement standard par carte
    Virement standard sur carte|Retrait standard par carte|Retrait général par carte de crédit`,
  fee: `Frais|Commission|Frais de litige|Frais de rétrofacturation|Frais d'opposition|Frais de paiement
    Commission de paiement|Commission partenaire|Commission du partenaire|Frais de partenaire|Frais de virement
    Frais de retrait|Frais de demande de paiement groupé|Frais de rejet bancaire|Annulation de frais
    Annulation des frais|Annulation de commission|Remboursement de frais|Remboursement de commission`,
  conversion: `Conversion de devise|Conversion de devises|Conversion de devise standard|Conversion de devises standard
    Conversion de devise générale|Conversion de devise initiée par l'utilisateur
    Conversion pour couvrir un solde négatif`,
  funding: `Virement bancaire sur le compte PayPal|Virement bancaire sur le compte PayPal (obsolète)
    Dépôt bancaire sur le compte PayPal|Approvisionnement standard par carte|Approvisionnement par carte bancaire
    Approvisionnement depuis un compte bancaire|Dépôt général par carte|Dépôt général par carte de crédit
    Approvisionnement par carte pour solde PayPal négatif`,
  reversal: `Annulation de paiement|Annulation du paiement|Rétrofacturation|Annulation de rétrofacturation
    Opposition sur carte|Annulation de paiement groupé|Remboursement de paiement groupé
    Annulation de dépôt ACH|Annulation de virement ACH
    Annulation de virement de la Chambre de compensation automatisée`,
  undoing: 'Annulation standard|Annulation générale|Virement annulé|Remboursement de rétrofacturation',
  hold: `Autorisation|Autorisation standard|Autorisation générale|Nouvelle autorisation|Réautorisation
    Annulation d'autorisation|Annulation de l'autorisation|Suspension de paiement|Déblocage de paiement
    Suspension temporaire|Suspension standard|Suspension de compte standard|Déblocage standard
    Déblocage de suspension standard|Annulation de suspension standard|Annulation de suspension de compte standard
    Suspension de compte pour autorisation en cours|Suspension de compte pour dépôt ACH
    Suspension de compte pour virement de la Chambre de compensation automatisée|Suspension du solde disponible
    Suspension sur le solde disponible|Suspension du solde pour enquête sur un litige
    Suspension du solde pour examen d'un litige|Annulation de suspension pour résolution de litige
    Annulation de la suspension pour résolution du litige|Suspension de réserve|Mise en réserve|Déblocage de réserve
    Suspension pour vérification du paiement|Déblocage après vérification du paiement`,
  memo: `Commande|Objet du panier|Article du panier|Demande|Demande d'argent|Demande de paiement|Facture
    Objet de la facture`,
};
