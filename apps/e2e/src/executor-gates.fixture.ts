import pg from 'pg';
import { until, type Outlay, type PayPalTap, type TappedCall } from '#testing';

const KEYS = { events: 4_001, topic_offsets: 4_002 } as const;
const DELAY_KEY = 4_003;
const IS_CONSUMED = `NEW.direction = 'consumed'`;
type Table = keyof typeof KEYS;

/** Makes each commit that stores the executor's events, or takes in approvals, wait while a gate is shut. */
export async function installGates(outlay: Outlay): Promise<void> {
  await outlay.sql(`
    CREATE FUNCTION payment_executor.wait_at_gate() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN PERFORM pg_advisory_xact_lock_shared(TG_ARGV[0]::bigint); RETURN NULL; END $$`);
  for (const [table, key] of Object.entries(KEYS)) {
    await outlay.sql(`
      CREATE CONSTRAINT TRIGGER gate AFTER INSERT OR UPDATE ON payment_executor.${table} DEFERRABLE INITIALLY DEFERRED
      FOR EACH ROW WHEN (${table === 'events' || IS_CONSUMED}) EXECUTE FUNCTION payment_executor.wait_at_gate(${key})`);
  }
}

/** Holds a transaction inside its COMMIT. Gates on one table queue up, so a second one catches the next transaction. */
export class Gate {
  private constructor(
    private readonly outlay: Outlay,
    private readonly key: number,
    private readonly session: pg.Client,
    readonly isShut: Promise<unknown>,
  ) {}

  static async shut(outlay: Outlay, table: Table): Promise<Gate> {
    const session = new pg.Client({ connectionString: outlay.database?.url });
    await session.on('error', () => undefined).connect();
    const [{ pid }] = (await session.query('SELECT pg_backend_pid() AS pid')).rows;
    const gate = new Gate(
      outlay,
      KEYS[table],
      session,
      session.query('SELECT pg_advisory_lock($1)', [KEYS[table]]),
    );
    await until(
      async () =>
        (await outlay.sql(`SELECT FROM pg_locks WHERE locktype = 'advisory' AND pid = $1`, [pid])).length > 0,
    );
    return gate;
  }

  async caught(): Promise<void> {
    await this.isShut;
    await until(async () => (await this.waiting('pid')).length > 0, { what: 'a commit at the gate' });
  }

  async rollBackCaught(): Promise<void> {
    await this.waiting('pg_terminate_backend(pid, 10000)');
  }

  open(): Promise<void> {
    return this.session.end();
  }

  private waiting(selected: string): Promise<unknown[]> {
    return this.outlay.sql(
      `SELECT ${selected} FROM pg_locks WHERE locktype = 'advisory' AND objid = $1 AND mode = 'ShareLock' AND NOT granted
       AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
      [this.key],
    );
  }
}

/** Keeps approvals from the executor until `work` is done. */
export async function withApprovalsDelayed<Result>(
  outlay: Outlay,
  work: () => Promise<Result>,
): Promise<Result> {
  const session = new pg.Client({ connectionString: outlay.database?.url });
  await session.connect();
  await session.query(`
    CREATE OR REPLACE FUNCTION payment_executor.delay() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN PERFORM pg_advisory_xact_lock_shared(${DELAY_KEY}); RETURN NEW; END $$;
    CREATE OR REPLACE TRIGGER delay BEFORE INSERT ON payment_executor.topic_offsets
    FOR EACH ROW WHEN (${IS_CONSUMED}) EXECUTE FUNCTION payment_executor.delay();
    SELECT pg_advisory_lock(${DELAY_KEY})`);
  return work().finally(() => session.end());
}

export interface HeldCall {
  readonly isReached: Promise<void>;
  /** Lets the call go on, or cuts its connection. */
  release(goOn: boolean): void;
}

/** Holds chosen calls at the tap, before PayPal has them or after it has answered. */
export class CallHolder {
  private readonly traps = new Set<(call: TappedCall) => Promise<boolean> | undefined>();

  constructor(tap: PayPalTap) {
    tap.intercept = (call) => {
      for (const trap of this.traps) {
        const held = trap(call);
        if (held) return held;
      }
      return true;
    };
  }

  hold(side: 'before' | 'after', matches: (call: TappedCall) => boolean): HeldCall {
    let release: HeldCall['release'] = () => undefined;
    const released = new Promise<boolean>((resolve) => (release = resolve));
    const isReached = new Promise<void>((reach) => {
      const trap = (call: TappedCall): Promise<boolean> | undefined => {
        if ((side === 'after') !== (call.reply !== undefined) || !matches(call)) return undefined;
        this.traps.delete(trap);
        reach();
        return released;
      };
      this.traps.add(trap);
    });
    return { isReached, release };
  }
}
