import { randomUUID } from 'node:crypto';
import { Worker } from 'node:worker_threads';
import { environmentWith } from '../outlay/command.js';
import type { Operations, Reply, Request } from './thread.js';

const STOP_TIMEOUT_MS = 30_000;

type ResultOf<Name extends keyof Operations> = Promise<Awaited<ReturnType<Operations[Name]>>>;

/** The thread that runs the built services and commands, so that a Jest worker loads their code once. */
export class Host {
  isAlive = true;
  private readonly thread = new Worker(new URL('thread.js', import.meta.url), {
    env: environmentWith({}),
    execArgv: [],
  });
  private readonly pending = new Map<
    number,
    { resolve(result: unknown): void; reject(error: Error): void }
  >();
  private readonly listeners = new Map<string, (printed: string) => void>();
  private calls = 0;

  constructor() {
    this.thread.on('message', (reply: Reply) => this.take(reply));
    this.thread.on('error', (error) => console.error('The thread that runs the services failed:', error));
    this.thread.on('exit', () => {
      this.isAlive = false;
      for (const call of this.pending.keys())
        this.take({ call, error: new Error('The thread that runs the services has ended') });
    });
  }

  call<Name extends keyof Operations>(
    operation: Name,
    ...args: Parameters<Operations[Name]>
  ): ResultOf<Name> {
    if (!this.isAlive) return Promise.reject(new Error('The thread that runs the services has ended'));
    const request: Request = { call: ++this.calls, operation, args };
    this.thread.ref();
    this.thread.postMessage(request);
    return new Promise((resolve, reject) => this.pending.set(request.call, { resolve, reject }));
  }

  /** Gives the name to start a server under. */
  newServer(onPrinted: (printed: string) => void): string {
    const server = randomUUID();
    this.listeners.set(server, onPrinted);
    return server;
  }

  /** A server that does not stop takes the thread with it, so that it cannot disturb the next spec. */
  async stop(server: string): Promise<void> {
    const timer = setTimeout(() => void this.thread.terminate(), STOP_TIMEOUT_MS);
    try {
      await this.call('stop', server);
    } finally {
      clearTimeout(timer);
      this.listeners.delete(server);
    }
  }

  private take(reply: Reply): void {
    if ('printed' in reply) return this.listeners.get(reply.server)?.(reply.printed);
    const waiting = this.pending.get(reply.call);
    this.pending.delete(reply.call);
    if (this.pending.size === 0) this.thread.unref();
    if (reply.error) waiting?.reject(reply.error);
    else waiting?.resolve(reply.result);
  }
}

let host: Host | undefined;

export function currentHost(): Host {
  if (!host?.isAlive) host = new Host();
  return host;
}
