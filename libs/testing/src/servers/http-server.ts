import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface HttpServer {
  readonly url: string;
  close(): void;
}

/** A server on loopback, whose handler gets each request's whole body. */
export async function startHttpServer(
  handle: (request: IncomingMessage, body: string, response: ServerResponse) => unknown,
): Promise<HttpServer> {
  const server = createServer((request, response) => {
    text(request)
      .then((body) => handle(request, body, response))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
