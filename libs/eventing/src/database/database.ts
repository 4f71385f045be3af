import pg from 'pg';
import { DataSource, type DataSourceOptions } from 'typeorm';
import { isAborted, isConflict, isDiskFull } from './failures.js';

export interface Sql {
  query<Row = Record<string, unknown>>(text: string, parameters?: readonly unknown[]): Promise<Row[]>;
}

export interface Transaction extends Sql {
  afterCommit(action: () => void): void;
  /** Sends COMMIT behind the statements in flight, in their round trip. If one of them fails, nothing is committed. */
  commit(): Promise<void>;
}

/** Hands out connections to one service's schema. */
export interface Connections {
  readonly schema: string;
  /** True for PGlite, where the whole process shares one connection. */
  readonly embedded: boolean;
  connect(): Promise<pg.PoolClient>;
  /** A few more, with a queue of their own. They are opened when first used, and end with the others. */
  readonly reserved?: Connections;
  /**
   * Behind a pooler such as PgBouncer, neither the search path nor a prepared statement outlasts a transaction.
   * Every statement must then run in a transaction that begins with this SQL.
   */
  localSettings?(client: pg.PoolClient): string | undefined;
  end(): Promise<void>;
}

export type OrmParts = Pick<DataSourceOptions, 'entities' | 'migrations'>;

export interface TransactionOptions {
  /** SQL that is sent along with BEGIN. */
  readonly opening?: string;
  /**
   * Plans each statement once for a connection, and not each time. Only for a fixed set of statements that find
   * their rows by index whatever their parameters.
   */
  readonly reusePlans?: boolean;
  /** For work that stores nothing before its first answer. Its first statements then share BEGIN's round trip. */
  readonly readsFirst?: boolean;
  /** How often the work is run while it meets conflicts. */
  readonly attempts?: number;
}

const CONFLICT_ATTEMPTS = 4;
/** A plan that was made while a table was small must still use its index once the table is large. */
const FIXED_PLANS = 'SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL enable_seqscan = off';

class RolledBack extends Error {}

/** One service's schema: plain SQL for hot paths, and TypeORM for migrations and ordinary reads. */
export class Database implements Sql {
  readonly orm: DataSource;
  /** When a transaction last failed for want of space, by `performance.now()`. */
  diskFullAt = -Infinity;

  private spare: Database | undefined;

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

  /** For the little that must not wait behind other callers' requests, such as a freeze. It takes plain SQL only. */
  get reserved(): Database {
    const { reserved } = this.connections;
    return reserved ? (this.spare ??= new Database(reserved)) : this;
  }

  async query<Row = Record<string, unknown>>(text: string, parameters?: readonly unknown[]): Promise<Row[]> {
    const client = await this.connections.connect();
    const settings = this.connections.localSettings?.(client);
    try {
      return await (settings
        ? runWith<Row>(settings, client, text, parameters)
        : run<Row>(client, text, parameters));
    } finally {
      client.release();
    }
  }

