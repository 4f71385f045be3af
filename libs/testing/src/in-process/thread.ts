// The thread in which a Jest worker runs services and commands. It has its own `process.env`, output and `Date`.
import { Writable } from 'node:stream';
import { parentPort } from 'node:worker_threads';
import type { Ran } from '../child.js';
import { OUTLAY_BIN, type Settings } from '../outlay/command.js';
import type { Access } from '../outlay/outlay.js';
import type { Part } from '../outlay/replica.js';
import { shiftDate } from '../shifted-date.js';
import { built, runEntry } from './built.js';

export type Operations = typeof OPERATIONS;
export type Request = { call: number; operation: keyof Operations; args: unknown[] };
export type Reply = { call: number; result?: unknown; error?: Error } | { server: string; printed: string };

const reply = (message: Reply): void => parentPort?.postMessage(message);

const writing = (take: (bytes: Buffer) => void): Writable =>
  new Writable({
    write(bytes: Buffer, _encoding, done) {
      take(bytes);
      done();
    },
  });
const outputOf = (server: string): Writable =>
  writing((bytes) => reply({ server, printed: bytes.toString() }));

let turn: Promise<unknown> = Promise.resolve();

/** Gives `work` these members of `process`, so one runs at a time. */
function inTurn<Result>(members: object, work: () => Promise<Result>): Promise<Result> {
  const result = turn.then(async () => {
    const before = Object.getOwnPropertyDescriptors(process);
    for (const [name, value] of Object.entries(members))
      Object.defineProperty(process, name, { value: value as unknown, configurable: true });
    try {
      return await work();
    } finally {
      for (const name of Object.keys(members)) Object.defineProperty(process, name, before[name] ?? {});
    }
  });
  turn = result.catch(() => undefined);
  return result;
}

const errors: Buffer[] = [];
/** One for all commands, since their modules keep loggers that write to it. */
const commandErrors = writing((bytes) => errors.push(bytes));
const stoppers = new Map<string, () => Promise<void>>();
let aheadMs = 0;
shiftDate(() => aheadMs);

const OPERATIONS = {
  command(args: readonly string[], env: Settings): Promise<Ran> {
    const printed: Buffer[] = [];
    const stdout = writing((bytes) => printed.push(bytes));
    const argv = [process.execPath, OUTLAY_BIN, ...args];
    return inTurn({ argv, env, stdout, stderr: commandErrors }, async () => {
      await runEntry();
      const status = Number(process.exitCode ?? 0);
      process.exitCode = undefined;
      const text = (parts: Buffer[]): string => Buffer.concat(parts.splice(0)).toString();
      return { status, stdout: text(printed), stderr: text(errors) };
    });
  },

  /** What `outlay up` starts. */
  async up(server: string, data: string, port: number, env: Settings): Promise<Access> {
    const { DataFolder } = await built('apps/cli/dist/local/data-folder.js');
    const { LocalOutlay } = await built('apps/cli/dist/local/local-outlay.js');
    const outlay = new LocalOutlay(new DataFolder(data, env));
    stoppers.set(server, () => outlay.stop());
    return inTurn({ stderr: outputOf(server) }, () => outlay.start(port));
  },

  /** What `outlay serve` starts. */
  async serve(server: string, part: Part, env: Settings): Promise<void> {
    if (part === 'paypal-simulator') {
      const { simulatorOptionsFromEnv, startSimulator } = await built('apps/paypal-simulator/dist/index.js');
      const simulator = await startSimulator(simulatorOptionsFromEnv(env));
      stoppers.set(server, () => simulator.close());
      return;
    }
    const { createLogger, readServiceSettings, startService } = await built('libs/service/dist/index.js');
    const definition = await (await built('apps/cli/dist/services.js')).loadService(part);
    const infrastructure = (await built('apps/cli/dist/served.js')).servedInfrastructure(definition, env);
    const logger = createLogger(part, readServiceSettings(definition, env).logLevel, outputOf(server));
    const service = await startService(definition, env, infrastructure, logger);
    stoppers.set(server, () => service.stop());
  },

  async stop(server: string): Promise<void> {
    const stop = stoppers.get(server);
    stoppers.delete(server);
    await stop?.();
  },

  setClock(ms: number): void {
    aheadMs = ms;
  },
};

parentPort?.on('message', ({ call, operation, args }: Request) => {
  const perform = OPERATIONS[operation].bind(OPERATIONS) as (...given: unknown[]) => unknown;
  Promise.resolve()
    .then(() => perform(...args))
    .then(
      (result) => reply({ call, result }),
      (error: Error) => reply({ call, error }),
    );
});
