import type { TypeNames } from './others.js';

/** Of Brazil and of Portugal. */
export const PORTUGUESE: TypeNames = {
  payment: `Pagamento|Pagamento geral|Pagamento em geral|Pagamento genérico|Pagamento no site|Pagamento em site
    Pagamento de site|Pagamento pelo site|Pagamento no website|Pagamento do PayPal Express Checkout
    Pagamento Express Checkout|Pagamento do Express Checkout|Pagamento com Express Checkout
    Pagamento com o Express Checkout|Pagamento via Express Checkout|Pagamento com PayPal Express Checkout
    Pagamento do PayPal Checkout|Pagamento expresso|Pagamento por celular|Pagamento pelo celular|Pagamento móvel
    Pagamento por dispositivo móvel|Pagamento por telemóvel|Pagamento em massa|Pagamentos em massa|Pagamento em lote
    Pagamento em série|Pagamento de assinatura|Pagamento de assinaturas|Pagamento de subscrição|Pagamento recorrente
    Pagamento pré-aprovado|Pagamento de usuário de fatura de pagamento pré-aprovado
    Pagamento de conta de usuário de pagamento pré-aprovado|Pagamento de doação|Pagamento de doações|Doação
    Pagamento de donativo|Donativo|Pagamento de leilão do eBay|Pagamento de leilão no eBay|Pagamento do eBay
    Pagamento direto com cartão de crédito|Pagamento por terminal virtual|Pagamento de postagem|Pagamento de portes
    Pagamento com vale-presente|Envio de dinheiro|Transação geral com cartão de débito do PayPal
    Compra com cartão de débito|Transação de produtos digitais|Imposto cobrado pelo parceiro`,
  refund: 'Reembolso|Reembolso de pagamento|Reembolso do pagamento',
  withdrawal: `Retirada|Retirada geral|Retirada em geral|Retirada geral - Conta bancária|Retirada para conta bancária
    Retirada iniciada pelo usuário|Retirada geral com cartão de crédito|Retirada geral para cartão|Retirada automática
    Saque|Saque geral|Saque geral - Conta bancária|Saque iniciado pelo usuário|Saque automático
    Transferência automática|Transferência para conta bancária|Transferência para o banco|Levantamento
    Levantamento geral|Levantamento geral - Conta bancária|Levantamento iniciado pelo utilizador`,
  fee: `Tarifa|Comissão|Tarifa de chargeback|Tarifa de estorno|Tarifa de disputa|Tarifa de pagamento
    Tarifa de parceiro|Tarifa do parceiro|Tarifa de retirada|Tarifa de saque|Tarifa de solicitação de pagamento em massa
    Estorno de tarifa|Reversão de tarifa|Cancelamento de tarifa|Reembolso de tarifa|Comissão de pagamento
    Comissão de parceiro|Comissão de litígio|Reembolso de comissão`,
  conversion: `Conversão de moeda|Conversão de moedas|Conversão de moeda geral|Conversão geral de moeda
    Conversão de moeda em geral|Conversão de moeda iniciada pelo usuário|Conversão de moeda iniciada pelo utilizador
    Conversão cambial|Conversão cambial geral|Conversão para cobrir saldo negativo`,
  funding: `Depósito bancário na conta do PayPal|Depósito bancário na conta PayPal|Depósito bancário em conta PayPal
    Depósito bancário para conta do PayPal|Depósito geral com cartão de crédito|Depósito geral de cartão de crédito
    Depósito em cartão de crédito em geral|Depósito de cartão de crédito em geral|Depósito geral com cartão
    Depósito com cartão de crédito para saldo negativo`,
  reversal: `Estorno|Estorno de pagamento|Reversão de pagamento|Cancelamento de pagamento|Anulação de pagamento
    Estorno de chargeback|Reversão de chargeback|Cancelamento de chargeback|Estorno de pagamento em massa
    Reembolso de pagamento em massa|Estorno de depósito ACH|Estorno de retirada ACH`,
  undoing: 'Estorno geral|Reversão geral|Transferência cancelada|Reembolso de chargeback',
  hold: `Autorização|Autorização geral|Autorização em geral|Reautorização|Anulação de autorização
    Cancelamento de autorização|Retenção de pagamento|Liberação de pagamento|Libertação de pagamento|Retenção geral
    Retenção temporária|Liberação de retenção geral|Retenção geral de conta|Retenção geral da conta
    Estorno de retenção geral de conta|Reversão de retenção geral de conta|Cancelamento de retenção geral da conta
    Retenção de conta para autorização aberta|Retenção de conta para autorização em aberto
    Retenção de conta para depósito ACH|Retenção de saldo disponível|Retenção do saldo disponível
    Retenção de saldo para investigação de disputa|Retenção do saldo para investigação de disputa
    Cancelamento de retenção para resolução de disputa|Cancelamento da retenção para resolução de disputa
    Retenção de reserva|Liberação de reserva|Retenção para análise de pagamento|Liberação de análise de pagamento`,
  memo: `Pedido|Encomenda|Solicitação|Solicitação de pagamento|Pedido de pagamento|Fatura|Item da fatura
    Item do carrinho de compras|Artigo do carrinho de compras`,
};