  /**
   * `work` runs again after a deadlock or a serialization failure, so it must have no effect but through `tx`. It must not use a second
   * connection either: PGlite has none, and a pool can run dry. Queries that it starts together share one round trip,
   * and run in the order of their start.
   */
  async transaction<Result>(
    work: (tx: Transaction) => Promise<Result>,
    options: TransactionOptions = {},
  ): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.attempt(work, options);
      } catch (error) {
        if (isDiskFull(error)) this.diskFullAt = performance.now();
        if (!isConflict(error) || attempt === (options.attempts ?? CONFLICT_ATTEMPTS)) throw error;
      }
    }
  }

  private async attempt<Result>(
    work: (tx: Transaction) => Promise<Result>,
    { opening = '', reusePlans = false, readsFirst = false }: TransactionOptions,
  ): Promise<Result> {
    const client = await this.connections.connect();
    const settings = this.connections.localSettings?.(client) ?? '';
    const prepares = reusePlans && !settings;
    const actions: (() => void)[] = [];
    let isOpen = true;
    let result: Result;
    let failure: unknown;
    let committing: Promise<void> | undefined;
    const commit = (): Promise<void> => {
      isOpen = false;
      // Postgres answers ROLLBACK, without an error, when a statement's failure was swallowed.
      return (committing ??= client.query('COMMIT').then(({ command }) => {
        if (command !== 'COMMIT') throw new RolledBack('The transaction was rolled back');
      }));
    };
    try {
      const begun = run(client, `BEGIN; ${settings}; ${opening}; ${reusePlans ? FIXED_PLANS : ''}`);
      // Answers come in order, so a failure is known here before the work hears of any.
      if (readsFirst) begun.catch((error: unknown) => ([isOpen, failure] = [false, error]));
      else await begun;
      result = await work({
        // When one of several parallel steps fails, the others must not write after the rollback.
        query: <Row>(text: string, parameters?: readonly unknown[]) =>
          isOpen
            ? run<Row>(client, text, parameters, prepares ? statementName(text) : undefined).catch(
                (error: unknown) => {
                  // Statements that were sent behind a failed one report its failure, whichever is awaited first.
                  throw isAborted(error) && failure ? failure : (failure = error);
                },
              )
            : Promise.reject(new Error('The transaction has ended')),
        afterCommit: (action) => actions.push(action),
        commit,
      }).finally(() => (isOpen = false));
      await begun;
      await commit();
    } catch (error) {
      const broken = await client.query('ROLLBACK').then(
        () => false,
        () => true,
      );
      client.release(broken);
      // A commit that was sent behind a failed statement can be heard of first.
      throw error instanceof RolledBack && failure ? failure : error;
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

const statementNames = new Map<string, string>();

function statementName(text: string): string {
  const name = statementNames.get(text) ?? `outlay_${statementNames.size}`;
  statementNames.set(text, name);
  return name;
}

async function run<Row>(
  client: pg.PoolClient,
  text: string,
  parameters?: readonly unknown[],
  name?: string,
): Promise<Row[]> {
  // Held back until this turn's other queries are written too, so that they cost one system call.
  const { stream } = client.connection;
  stream.cork();
  process.nextTick(() => stream.uncork());
  return (await client.query({ text, values: parameters as unknown[] | undefined, name })).rows as Row[];
}

/** A transaction of one statement, in one round trip. */
async function runWith<Row>(
  settings: string,
  client: pg.PoolClient,
  text: string,
  parameters?: readonly unknown[],
): Promise<Row[]> {
  const steps = [
    run(client, `BEGIN; ${settings}`),
    run<Row>(client, text, parameters),
    run(client, 'COMMIT'),
  ] as const;
  // The connection is not given back until the transaction has ended.
  await Promise.allSettled(steps);
  return (await Promise.all(steps))[1];
}

/** Behind a pooler, the loan is one transaction. TypeORM only reads in it, except for migrations, which commit by themselves. */
async function borrow(
  connections: Connections,
): Promise<{ client: pg.PoolClient; release: (error?: Error) => void }> {
  const client = await connections.connect();
  const giveBack = (error?: Error): void => client.release(error);
  const settings = connections.localSettings?.(client);
  if (!settings) return { client, release: giveBack };
  await client.query(`BEGIN; ${settings}`).catch((error: Error) => {
    giveBack(error);
    throw error;
  });
  return { client, release: (error) => void client.query('ROLLBACK').then(() => giveBack(error), giveBack) };
}

/** Lets TypeORM borrow our connections, so that a service has one pool and PGlite needs no socket. */
function driverOver(connections: Connections): object {
  class Pool {
    on(): void {}
    end(done: () => void): void {
      done();
    }
    connect(done: (error: unknown, client?: pg.PoolClient, release?: (error?: Error) => void) => void): void {
      borrow(connections).then(({ client, release }) => done(undefined, client, release), done);
    }
  }
  return { Pool, defaults: pg.defaults };
}
