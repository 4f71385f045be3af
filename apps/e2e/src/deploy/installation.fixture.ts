import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  Agent,
  Api,
  Child,
  environmentWith,
  eventually,
  freePort,
  mustRun,
  npmEnvironment,
  officeTerms,
  PROJECT_ROOT,
} from '#testing';

/** Installs a package into a project of its own, outside the checkout, and gives the path of its command. */
export async function install(folder, specifier) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
  await mustRun('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', specifier], {
    cwd: folder,
    env: npmEnvironment(),
    timeout: 540_000,
  });
  return join(folder, 'node_modules/.bin/outlay');
}

export async function pack(folder) {
  const printed = await mustRun('npm', ['pack', '--pack-destination', folder], {
    cwd: PROJECT_ROOT,
    env: npmEnvironment(),
  });
  return join(folder, printed.trim().split('\n').at(-1));
}

/**
 * Runs containers as local processes, with their own arguments and variables. Only addresses and mount points are
 * translated, and a container cannot name a file outside its own mounts.
 */
export class Containers {
  children = [];

  constructor(outlay, addresses) {
    Object.assign(this, { outlay, addresses });
  }

  async addressFor(name, port) {
    this.addresses[`${name}:${port}`] ??= `127.0.0.1:${await freePort()}`;
    return this.addresses[`${name}:${port}`];
  }

  translate(text, mounts) {
    if (text === '0.0.0.0') return '127.0.0.1';
    if (!text.startsWith('/'))
      return Object.entries(this.addresses).reduce((result, [from, to]) => result.replace(from, to), text);
    const mount = Object.keys(mounts)
      .sort()
      .findLast((path) => text === path || text.startsWith(`${path}/`));
    if (!mount) throw new Error(`${text} is not mounted`);
    return mounts[mount] + text.slice(mount.length);
  }

  async invocation({ name, args, env = {}, mounts }) {
    const settings = Object.fromEntries(
      Object.entries(env).map(([key, value]) => [key, this.translate(value, mounts)]),
    );
    for (const key of ['OUTLAY_PORT', 'OUTLAY_METRICS_PORT'])
      if (env[key]) settings[key] = (await this.addressFor(name, env[key])).split(':')[1];
    return [
      this.outlay,
      args.map((arg) => this.translate(arg, mounts)),
      { env: environmentWith(settings), cwd: dirname(this.outlay) },
    ];
  }

  async complete(container) {
    return mustRun(...(await this.invocation(container)));
  }

  async serve(containers) {
    for (const { name, env } of containers) await this.addressFor(name, env.OUTLAY_PORT);
    for (const container of containers) {
      const api = new Api(`http://${await this.addressFor(container.name, container.env.OUTLAY_PORT)}`);
      this.children.push(
        new Child(
          ...(await this.invocation(container)),
          async () => (await api.get(container.probe)).status === 200,
        ),
      );
    }
    await Promise.all(this.children.map((child) => child.start()));
  }

  stop() {
    return Promise.all(this.children.map((child) => child.kill()));
  }
}

export async function expectPaymentGoesThrough(admin, headers = {}) {
  const { key } = await admin.must('POST', '/v1/keys', { name: 'buyer', role: 'agent' });
  const agent = new Agent(admin.withKey(key), await admin.must('POST', '/v1/mandates', officeTerms('buyer')));
  const { body } = await agent.api.post('/v1/payments?wait=60', agent.proposal('6.40'), {
    'idempotency-key': 'k',
    ...headers,
  });
  expect(body).toMatchObject({ status: 'paid' });
  await eventually(async () =>
    expect(await admin.must('GET', `/v1/trace/${body.references[0]}`)).toMatchObject({
      webhooks: [{ matched: true }],
    }),
  );
  expect(await admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true });
}
