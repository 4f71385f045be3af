import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { freePort } from '../scratch.js';

/** Passes connections from one loopback port to another, and can stall or cut them. */
export class TcpProxy {
  private isStalled = false;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (client) => this.join(client));

  private constructor(
    readonly port: number,
    /** A change applies to new connections. */
    public targetPort: number,
  ) {}

  static async start(targetPort: number): Promise<TcpProxy> {
    const proxy = new TcpProxy(await freePort(), targetPort);
    await once(proxy.server.listen(proxy.port, '127.0.0.1'), 'listening');
    return proxy;
  }

  /** Connections stay open, and nothing passes in either direction. */
  stall(): void {
    this.isStalled = true;
    for (const socket of this.sockets) socket.pause();
  }

  resume(): void {
    this.isStalled = false;
    for (const socket of this.sockets) socket.resume();
  }

  /** What a stall held back is lost. */
  cut(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  close(): void {
    this.server.close();
    this.cut();
  }

  private join(client: Socket): void {
    const target = connect({ port: this.targetPort, host: '127.0.0.1', noDelay: true });
    this.forward(client, target);
    this.forward(target, client);
  }

  /** Not `pipe`, which would end a stall whenever the other side drains. */
  private forward(from: Socket, to: Socket): void {
    this.sockets.add(from);
    from.on('data', (bytes: Buffer) => to.write(bytes));
    from.on('error', () => to.destroy());
    from.on('close', () => {
      this.sockets.delete(from);
      to.end();
    });
    if (this.isStalled) from.pause();
  }
}
