import { join } from 'node:path';
import { EVENT_CATALOG, sourceOf, toMessage, type CloudEvent, type LedgerVerification } from '#contracts';
import { connectPostgres, Database, DatabaseBus, migrate, openDatabase, readLog, recover } from '#eventing';
import { readCheckpoint } from '#ledger-proofs';
import * as service from '#service';
import type { SignedText, SigningKey } from '#signing';
import * as testing from '#testing';
import { KEYS, ORIGIN } from '../../../libs/ledger-proofs/src/history.fixture.js';
import { ledger } from './index.js';

export * from '../../../libs/ledger-proofs/src/history.fixture.js';

export const pemOf = (key: SigningKey) => key.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
export const trusting = (...more: SigningKey[]) =>
  JSON.stringify({
    keys: [...Object.entries(KEYS), ...more.map((key) => ['ledger', key] as const)].map(([name, key]) => ({
      ...key.publicJwk,
      service: name,
    })),
  });

const TABLES = ['record_batches', 'checkpoints', 'head', 'waiting', 'topic_offsets'];
const silent = service.createLogger('ledger', 'silent' as 'error');
const token = new service.InternalTokenSource(sourceOf('test', 'ledger'), KEYS.gateway);

/** The real service on real Postgres, under its own role, fed by events that a test signs. */
export class TestLedger {
  readonly folder = testing.scratchFolder('ledger');
  readonly replicas: service.RunningService[] = [];
  readonly environment: Record<string, string | undefined> = {
    OUTLAY_DEPLOYMENT: 'test',
    OUTLAY_LEDGER_ORIGIN: ORIGIN,
    OUTLAY_SIGNING_KEY: pemOf(KEYS.ledger),
    OUTLAY_TRUSTED_KEYS: trusting(),
    OUTLAY_PORT: '0',
    OUTLAY_LEDGER_ANCHOR: join(this.folder, 'anchor'),
  };

  private constructor(
    private readonly scratch: testing.ScratchDatabase,
    readonly superuser: Database,
    private readonly busDatabase: Database,
    private readonly bus: DatabaseBus,
    readonly roleUrl: string,
  ) {}

  static async create(): Promise<TestLedger> {
    const scratch = await testing.createScratchDatabase(testing.TEST_POSTGRES!);
    const superuser = await openDatabase(connectPostgres(scratch, 'ledger'), ledger);
    await superuser.query(`CREATE ROLE ${scratch.name} LOGIN PASSWORD 'test'`);
    await migrate(superuser, ledger, { role: scratch.name });
    const busDatabase = new Database(connectPostgres(scratch, 'bus'));
    const roleUrl = Object.assign(new URL(scratch.url), { username: scratch.name, password: 'test' }).href;
    return new TestLedger(scratch, superuser, busDatabase, await DatabaseBus.open(busDatabase), roleUrl);
  }

  /** Replicas with different `reader` names each get every message, as after a rebalance. */
  private infrastructure(reader = 'ledger'): service.Infrastructure {
    return {
      connections: (schema) => connectPostgres({ url: this.roleUrl }, schema),
      transport: () => this.bus.transportFor(reader, silent),
    };
  }

  get settings() {
    return service.readServiceSettings(ledger, this.environment);
  }

  async start(reader?: string): Promise<this> {
    this.replicas.push(
      await service.startService(ledger, this.environment, this.infrastructure(reader), silent),
    );
    return this;
  }

  async stop(): Promise<void> {
    await Promise.all(this.replicas.splice(0).map((replica) => replica.stop()));
  }

  async close(): Promise<void> {
    await this.stop();
    await Promise.all([this.superuser.close(), this.busDatabase.close()]);
    await this.scratch.drop();
    testing.removeFolder(this.folder);
  }

  async publish(events: readonly SignedText[]): Promise<void> {
    const messages = events.map((signed) => {
      const { type, source } = JSON.parse(signed.text) as CloudEvent;
      const topic =
        EVENT_CATALOG.get(type)?.topics[0] ?? (source.endsWith('executor') ? 'payments' : 'observations');
      return { topic, key: 'root', message: toMessage(signed) };
    });
    await this.bus.transportFor('writer', silent).publish(messages);
  }

  /** Publishes the events and waits until a checkpoint covers them. */
  async chain(events: readonly SignedText[]): Promise<void> {
    await this.publish(events);
    const ids = events.map(({ text }) => (JSON.parse(text) as CloudEvent).id);
    const covered = `SELECT FROM record_batches, unnest(event_ids) WITH ORDINALITY AS chained (id, nth)
       WHERE id = ANY($1) AND first + nth <= (SELECT max(size) FROM checkpoints)`;
    await testing.until(async () => (await this.superuser.query(covered, [ids])).length === ids.length, {
      timeoutMs: 20_000,
    });
  }

  get<Body = string>(path: string): Promise<testing.Answer<Body>> {
    return new testing.Api(this.replicas[0]!.url).get<Body>(path, {
      authorization: token.authorization(),
      [service.CALLER_HEADER]: service.encodeCaller({ id: 'key-auditor', name: 'auditor', role: 'auditor' }),
    });
  }

  verify = async () => (await this.get<LedgerVerification>('/v1/ledger/verify')).body;
  export = async () => (await this.get('/v1/ledger/export')).body.trimEnd().split('\n');
  checkpoint = async () => readCheckpoint((await this.get('/v1/ledger/checkpoint')).body);

  async metric(name: string): Promise<number> {
    const text = await this.replicas[0]!.get(service.Metrics).registry.metrics();
    return Number(new RegExp(`^outlay_ledger_${name}\\S* (.+)$`, 'm').exec(text)?.[1]);
  }

  async alerts(): Promise<{ kind: string; message: string }[]> {
    const rows = await readLog(this.superuser, 0);
    return rows.map(({ message }) => JSON.parse(message).event.data);
  }

  editRecords(edit: (record: string, index: number) => string): Promise<number[]> {
    return testing.editLedgerRecords((text, parameters) => this.superuser.query(text, parameters), edit);
  }

  async backUp(): Promise<void> {
    await this.superuser.query(
      TABLES.map((table) => `CREATE TABLE backup_${table} AS TABLE ${table}`).join(';'),
    );
  }

  /** Puts the rows back in the same tables, so that only the ledger's own checks can notice. */
  async restore({ except = '' } = {}): Promise<void> {
    await this.superuser.query(
      TABLES.filter((table) => table !== except)
        .map(
          (table) =>
            `DELETE FROM ${table}; INSERT INTO ${table} OVERRIDING SYSTEM VALUE TABLE backup_${table}`,
        )
        .join(';'),
    );
  }

  async recover(archive?: AsyncIterable<string>): Promise<void> {
    const store = await service.openServiceStore(ledger, this.settings, this.infrastructure(), silent);
    const beforeResuming = (mayLackEvents: boolean) => ledger.recover!(store, { archive, mayLackEvents });
    await recover(store, { projection: ledger.projection, beforeResuming, onProgress: () => undefined });
    await service.closeServiceStore(store);
  }
}

export function withTestLedger(test: (subject: TestLedger) => Promise<void>): () => Promise<void> {
  return async () => {
    const subject = await TestLedger.create();
    await test(subject).finally(() => subject.close());
  };
}
