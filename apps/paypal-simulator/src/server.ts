import { mkdirSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import Fastify, { type FastifyError, type FastifyInstance } from 'fastify';
import { approvalPageRoutes } from './api/approval-page.js';
import { Refusal, refusal, serverError } from './api/errors.js';
import { notificationRoutes } from './api/notifications.js';
import { orderRoutes } from './api/orders.js';
import { payoutRoutes } from './api/payouts.js';
import { refundRoutes } from './api/refunds.js';
import { reportingRoutes } from './api/reporting.js';
import { Tokens } from './api/tokens.js';
import { Books } from './books/books.js';
import { Journal } from './books/journal.js';
import type { Context } from './context.js';
import { controlRoutes } from './control/control-routes.js';
import { scenarioRoutes } from './control/scenario-routes.js';
import { Faults } from './faults.js';
import type { SimulatorOptions } from './options.js';
import { announce } from './webhooks/announce.js';
import { Webhooks } from './webhooks/webhooks.js';

const TICK_MS = 500;
const BODY_BYTES = 8 * 1024 * 1024;
const ROUTES = [
  controlRoutes,
  scenarioRoutes,
  payoutRoutes,
  orderRoutes,
  approvalPageRoutes,
  refundRoutes,
  reportingRoutes,
  notificationRoutes,
];

export interface RunningSimulator {
  readonly url: string;
  setWebhookUrl(url: string): void;
  close(): Promise<void>;
}

function readBodies(app: FastifyInstance): void {
  const parseJson = app.getDefaultJsonParser('error', 'error');
  app.removeAllContentTypeParsers();
  // `curl -d` labels JSON as a form, and PayPal takes an empty body where it has nothing to ask.
  app.addContentTypeParser<string>('*', { parseAs: 'string' }, (request, text, done) => {
    const isForm =
      request.headers['content-type']?.includes('urlencoded') && !text.trimStart().startsWith('{');
    if (isForm || text === '') done(null, Object.fromEntries(new URLSearchParams(text)));
    else void parseJson(request, text, done);
  });
}

function buildApp(context: Context): FastifyInstance {
  const { books, faults, tokens } = context;
  const app = Fastify({ forceCloseConnections: true, bodyLimit: BODY_BYTES });
  readBodies(app);
  app.addHook('onRequest', (_request, _reply, done) => {
    books.settleWhatIsDue();
    done();
  });
  app.addHook('preHandler', ({ url }, _reply, done) => {
    const { latencyMs } = books.settings;
    if (latencyMs > 0 && url.startsWith('/v')) setTimeout(done, latencyMs).unref();
    else done();
  });
  app.addHook('onSend', (_request, _reply, payload, done) => {
    books.journal.commit();
    done(null, payload);
  });
  app.setErrorHandler((error: FastifyError, _request, reply) => {
    const name = error.statusCode ? 'MALFORMED_REQUEST' : 'INTERNAL_SERVER_ERROR';
    const { status, body } =
      error instanceof Refusal ? error : refusal(error.statusCode ?? 500, name, error.message);
    return reply.code(status).send(body);
  });
  app.post('/v1/oauth2/token', (request) => {
    if (faults.take('token')) throw serverError();
    return tokens.issue(request);
  });
  for (const register of ROUTES) register(app, context);
  return app;
}

function urlOf({ address, port }: AddressInfo): string {
  const host = ['0.0.0.0', '::'].includes(address) ? '127.0.0.1' : address;
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export async function startSimulator(options: SimulatorOptions): Promise<RunningSimulator> {
  const { dataDir } = options;
  if (dataDir !== undefined) mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const inDataDir = (name: string): string | undefined => dataDir && join(dataDir, name);
  const journal = await Journal.open(inDataDir('books.jsonl'));
  const books = new Books(journal, (transfer) => announce(context, transfer));
  let url = '';
  const shared = {
    books,
    faults: new Faults(),
    publicUrl: () => options.publicUrl?.replace(/\/+$/, '') ?? url,
  };
  const webhooks = new Webhooks(shared, options, inDataDir('signing-identity.json'));
  const context: Context = { ...shared, webhooks, tokens: new Tokens(options.clients, books) };

  const app = buildApp(context);
  const ticker = setInterval(() => {
    books.settleWhatIsDue();
    journal.commit();
  }, TICK_MS);
  const close = async (): Promise<void> => {
    clearInterval(ticker);
    await Promise.all([app.close(), webhooks.sender.close()]);
    journal.close();
  };
  try {
    await app.listen({ host: options.host, port: options.port });
  } catch (error) {
    await close();
    throw error;
  }
  url = urlOf(app.server.address() as AddressInfo);
  webhooks.sender.setUrl(options.webhookUrl ?? books.settings.webhookUrl);
  return { url, setWebhookUrl: (webhookUrl) => webhooks.sender.setUrl(webhookUrl), close };
}
