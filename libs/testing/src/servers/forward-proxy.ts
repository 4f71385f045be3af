import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import type { TlsFiles } from './postgres.js';

/**
 * An HTTP proxy with Squid's usual rules: a login, and CONNECT only to port 443. It reaches no network. It answers for
 * each origin in `routes` from the loopback server named there, and under `tls` where that origin is HTTPS.
 */
export class ForwardProxy {
  static readonly LOGIN = 'outlay:proxy-password';
  /** Every origin that was asked for with the login. */
  readonly origins = new Set<string>();
  private readonly server: Server;
  private readonly tunnels = new Set<Duplex>();

  constructor(
    readonly routes: Map<string, string>,
    { certificate: cert, key }: TlsFiles,
  ) {
    const secure = createTlsServer({ cert, key }, (incoming, answer) =>
      this.forward(new URL(`https://${incoming.headers.host}${incoming.url}`), incoming, answer),
    );
    this.server = createServer((incoming, answer) => {
      if (isLoggedIn(incoming)) this.forward(new URL(incoming.url ?? ''), incoming, answer);
      else answer.writeHead(407).end();
    });
    this.server.on('connect', (incoming: IncomingMessage, socket: Duplex) => {
      this.tunnels.add(socket.on('error', () => undefined));
      if (!isLoggedIn(incoming)) return void socket.end('HTTP/1.1 407 Login\r\n\r\n');
      if (!incoming.url?.endsWith(':443')) return void socket.end('HTTP/1.1 403 Only 443\r\n\r\n');
      socket.write('HTTP/1.1 200 Connected\r\n\r\n');
      secure.emit('connection', socket);
    });
  }

  /** Gives its port. */
  async listen(): Promise<number> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return (this.server.address() as AddressInfo).port;
  }

  close(): void {
    this.server.close().closeAllConnections();
    for (const tunnel of this.tunnels) tunnel.destroy();
  }

  private forward(url: URL, incoming: IncomingMessage, answer: ServerResponse): void {
    this.origins.add(url.origin);
    const target = this.routes.get(url.origin);
    if (!target) return void answer.writeHead(403).end();
    const { method, headers } = incoming;
    const outgoing = request(target + url.pathname + url.search, { method, headers, agent: false }, (reply) =>
      reply.pipe(answer.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    incoming.pipe(outgoing.on('error', () => answer.destroy()));
  }
}

const isLoggedIn = ({ headers }: IncomingMessage): boolean =>
  headers['proxy-authorization'] === `Basic ${Buffer.from(ForwardProxy.LOGIN).toString('base64')}`;
