import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Child, mustRun } from '../child.js';
import { findProgram, freePort, removeFolder, scratchFolder } from '../scratch.js';
import { queryOnce } from './databases.js';

const DEBIAN_FOLDER = '/usr/lib/postgresql';

/** The path of one of the machine's Postgres programs, such as `pg_dump`. */
export function postgresProgram(name: string): string | undefined {
  const versions = existsSync(DEBIAN_FOLDER)
    ? readdirSync(DEBIAN_FOLDER).sort((a, b) => Number(b) - Number(a))
    : [];
  const initdb = findProgram(
    'initdb',
    versions.map((version) => join(DEBIAN_FOLDER, version, 'bin')),
  );
  return initdb && findProgram(name, [dirname(realpathSync(initdb))]);
}

export interface LocalPostgres {
  /** A superuser's URL. */
  readonly url: string;
  /** Ends the server at once, so that it must recover from its log, and starts it again. */
  crashAndRestart(): Promise<void>;
  stop(): Promise<void>;
}

export interface TlsFiles {
  readonly certificate: string;
  readonly key: string;
}

/** A private cluster on loopback, with default durability. With `tls`, it takes no plain connection but the superuser's. */
export async function startLocalPostgres(tls?: TlsFiles): Promise<LocalPostgres> {
  const [initdb, postgres] = [postgresProgram('initdb'), postgresProgram('postgres')];
  if (!initdb || !postgres) throw new Error('Postgres is not installed: initdb was not found');
  const folder = scratchFolder('postgres');
  const data = join(folder, 'data');
  const owner = unprivilegedOwner();
  const writeOwned = (name: string, text: string): string => {
    writeFileSync(join(folder, name), text, { mode: 0o600 });
    if (owner) chownSync(join(folder, name), owner.uid, owner.gid);
    return join(folder, name);
  };
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const password = crypto.randomUUID();
  const options = { ...owner, cwd: folder };
  const passwordFile = writeOwned('password', password);
  await mustRun(
    initdb,
    ['-D', data, '-U', 'postgres', '-E', 'UTF8', '--no-locale', '-N', '-A', 'md5', '--pwfile', passwordFile],
    options,
  );
  const port = await freePort();
  const settings = [
    `port=${port}`,
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'max_connections=400',
  ];
  if (tls) {
    const rules = 'host all postgres 127.0.0.1/32 md5\nhostssl all all 127.0.0.1/32 md5\n';
    settings.push('ssl=on', `ssl_cert_file=${writeOwned('cert.pem', tls.certificate)}`);
    settings.push(
      `ssl_key_file=${writeOwned('key.pem', tls.key)}`,
      `hba_file=${writeOwned('hba.conf', rules)}`,
    );
  }
  const url = `postgres://postgres:${password}@127.0.0.1:${port}/postgres`;
  const args = ['-D', data, ...settings.flatMap((each) => ['-c', each])];
  const server = await new Child(postgres, args, options, () =>
    queryOnce(url, 'SELECT').then(() => true),
  ).start();
  return {
    url,
    crashAndRestart: async () => {
      await server.stop('SIGQUIT');
      await server.start();
    },
    stop: async () => {
      await server.stop('SIGQUIT');
      removeFolder(folder);
    },
  };
}

/** Postgres refuses to run as root. */
function unprivilegedOwner(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}
