import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { parse } from '../api/errors.js';
import { Time } from '../api/reporting.js';
import { DENIED_ITEMS, SIMULATED_ACCOUNT } from '../books/records.js';
import type { Context } from '../context.js';
import { FAULT_NAMES, OPERATIONS } from '../faults.js';
import { HttpUrl } from '../options.js';

const KEPT_CALLS = 20_000;
const Seconds = z
  .number()
  .min(0)
  .max(10 * 366 * 86_400);

const NewFault = z.strictObject({
  fault: z.enum(FAULT_NAMES),
  times: z.int().min(0).default(1),
  on: z.enum(OPERATIONS).optional(),
  delayMs: z.int().min(0).max(600_000).default(2_000),
});
const ClockChange = z.strictObject({ now: Time.optional(), advanceSeconds: Seconds.default(0) });
const SettingChanges = z
  .strictObject({
    payoutDelaySeconds: Seconds,
    payoutPostsPerMinute: z.int().min(0),
    payoutRefusalsPerMinute: z.int().min(0),
    payoutsAuthorized: z.boolean(),
    latencyMs: z.int().min(0).max(600_000),
    payoutPageSize: z.int().min(1).max(1_000),
    searchLagSeconds: Seconds,
    searchResultCap: z.int().min(1),
    tokenLifeSeconds: Seconds,
    feeBasisPoints: z.int().min(0).max(10_000),
    payoutFlatFee: z
      .string()
      .regex(/^\d{1,15}(\.\d{1,2})?$/, 'must be an amount such as 0.25')
      .nullable(),
    openingBalance: z.string().regex(/^\d{1,15}$/, 'must be a string of whole units'),
    eventListLagSeconds: Seconds,
    payoutHoldRows: z.boolean(),
    aliases: z.record(z.string(), z.string()),
    searchDate: z.enum(['updated', 'initiated']),
    pendingInBalance: z.enum(['all', 'debits', 'none']),
    balanceHoldsItsSecond: z.boolean(),
    payoutReferenceInSearch: z.boolean(),
    deniedBatchItems: z.enum(DENIED_ITEMS),
    returnedItemHasNewId: z.boolean(),
  })
  .partial();
const Subscription = z.strictObject({ url: HttpUrl.nullable() });

function recordCalls(app: FastifyInstance): void {
  let calls: { method: string; path: string }[] = [];
  app.addHook('onRequest', ({ method, url }, _reply, done) => {
    if (url.startsWith('/v')) calls.push({ method, path: url.split('?', 1)[0] ?? url });
    if (calls.length >= 2 * KEPT_CALLS) calls = calls.slice(-KEPT_CALLS);
    done();
  });
  app.get('/_sim/calls', () => calls.slice(-KEPT_CALLS));
  app.delete('/_sim/calls', () => (calls = []));
}

/** How the simulator itself behaves: faults, clock, settings and the webhook. */
export function controlRoutes(app: FastifyInstance, { books, faults, tokens, webhooks }: Context): void {
  const clock = (): object => ({ now: new Date(books.now()).toISOString() });
  recordCalls(app);
  app.get('/healthz', () => ({ status: 'ok' }));
  app.get('/_sim/account', () => SIMULATED_ACCOUNT);
  app.get('/_sim/certificate-url', () => webhooks.certificateUrl());
  app.get('/_sim/ca.pem', async (_request, reply) =>
    reply.type('application/x-pem-file').send((await webhooks.identity()).authorityPem),
  );

  app.get('/_sim/faults', () => faults.report());
  app.post('/_sim/faults', ({ body }) => {
    faults.add(parse(NewFault, body));
    return faults.report();
  });
  app.delete('/_sim/faults', () => {
    faults.clear();
    return faults.report();
  });
  app.delete('/_sim/tokens', (_request, reply) => reply.code(204).send(tokens.expireAll()));

  app.get('/_sim/clock', clock);
  app.post('/_sim/clock', ({ body }) => {
    const { now = books.now(), advanceSeconds } = parse(ClockChange, body);
    books.configure({ clockOffsetMs: now + Math.round(advanceSeconds * 1000) - Date.now() });
    books.settleWhatIsDue();
    return clock();
  });
  app.get('/_sim/settings', () => books.settings);
  app.post('/_sim/settings', ({ body }) => books.configure(parse(SettingChanges, body)));

  app.get('/_sim/webhook', () => webhooks.sender.counts);
  app.post('/_sim/webhook', ({ body }) => {
    const { url } = parse(Subscription, body);
    books.configure({ webhookUrl: url ?? undefined });
    webhooks.sender.setUrl(url ?? undefined);
    return { url };
  });
}
