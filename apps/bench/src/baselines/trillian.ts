import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, credentials } from '@grpc/grpc-js';
import { loadSync, type ServiceDefinition } from '@grpc/proto-loader';
import { Api, Child, findProgram, freePort, mustRun, queryOnce } from '#testing';
import { elapsedMs, promptly } from '../figures.js';

const MODULE = 'github.com/google/trillian@v1.8.0';
const BATCH_LEAVES = 2_000;
/** In a log root, the tree's size follows two bytes of version. */
const SIZE_OFFSET = 2;

export interface Trillian {
  /** Appends a second, from the first call until a log root covers them all. */
  rate(records: readonly string[]): Promise<number>;
  bytesPerLeaf(): Promise<number>;
}

/** `go install` leaves the module's source, with its schema and its protocol, in Go's cache. */
async function findSource(): Promise<string | undefined> {
  if (!['go', 'trillian_log_server', 'trillian_log_signer'].every((name) => findProgram(name)))
    return undefined;
  const source = join((await mustRun('go', ['env', 'GOMODCACHE'])).trim(), MODULE);
  return existsSync(source) ? source : undefined;
}

/** A log whose order the caller gives, which is Trillian's fastest kind. Undefined where it is not installed. */
export async function startTrillian(
  databaseUrl: string,
  atEnd: (cleanUp: () => unknown) => void,
): Promise<Trillian | undefined> {
  const source = await findSource();
  if (!source) return undefined;
  await queryOnce(databaseUrl, readFileSync(join(source, 'storage/postgresql/schema/storage.sql'), 'utf8'));
  const start = async (program: string, ...flags: string[]): Promise<string> => {
    const [rpc, http] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
    const storage = ['--storage_system=postgresql', `--postgresql_uri=${databaseUrl}`, '--quota_system=noop'];
    const child = new Child(
      program,
      [...storage, `--rpc_endpoint=${rpc}`, `--http_endpoint=${http}`, ...flags],
      {},
      async () => (await new Api(`http://${http}`).get('/healthz')).status === 200,
    );
    atEnd(() => child.kill());
    await child.start();
    return rpc;
  };
  const address = await start('trillian_log_server', `--max_msg_size_bytes=${2 ** 26}`);
  const client = new Client(address, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  atEnd(() => client.close());
  const services = loadSync(['trillian_admin_api.proto', 'trillian_log_api.proto'], {
    includeDirs: [source, join(source, 'third_party/googleapis')],
    longs: String,
  });
  const call = <Reply>(service: string, name: string, request: object): Promise<Reply> => {
    const method = (services[`trillian.${service}`] as ServiceDefinition)[name];
    if (!method) throw new Error(`Trillian has no method ${name}`);
    const { path, requestSerialize, responseDeserialize } = method;
    return new Promise((resolve, reject) =>
      client.makeUnaryRequest(path, requestSerialize, responseDeserialize, request, (error, reply) =>
        error ? reject(error) : resolve(reply as Reply),
      ),
    );
  };

  const { treeId: logId } = await call<{ treeId: string }>('TrillianAdmin', 'CreateTree', {
    tree: { treeState: 'ACTIVE', treeType: 'PREORDERED_LOG', maxRootDuration: { seconds: 0 } },
  });
  await call('TrillianLog', 'InitLog', { logId });
  await start(
    'trillian_log_signer',
    '--force_master',
    '--sequencer_interval=20ms',
    `--batch_size=${5 * BATCH_LEAVES}`,
  );
  const signedSize = async (): Promise<number> => {
    type Reply = { signedLogRoot: { logRoot: Buffer } };
    const { signedLogRoot } = await call<Reply>('TrillianLog', 'GetLatestSignedLogRoot', { logId });
    return Number(signedLogRoot.logRoot.readBigUInt64BE(SIZE_OFFSET));
  };

  let size = 0;
  return {
    async rate(records) {
      // Trillian refuses a value that it already has.
      const leaves = records.map((record) => ({
        leafIndex: size,
        leafValue: Buffer.from(`${size++}${record}`),
      }));
      const ms = await elapsedMs(async () => {
        while (leaves.length > 0)
          await call('TrillianLog', 'AddSequencedLeaves', { logId, leaves: leaves.splice(0, BATCH_LEAVES) });
        await promptly(async () => (await signedSize()) === size);
      });
      return (1_000 * records.length) / ms;
    },
    async bytesPerLeaf() {
      const select = 'SELECT sum(pg_total_relation_size(relid))::float8 AS bytes FROM pg_stat_user_tables';
      const [row] = await queryOnce<{ bytes: number }>(databaseUrl, select);
      return (row?.bytes ?? NaN) / size;
    },
  };
}
