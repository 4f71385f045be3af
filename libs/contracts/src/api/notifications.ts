import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { Instant, pageOf } from '../values.js';

const USUAL_KINDS = ['hold', 'budget', 'unknown_outcome', 'finding', 'ledger_fault'] as const;
export const NOTIFICATION_KINDS = [...USUAL_KINDS, 'payment'] as const;
export type NotificationKind = (typeof NOTIFICATION_KINDS)[number];

export const NOTIFICATION_FORMATS = ['webhook', 'slack'] as const;
export type NotificationFormat = (typeof NOTIFICATION_FORMATS)[number];

export const ReceiverRequest = z.strictObject({
  name: z.string().max(LIMITS.nameChars).regex(/\S/, { error: 'must not be blank' }),
  url: z.string().max(2_000).describe('Kept secret. Its host must be in `OUTLAY_NOTIFICATION_HOSTS`.'),
  format: z.enum(NOTIFICATION_FORMATS).default('webhook'),
  kinds: z
    .array(z.enum(NOTIFICATION_KINDS))
    .min(1)
    .default([...USUAL_KINDS]),
  agents: z
    .array(z.string().min(1).max(LIMITS.nameChars))
    .min(1)
    .max(LIMITS.groups)
    .optional()
    .describe("For the kind `payment`: only these agents' payments."),
  idempotencyKey: z
    .string()
    .min(1)
    .max(LIMITS.idempotencyKeyChars)
    .optional()
    .describe('Sent again with the same key, the request gives the same receiver and secret, and adds none.'),
});
export type ReceiverRequest = z.infer<typeof ReceiverRequest>;

export const Receiver = z.object({
  id: z.string(),
  name: z.string(),
  origin: z.string().describe('The rest of the URL may be a secret, and is never shown.'),
  format: z.enum(NOTIFICATION_FORMATS),
  kinds: z.array(z.enum(NOTIFICATION_KINDS)),
  agents: z.array(z.string()).optional(),
  createdAt: Instant,
});
export type Receiver = z.infer<typeof Receiver>;

export const NewReceiver = Receiver.extend({
  secret: z.string().nullable().describe('Signs deliveries, and is shown once. Null for Slack.'),
});
export type NewReceiver = z.infer<typeof NewReceiver>;

export const ReceiverList = z.object({
  items: z.array(Receiver),
  next: z.null(),
  allowedHosts: z.array(z.string()),
});
export type ReceiverList = z.infer<typeof ReceiverList>;

export const DELIVERY_STATUSES = ['pending', 'delivered', 'abandoned'] as const;

export const Delivery = z.object({
  id: z.string().describe('Also the `webhook-id` header.'),
  receiverId: z.string(),
  type: z.string(),
  title: z.string(),
  status: z.enum(DELIVERY_STATUSES),
  attempts: z.int(),
  lastFailure: z.string().nullable(),
  occurredAt: Instant,
  nextAttemptAt: Instant.nullable(),
});
export type Delivery = z.infer<typeof Delivery>;
export const DeliveryPage = pageOf(Delivery);
