import { join } from 'node:path';
import type { Child } from '../child.js';
import { freePort, removeFolder } from '../scratch.js';
import { until } from '../until.js';
import { queryOnce } from './databases.js';
import { PostgresFolder, type LocalPostgres } from './postgres.js';
import { TcpProxy } from './tcp-proxy.js';

interface Member {
  readonly data: string;
  readonly port: number;
  readonly server: Child;
}

/** A stalled replica must find the log that it missed. */
const SETTINGS = ['wal_keep_size=512MB', 'wal_retrieve_retry_interval=200ms'];

/** A primary and an asynchronous streaming replica on loopback, behind one address that follows the primary. */
export class ReplicatedPostgres implements LocalPostgres {
  /** A superuser's URL, which stays the same through a promotion. */
  readonly url: string;
  private replica: (Member & { readonly link: TcpProxy }) | undefined;

  private constructor(
    private readonly folder: PostgresFolder,
    private readonly front: TcpProxy,
    private primary: Member,
  ) {
    this.url = folder.urlAt(front.port);
  }

  static async start(): Promise<ReplicatedPostgres> {
    const folder = new PostgresFolder();
    const [data, port] = ['data', await freePort()];
    await folder.initialise(data);
    const primary = { data, port, server: await folder.start(data, port, SETTINGS) };
    const postgres = new ReplicatedPostgres(folder, await TcpProxy.start(port), primary);
    await postgres.addReplica();
    return postgres;
  }

  /** Makes a replica from a base backup of the primary, unless there is one. */
  async addReplica(): Promise<void> {
    if (this.replica) return;
    const { folder, primary } = this;
    const port = await freePort();
    const data = `data-${port}`;
    const source = folder.urlAt(primary.port);
    await folder.run('pg_basebackup', [
      '-d',
      source,
      '-D',
      data,
      '--checkpoint=fast',
      '--no-sync',
      '--no-manifest',
    ]);
    folder.write(join(data, 'standby.signal'), '');
    const link = await TcpProxy.start(primary.port);
    const server = await folder.start(data, port, [
      ...SETTINGS,
      `primary_conninfo=${folder.urlAt(link.port)}`,
    ]);
    this.replica = { data, port, server, link };
    await this.replicated();
  }

  /** Resolves when the replica has all that was committed before the call. */
  async replicated(): Promise<void> {
    const [written] = await queryOnce<{ lsn: string }>(this.url, 'SELECT pg_current_wal_flush_lsn() AS lsn');
    const url = this.folder.urlAt(this.standby.port);
    const sql = 'SELECT WHERE pg_last_wal_receive_lsn() >= $1';
    await until(async () => (await queryOnce(url, sql, [written?.lsn])).length > 0, {
      what: 'the replica to catch up',
    });
  }

  /** The replica gets what was committed before the call, and nothing that is committed after it resolves. */
  async stallReplication(): Promise<void> {
    await this.replicated();
    this.standby.link.stall();
  }

  resumeReplication(): void {
    this.standby.link.resume();
  }

  /** Kills the primary for good. Whatever the replica had not received is lost, and there is no replica afterwards. */
  async promote(): Promise<void> {
    const { primary: old, standby } = this;
    await old.server.stop('SIGQUIT');
    standby.link.close();
    this.front.cut();
    const sql = 'SELECT WHERE pg_promote(true, 120)';
    if ((await queryOnce(this.folder.urlAt(standby.port), sql)).length === 0)
      throw new Error(`The replica was not promoted:\n${standby.server.output.slice(-2_000)}`);
    this.primary = standby;
    this.replica = undefined;
    this.front.targetPort = standby.port;
    removeFolder(join(this.folder.path, old.data));
  }

  /** Promotes the replica while the primary goes on taking writes, and gives the replica's port. */
  async split(): Promise<number> {
    const { port, link } = this.standby;
    link.close();
    await queryOnce(this.folder.urlAt(port), 'SELECT pg_promote(true, 120)');
    return port;
  }

  async crashAndRestart(): Promise<void> {
    await this.primary.server.stop('SIGQUIT');
    await this.primary.server.start();
  }

  async stop(): Promise<void> {
    this.front.close();
    this.replica?.link.close();
    await Promise.all([this.primary.server.stop('SIGQUIT'), this.replica?.server.stop('SIGQUIT')]);
    removeFolder(this.folder.path);
  }

  private get standby(): Member & { readonly link: TcpProxy } {
    if (!this.replica) throw new Error('There is no replica: call addReplica after a promotion');
    return this.replica;
  }
}
