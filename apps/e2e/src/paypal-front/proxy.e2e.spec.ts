import { X509Certificate } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import {
  Child,
  describeWith,
  environmentWith,
  findProgram,
  freePort,
  mustRun,
  OUTLAY_BIN,
  run,
  runOutlay,
  sharedOutlay,
  until,
} from '#testing';
import { item } from './front.fixture.js';

describeWith({ curl: findProgram('curl'), openssl: findProgram('openssl') })('outlay paypal-proxy', () => {
  let outlay, agent, proxy, folder, port, elsewhere;
  const argsFor = (url) => [
    OUTLAY_BIN,
    'paypal-proxy',
    '--url',
    url,
    '--dir',
    folder,
    '--port',
    `${port}`,
    '--json',
  ];

  beforeAll(async () => {
    outlay = await sharedOutlay();
    agent = await outlay.newAgent();
    [folder, port, elsewhere] = [join(outlay.folder, 'proxy'), await freePort(), await freePort()];
    proxy = new Child(process.execPath, argsFor(outlay.access.url), { env: environmentWith({}) }, () =>
      proxy.output.includes('Answering'),
    );
    await proxy.start();
  });
  afterAll(() => proxy?.stop());

  /** With `--proxy`, curl itself connects to nothing else. */
  const curl = (...args) =>
    run('curl', [
      ...[
        '-sS',
        '--proxy',
        `http://127.0.0.1:${port}`,
        '--noproxy',
        '',
        '--cacert',
        join(folder, 'bundle.pem'),
      ],
      ...['--user', `${agent.mandate.id}/office/purchase:${agent.api.key}`, ...args],
    ]);
  const batch = () => [
    '-d',
    JSON.stringify({ sender_batch_header: {}, items: [item(agent.receiver, '1.00')] }),
  ];

  it.each(['api-m.paypal.com', 'api.sandbox.paypal.com'])(
    'answers for %s, with links to it',
    async (host) => {
      const { links } = JSON.parse((await curl(`https://${host}/v1/payments/payouts`, ...batch())).stdout);
      expect(links[0].href).toMatch(`https://${host}/v1/payments/payouts/pay-`);
      expect(JSON.parse((await curl(links[0].href)).stdout).total_items).toBe(1);
    },
  );

  it('answers a client that opens no tunnel', async () => {
    const target = [
      '--request-target',
      'https://api.paypal.com/v1/payments/payouts',
      `http://127.0.0.1:${port}`,
    ];
    expect(JSON.parse((await curl(...target, ...batch())).stdout).batch_header.batch_status).toBe('PENDING');
  });

  it('reaches no other host, and no other part of the gateway', async () => {
    const { host } = new URL(outlay.access.url);
    expect((await curl('--proxytunnel', `http://${host}/healthz`)).stderr).toContain('403');
    expect((await curl(`http://${host}/healthz`)).stdout).toContain('NO_PROXY');
    for (const path of ['../healthz', '%2e%2e/healthz'])
      expect((await curl('--path-as-is', `https://api.paypal.com/${path}`)).stdout).toContain(
        'does not allow',
      );
  });

  it("has a CA that is good for PayPal's API alone, and keeps no key of it", async () => {
    const shown = await mustRun('openssl', [
      'x509',
      '-in',
      join(folder, 'ca.pem'),
      '-noout',
      '-ext',
      'nameConstraints',
    ]);
    expect(shown.replace(/\s+/g, ' ').trim()).toBe(
      'X509v3 Name Constraints: critical Permitted: DNS:api-m.paypal.com DNS:api.paypal.com DNS:api-m.sandbox.paypal.com ' +
        'DNS:api.sandbox.paypal.com Excluded: IP:0.0.0.0/0.0.0.0 IP:0:0:0:0:0:0:0:0/0:0:0:0:0:0:0:0',
    );
    const server = join(folder, 'server.pem');
    await mustRun('openssl', ['verify', '-x509_strict', '-CAfile', join(folder, 'ca.pem'), server]);
    expect(readFileSync(server, 'utf8').match(/BEGIN PRIVATE KEY/g)).toHaveLength(1);
    expect(new X509Certificate(readFileSync(server)).ca).toBe(false);
    expect(statSync(server).mode & 0o777).toBe(0o600);
  });

  it('names a body that is too large', async () => {
    writeFileSync(join(folder, 'large'), Buffer.alloc(5 * 1024 * 1024, ' '));
    const { stdout } = await curl(
      'https://api.paypal.com/v1/payments/payouts',
      '--data-binary',
      `@${join(folder, 'large')}`,
    );
    expect(JSON.parse(stdout).message).toContain('larger than');
  });

  it('names a port that is taken', async () => {
    expect(await runOutlay(argsFor(outlay.access.url).slice(1))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--port'),
    });
  });

  it('keeps its CA over a restart, and says so when the gateway is down', async () => {
    const before = readFileSync(join(folder, 'ca.pem'), 'utf8');
    const stalled = [
      'CONNECT localhost:443 HTTP/1.1\r\n\r\n',
      'POST https://api.paypal.com/v1/payments/payouts HTTP/1.1\r\nhost: x\r\ncontent-length: 9\r\n\r\n{',
    ].map((text) => {
      const socket = connect({ port, host: '127.0.0.1', allowHalfOpen: true }).on('error', () => undefined);
      socket.write(text);
      return socket;
    });
    await until(() => proxy.output.includes('Refused localhost:443'));
    expect(await proxy.stop()).toBe(0);
    for (const socket of stalled) socket.destroy();
    proxy.args = argsFor(`http://127.0.0.1:${elsewhere}`);
    await proxy.start();
    expect(readFileSync(join(folder, 'ca.pem'), 'utf8')).toBe(before);
    const { stdout } = await curl('https://api.paypal.com/v1/payments/payouts', ...batch());
    expect(JSON.parse(stdout).name).toBe('SERVICE_UNAVAILABLE');
  });
});
