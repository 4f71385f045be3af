import pg from 'pg';
import { DataSource, type DataSourceOptions } from 'typeorm';
import { isDeadlock } from './failures.js';

export interface Sql {
  query<Row = Record<string, unknown>>(text: string, parameters?: readonly unknown[]): Promise<Row[]>;
}

export interface Transaction extends Sql {
  afterCommit(action: () => void): void;
}

/** Hands out connections whose search path is one service's schema. */
export interface Connections {
  readonly schema: string;
  /** True for PGlite, where the whole process shares one connection. */
  readonly embedded: boolean;
  connect(): Promise<pg.PoolClient>;
  end(): Promise<void>;
}

export type OrmParts = Pick<DataSourceOptions, 'entities' | 'migrations'>;

const DEADLOCK_ATTEMPTS = 4;

/** One service's schema: plain SQL for hot paths, and TypeORM for migrations and ordinary reads. */
export class Database implements Sql {
  readonly orm: DataSource;

  constructor(
    readonly connections: Connections,
    parts: OrmParts = {},
  ) {
    this.orm = new DataSource({
      type: 'postgres',
      driver: driverOver(connections),
      schema: connections.schema,
      installExtensions: false,
      ...parts,
    });
  }

  async query<Row = Record<string, unknown>>(text: string, parameters?: readonly unknown[]): Promise<Row[]> {
    const client = await this.connections.connect();
    try {
      return await run<Row>(client, text, parameters);
    } finally {
      client.release();
    }
  }

  /**
   * `work` runs again after a deadlock, so it must have no effect but through `tx`. It must not use a second
   * connection either: PGlite has none, and a pool can run dry. `opening` is SQL sent along with BEGIN.
   */
  async transaction<Result>(work: (tx: Transaction) => Promise<Result>, opening = ''): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.attempt(work, opening);
      } catch (error) {
        if (!isDeadlock(error) || attempt === DEADLOCK_ATTEMPTS) throw error;
      }
    }
  }

  private async attempt<Result>(
    work: (tx: Transaction) => Promise<Result>,
    opening: string,
  ): Promise<Result> {
    const client = await this.connections.connect();
    const actions: (() => void)[] = [];
    let result: Result;
    try {
      await client.query(`BEGIN; ${opening}`);
      result = await work({
        query: (text, parameters) => run(client, text, parameters),
        afterCommit: (action) => actions.push(action),
      });
      // Postgres answers ROLLBACK, without an error, when a statement's failure was swallowed.
      const { command } = await client.query('COMMIT');
      if (command !== 'COMMIT') throw new Error('The transaction was rolled back');
    } catch (error) {
      const broken = await client.query('ROLLBACK').then(
        () => false,
        () => true,
      );
      client.release(broken);
      throw error;
    }
    client.release();
    for (const action of actions) action();
    return result;
  }

  async close(): Promise<void> {
    if (this.orm.isInitialized) await this.orm.destroy();
    await this.connections.end();
  }
}

async function run<Row>(
  client: pg.PoolClient,
  text: string,
  parameters?: readonly unknown[],
): Promise<Row[]> {
  return (await client.query(text, parameters as unknown[] | undefined)).rows as Row[];
}

/** Turns rows into one array per column, for `unnest($1::text[], $2::bigint[], ...)`. */
export function columnsOf<Row>(rows: readonly Row[], ...columns: ((row: Row) => unknown)[]): unknown[][] {
  return columns.map((column) => rows.map((row) => column(row) ?? null));
}

/** Lets TypeORM borrow our connections, so that a service has one pool and PGlite needs no socket. */
function driverOver(connections: Connections): object {
  class Pool {
    on(): void {}
    end(done: () => void): void {
      done();
    }
    connect(done: (error: unknown, client?: pg.PoolClient, release?: (error?: Error) => void) => void): void {
      connections.connect().then((client) => done(undefined, client, (error) => client.release(error)), done);
    }
  }
  return { Pool, defaults: pg.defaults };
}
