import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { TLSSocket, type SecureContext } from 'node:tls';
import { Agent, request } from 'undici';
import { LIMITS, PAYPAL_API_HOSTS, PAYPAL_FRONT_PATH, PAYPAL_HOST_HEADER, SLOW } from '#contracts';
import { messageOf, UsageError } from '../failure.js';
import { printError } from '../terminal.js';

const PASSED_ON = [
  'authorization',
  'content-type',
  'paypal-auth-assertion',
  'paypal-request-id',
  'traceparent',
];
const PASSED_BACK = ['cache-control', 'content-length', 'content-type', 'retry-after', 'www-authenticate'];

const only = (names: readonly string[], headers: IncomingMessage['headers']): IncomingMessage['headers'] =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));

function refusalOf(target: string): string {
  printError(
    `Refused ${target.slice(0, 200)}, which is not PayPal's API. If the agent needs it, list it in NO_PROXY.`,
  );
  const message = "Outlay's proxy answers for PayPal's API alone. List other hosts in NO_PROXY.";
  return JSON.stringify({ name: 'NOT_AUTHORIZED', message });
}

/** Undefined if it is larger than the gateway takes. It is read to its end even then, so that its sender hears why. */
async function bodyOf(incoming: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>)
    if ((bytes += chunk.length) <= LIMITS.paypalBatchBytes) chunks.push(chunk);
  return bytes > LIMITS.paypalBatchBytes ? undefined : Buffer.concat(chunks);
}

/** A proxy that ends each tunnel to PayPal's API itself, and asks the gateway. It opens no connection to anywhere else. */
export async function startProxy(
  gatewayUrl: string,
  identity: SecureContext,
  port: number,
): Promise<{ port: number; stop: () => Promise<void> }> {
  const dispatcher = new Agent({ headersTimeout: SLOW.timeoutMs });
  const tunnels = new WeakMap<Socket, string>();

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url = '', headers, socket } = incoming;
    const json = { 'content-type': 'application/json' };
    // Older versions of axios open no tunnel, and send the whole URL. Parsing resolves `..`, so no path leaves the front.
    const target = URL.parse(url, `https://${tunnels.get(socket) ?? 'localhost'}`);
    if (!target || !PAYPAL_API_HOSTS.includes(target.host))
      return void response.writeHead(403, json).end(refusalOf(target?.host ?? ''));
    const body = await bodyOf(incoming);
    if (!body) {
      const message = `The body is larger than ${LIMITS.paypalBatchBytes} bytes. Send less.`;
      return void response.writeHead(413, json).end(JSON.stringify({ name: 'INVALID_REQUEST', message }));
    }
    const reply = await request(gatewayUrl + PAYPAL_FRONT_PATH + target.pathname + target.search, {
      method,
      headers: { ...only(PASSED_ON, headers), [PAYPAL_HOST_HEADER]: target.host },
      body: body.length > 0 ? body : undefined,
      dispatcher,
    }).catch((error: unknown) =>
      printError(`The gateway at ${gatewayUrl} did not answer: ${messageOf(error)}`),
    );
    if (reply)
      return pipeline(reply.body, response.writeHead(reply.statusCode, only(PASSED_BACK, reply.headers)));
    const message = 'Outlay did not answer, and may or may not have acted. Send the same request again.';
    response.writeHead(503, json).end(JSON.stringify({ name: 'SERVICE_UNAVAILABLE', message }));
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch(() => response.destroy());
  });
  server.on('connect', ({ url = '' }, socket: Socket, head: Buffer) => {
    socket.on('error', () => socket.destroy());
    const host = PAYPAL_API_HOSTS.find((each) => `${each}:443` === url.toLowerCase());
    if (!host)
      return void socket.end(`HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n${refusalOf(url)}`, () =>
        socket.destroy(),
      );
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    socket.unshift(head);
    const secure = new TLSSocket(socket, {
      isServer: true,
      secureContext: identity,
      ALPNProtocols: ['http/1.1'],
    });
    tunnels.set(secure, host);
    server.emit('connection', secure);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new UsageError(`Port ${port} cannot be used: ${messageOf(error)}. Choose another with --port.`);
  });
  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      // Requests in progress are answered first: a payment's caller should hear of it.
      server.close();
      await dispatcher.close();
      server.closeAllConnections();
    },
  };
}
