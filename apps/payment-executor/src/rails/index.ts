import { RAILS, type ApprovedTerms, type Rail } from '#contracts';
import { order } from './order.js';
import { payout } from './payout.js';
import type { PaymentRail } from './rail.js';
import { refund } from './refund.js';

export const PAYMENT_RAILS: Readonly<Record<Rail, PaymentRail>> = { payout, order, refund };

export const railOf = ({ terms }: { readonly terms: ApprovedTerms }): PaymentRail =>
  PAYMENT_RAILS[terms.rail];

export const isBatched = (approval: { readonly terms: ApprovedTerms }): boolean =>
  railOf(approval).merge !== undefined;

export const BATCHED_RAILS: readonly Rail[] = RAILS.filter((rail) => PAYMENT_RAILS[rail].merge);
