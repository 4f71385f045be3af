import { Duplex } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type { PGlite } from '@electric-sql/pglite';
import pg from 'pg';
import type { Connections } from './database.js';

/** Postgres inside this process, for trials. It survives a killed process but not a loss of power. */
export class EmbeddedDatabase {
  private readonly pool: pg.Pool;
  private searchPath = '';

  private constructor(private readonly engine: PGlite) {
    // PGlite has one session, so a pool of one is the lock that keeps transactions apart.
    this.pool = new pg.Pool({
      max: 1,
      pipeline: true,
      idleTimeoutMillis: 0,
      user: 'postgres',
      ssl: false,
      stream: () => new EngineSocket(engine),
    });
  }

  static async open(folder: string): Promise<EmbeddedDatabase> {
    const { PGlite } = await import('@electric-sql/pglite');
    const engine = await PGlite.create(folder);
    await engine.exec('SET random_page_cost = 1.1');
    return new EmbeddedDatabase(engine);
  }

  connections(schema: string): Connections {
    return { schema, embedded: true, connect: () => this.connect(schema), end: () => Promise.resolve() };
  }

  private async connect(schema: string): Promise<pg.PoolClient> {
    const client = await this.pool.connect();
    if (this.searchPath !== schema) await client.query(`SET search_path = ${schema}`);
    this.searchPath = schema;
    return client;
  }

  /** PGlite runs no background processes, so nothing else would reclaim dead rows or trim its log. */
  async maintain(): Promise<void> {
    await this.pool.query('VACUUM (ANALYZE)');
    await this.pool.query('CHECKPOINT');
  }

  async close(): Promise<void> {
    await this.pool.end();
    await this.engine.close();
  }
}

const TERMINATE = 'X'.charCodeAt(0);

/**
 * Carries pg's wire protocol to PGlite in memory. A real socket would let any local user in, as PGlite has no
 * authentication; PGlite's own client would decode values differently from pg.
 */
class EngineSocket extends Duplex {
  constructor(private readonly engine: PGlite) {
    super();
  }

  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  override _writev(messages: { chunk: Buffer }[], done: (error?: Error) => void): void {
    this.exchange(messages.map(({ chunk }) => chunk)).then(() => done(), done);
  }

  override _final(done: () => void): void {
    this.push(null);
    done();
  }

  private async exchange(messages: readonly Buffer[]): Promise<void> {
    // The engine is synchronous: without a turn of the event loop, a run of queries would starve the servers.
    await setImmediate();
    for (const message of messages) {
      if (message[0] === TERMINATE) return;
      const reply = await this.engine.execProtocolRaw(message);
      if (reply.length > 0) this.push(Buffer.from(reply));
    }
  }
}
