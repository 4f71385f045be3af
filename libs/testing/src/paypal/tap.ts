import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { undici } from '../lazily.js';
import { sharedData } from '../shared-data.js';
import { PayPalOpenApi, type SentRequest } from './openapi.js';

export interface TappedCall extends SentRequest {
  reply?: { readonly status: number; readonly text: string };
}

/** Runs before a call is passed on, and again before its reply is. It may wait, or answer false to cut the connection. */
export type Interceptor = (call: TappedCall) => Promise<boolean> | boolean;

/** A proxy in front of the simulator. It keeps every call, and can hold one at either side of PayPal. */
export class PayPalTap {
  readonly calls: TappedCall[] = [];
  target = '';
  intercept: Interceptor = () => true;
  private readonly agent = new (undici().Agent)();
  private readonly server = createServer((incoming, response) => {
    this.pass(incoming, response).catch(() => response.destroy());
  });

  static async start(): Promise<PayPalTap> {
    const tap = new PayPalTap();
    await once(tap.server.listen({ port: 0, host: '127.0.0.1', backlog: 4_096 }), 'listening');
    return tap;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** How the requests so far break PayPal's OpenAPI files. It needs the shared data. */
  requestFaults(): string[] {
    const openApi = new PayPalOpenApi(sharedData('paypal-openapi') ?? '');
    return this.calls.flatMap((call) => openApi.faultsOfRequest(call));
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await this.agent.destroy();
  }

  private async pass(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', url: path = '' } = incoming;
    const { host, connection, ...headers } = incoming.headers;
    const call: TappedCall = { method, path, headers, body: await text(incoming) };
    this.calls.push(call);
    if (!(await this.intercept(call))) return void response.destroy();
    const answer = await undici().request(this.target + path, {
      method,
      headers,
      body: call.body || undefined,
      dispatcher: this.agent,
    });
    call.reply = { status: answer.statusCode, text: await answer.body.text() };
    if (!(await this.intercept(call))) return void response.destroy();
    response
      .writeHead(call.reply.status, { 'content-type': String(answer.headers['content-type']) })
      .end(call.reply.text);
  }
}
