import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { Agent, Pool, ProxyAgent, request, type Dispatcher } from 'undici';
import { proxyFor } from './proxy.js';

export interface EgressOptions {
  readonly maxResponseSize?: number;
  /** For the simulator, which is part of the deployment. */
  readonly isDirect?: boolean;
}

/**
 * The one way out of a deployment over HTTP. It honours `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`.
 * Use the shared `egress`, unless the calls need a limit of their own or must be broken off together.
 */
export class Egress {
  /** By proxy. */
  private readonly dispatchers = new Map<string | undefined, Dispatcher>();

  constructor(private readonly options: EgressOptions = {}) {}

  /** As the global `fetch`, but a redirect is an answer like any other. */
  readonly fetch = (input: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    const dispatcher: unknown = this.dispatcherFor(input instanceof Request ? input.url : input);
    // With `redirect: 'error'`, Node 20 forgets the signal of a body that it is still reading.
    return fetch(input, { redirect: 'manual', ...init, dispatcher } as RequestInit);
  };

  /** As undici's `request`, which follows no redirect. */
  request(url: string | URL, options: Parameters<typeof request>[1] = {}): ReturnType<typeof request> {
    return request(url, { ...options, dispatcher: this.dispatcherFor(url) });
  }

  dispatcherFor(url: string | URL): Dispatcher {
    const { maxResponseSize } = this.options;
    const uri = this.proxyTo(url);
    const factory = (origin: string | URL, options: object): Dispatcher =>
      new Pool(origin, { ...options, maxResponseSize });
    // Proxies commonly allow CONNECT only to port 443, so plain HTTP is not tunnelled.
    const dispatcher =
      this.dispatchers.get(uri) ??
      (uri ? new ProxyAgent({ uri, proxyTunnel: false, factory }) : new Agent({ factory }));
    this.dispatchers.set(uri, dispatcher);
    return dispatcher;
  }

  /** For a library that makes its calls with `node:http`. */
  async nodeAgentFor(url: string | URL): Promise<HttpAgent> {
    const proxy = this.proxyTo(url);
    const isSecure = new URL(url).protocol === 'https:';
    const options = { keepAlive: true };
    if (!proxy) return isSecure ? new HttpsAgent(options) : new HttpAgent(options);
    return isSecure
      ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options)
      : new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
  }

  /** Breaks off the calls in flight. */
  async close(): Promise<void> {
    await Promise.all([...this.dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  private proxyTo(url: string | URL): string | undefined {
    return this.options.isDirect ? undefined : proxyFor(new URL(url), process.env);
  }
}

export const egress: Egress = new Egress();
