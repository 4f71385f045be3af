import { once } from 'node:events';
import { linkSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';

const LOCK_NAME = /^lock\.(\d+)$/;

/**
 * Keeps a second process out of a data folder; PGlite itself would let it in and be corrupted.
 *
 * The holder is whoever made the highest-numbered lock file. It is alive while its process exists and its port
 * answers, so a process id that was reused after a crash locks nobody out. Taking over means making the next file,
 * which only one process can do.
 */
export async function lockFolder(folder: string): Promise<() => void> {
  const beacon = createServer((socket) => socket.destroy())
    .listen(0, '127.0.0.1')
    .unref();
  await once(beacon, 'listening');
  const numbers = readdirSync(folder).flatMap((name) => LOCK_NAME.exec(name)?.slice(1).map(Number) ?? []);
  const latest = Math.max(0, ...numbers);
  const fileOf = (number: number): string => join(folder, `lock.${number}`);
  const refusal = (holder: string): Error =>
    new Error(`${folder} is in use by ${holder}. Stop it, or choose another folder with --data.`);
  const holder = latest > 0 ? await livingHolder(fileOf(latest)) : undefined;
  if (holder !== undefined) throw refusal(`another outlay, process ${holder}`);
  const draft = join(folder, `lock-draft.${process.pid}`);
  writeFileSync(draft, `${process.pid} ${(beacon.address() as AddressInfo).port}`);
  try {
    linkSync(draft, fileOf(latest + 1));
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'EEXIST'
      ? refusal('another outlay that has just started')
      : error;
  } finally {
    rmSync(draft);
  }
  for (const number of numbers) if (number < latest) rmSync(fileOf(number), { force: true });
  return () => void beacon.close();
}

async function livingHolder(file: string): Promise<number | undefined> {
  const [pid = 0, port = 0] = readFileSync(file, 'utf8').split(' ').map(Number);
  if (!(pid > 0 && port > 0) || pid === process.pid) return undefined;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return undefined;
  }
  const socket = connect(port, '127.0.0.1');
  try {
    await once(socket, 'connect');
    return pid;
  } catch {
    return undefined;
  } finally {
    socket.destroy();
  }
}
