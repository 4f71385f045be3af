import type { Rail } from '#contracts';
import { order } from './order.js';
import { payout } from './payout.js';
import type { PaymentRail } from './rail.js';
import { refund } from './refund.js';

export const PAYMENT_RAILS: Readonly<Record<Rail, PaymentRail>> = { payout, order, refund };
