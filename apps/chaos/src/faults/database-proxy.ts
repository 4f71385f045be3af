import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

const COMMIT_REPLY = Buffer.from('COMMIT\0');

/** Stands between the services and Postgres on loopback, and cuts connections. */
export class DatabaseProxy {
  /** Replies to a commit that have been swallowed. */
  commitsCut = 0;
  private commitsToCut = 0;
  private readonly clients = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (client) => this.join(client));

  constructor(private readonly port: number) {}

  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** The next commits succeed, and their senders hear only that the connection has gone. */
  cutAfterCommits(count: number): void {
    this.commitsToCut = count;
  }

  /** Gives how many connections there were. */
  cutAll(): number {
    const count = this.clients.size;
    for (const client of this.clients) client.destroy();
    return count;
  }

  close(): void {
    this.server.close();
    this.cutAll();
  }

  private join(client: Socket): void {
    const database = connect({ port: this.port, host: '127.0.0.1', noDelay: true });
    const end = (): void => {
      this.clients.delete(client);
      client.destroy();
      database.destroy();
    };
    this.clients.add(client);
    for (const socket of [client, database]) socket.on('error', end).on('close', end);
    client.pipe(database);
    database.on('data', (reply: Buffer) => {
      if (this.commitsToCut === 0 || !reply.includes(COMMIT_REPLY)) return void client.write(reply);
      this.commitsToCut--;
      this.commitsCut++;
      end();
    });
  }
}
