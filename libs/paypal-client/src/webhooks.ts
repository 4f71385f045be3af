import { z } from 'zod';

/** An app's subscription. `*` among the types stands for all. */
export type Webhook = z.infer<typeof Subscription>;

const Subscription = z
  .object({
    id: z.string(),
    url: z.string(),
    event_types: z.array(z.object({ name: z.string() })).default([]),
  })
  .transform(({ id, url, event_types: types }) => ({ id, url, eventTypes: types.map(({ name }) => name) }));

export const WebhooksReply: z.ZodType<Webhook[]> = z
  .object({ webhooks: z.array(Subscription).default([]) })
  .transform(({ webhooks }) => webhooks);
