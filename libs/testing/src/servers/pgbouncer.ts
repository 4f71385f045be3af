import { Child } from '../child.js';
import { findProgram, freePort, removeFolder } from '../scratch.js';
import { PostgresFolder } from './postgres.js';

export const PGBOUNCER: string | undefined = findProgram('pgbouncer', ['/usr/sbin']);

export interface PgBouncer {
  readonly host: string;
  stop(): Promise<void>;
}

/** PgBouncer on loopback, in front of the server at `serverUrl`. `settings` are lines of its `[pgbouncer]` section. */
export async function startPgBouncer(
  serverUrl: string,
  passwords: Readonly<Record<string, string>>,
  settings: readonly string[],
): Promise<PgBouncer> {
  const folder = new PostgresFolder();
  const [server, port] = [new URL(serverUrl), await freePort()];
  const users = Object.entries(passwords).map(([user, password]) => `"${user}" "${password}"\n`);
  const lines = [
    '[databases]',
    `* = host=${server.hostname} port=${server.port || 5432}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = scram-sha-256',
    `auth_file = ${folder.write('users.txt', users.join(''))}`,
    ...settings,
  ];
  const file = folder.write('pgbouncer.ini', lines.join('\n'));
  const child: Child = new Child(PGBOUNCER ?? 'pgbouncer', [file], folder.options, () =>
    child.output.includes('process up'),
  );
  await child.start();
  return {
    host: `127.0.0.1:${port}`,
    stop: async () => {
      await child.kill();
      removeFolder(folder.path);
    },
  };
}
