import { fileURLToPath } from 'node:url';
import { Api, Child, findProgram, freePort } from '#testing';
import { proposalUnder, type Target } from '../load.js';

export interface Baseline extends Target {
  readonly process: Child;
}

const pathOf = (file: string): string => fileURLToPath(new URL(file, import.meta.url));
const answers = (url: string, path: string) => async (): Promise<boolean> =>
  (await new Api(url).get(path)).status === 200;

export async function startRowLock(databaseUrl: string): Promise<Baseline> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const child = new Child(
    process.execPath,
    [pathOf('row-lock.js'), databaseUrl, String(port)],
    {},
    answers(url, '/readyz'),
  );
  return {
    url: `${url}/v1/payments`,
    bodies: [JSON.stringify(proposalUnder('m'))],
    process: await child.start(),
  };
}

/** Undefined where `opa` is not installed. */
export async function startOpa(): Promise<Baseline | undefined> {
  if (!findProgram('opa')) return undefined;
  const address = `127.0.0.1:${await freePort()}`;
  const args = [
    'run',
    '-s',
    '--skip-version-check',
    '--log-level=error',
    '--addr',
    address,
    pathOf('../../src/baselines/six-rules.rego'),
  ];
  const child = new Child('opa', args, {}, answers(`http://${address}`, '/health'));
  return {
    url: `http://${address}/v1/data/outlay/decision`,
    bodies: [JSON.stringify({ input: proposalUnder('m') })],
    process: await child.start(),
  };
}
