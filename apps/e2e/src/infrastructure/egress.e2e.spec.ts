import { X509Certificate } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  canMakeNamespace,
  describeWith,
  eventually,
  findProgram,
  ForwardProxy,
  NetworkNamespace,
  objectionsIn,
  PROJECT_ROOT,
  removeFolder,
  scratchFolder,
  ServeAll,
  startHttpServer,
  TEST_POSTGRES,
  type HttpServer,
} from '#testing';
import { startMockAws, WORKLOAD_TOKEN, type MockAws } from './aws.fixture.js';
import { certify, forHosts, LEAF } from './certificates.fixture.js';
import { startIssuer, type Issuer } from './issuer.fixture.js';

const ISSUER_HOST = 'http://cacerts.digicert.com';
const CERTIFICATE_URL = 'https://api.sandbox.paypal.com/v1/notifications/certs/CERT-test';
const SIGNER = 'messageverificationcerts.sandbox.paypal.com';

// Every name below is answered by a server of this test: the namespace has no route, and the proxy opens no other.
describeWith({
  Postgres: TEST_POSTGRES,
  'network namespaces': canMakeNamespace(),
  openssl: findProgram('openssl'),
})('one process against the sandbox, in a network whose only way out is a proxy', () => {
  const received: string[] = [];
  let folder: string;
  let outlay: ServeAll;
  let proxy: ForwardProxy;
  let namespace: NetworkNamespace;
  let issuer: Issuer;
  let aws: MockAws;
  let others: HttpServer;

  beforeAll(async () => {
    folder = scratchFolder('egress');
    const root = await certify(folder, 'root');
    const intermediate = await certify(folder, 'intermediate', root);
    const signer = await certify(
      folder,
      SIGNER,
      intermediate,
      LEAF,
      forHosts(SIGNER),
      `authorityInfoAccess=caIssuers;URI:${ISSUER_HOST}/Issuer.crt`,
    );
    // As PayPal does, the simulator then serves the leaf alone.
    const identity = {
      id: 'CERT-test',
      keyPem: signer.key,
      certificatePem: signer.certificate,
      authorityPem: '',
    };
    writeFileSync(join(folder, 'signing-identity.json'), JSON.stringify(identity));
    writeFileSync(join(folder, 'token'), WORKLOAD_TOKEN);
    [outlay, issuer, aws, others] = await Promise.all([
      ServeAll.install({
        OUTLAY_SIMULATOR_DATA_DIR: folder,
        OUTLAY_SIMULATOR_PUBLIC_URL: 'https://api.sandbox.paypal.com',
        OUTLAY_SIMULATOR_READER_CAN_REFUND: 'true',
      }),
      startIssuer('outlay', 'https://id.example.com'),
      startMockAws(),
      startHttpServer(({ headers, url }, body, response) => {
        received.push(`${headers.host}${url} ${body}`);
        response.end(url?.endsWith('.crt') ? new X509Certificate(intermediate.certificate).raw : '{}');
      }),
    ]);
    const routes = new Map([
      ['https://api-m.sandbox.paypal.com', outlay.access.simulatorUrl],
      ['https://api.sandbox.paypal.com', outlay.access.simulatorUrl],
      [ISSUER_HOST, others.url],
      ['https://id.example.com', issuer.url],
      ['https://hooks.example.com', others.url],
      ['http://traces.example.com:4318', others.url],
      ['https://s3.example.com', aws.url],
      ['https://sts.example.com', aws.url],
    ]);
    const hosts = [...routes.keys()].map((origin) => new URL(origin).hostname);
    proxy = new ForwardProxy(routes, await certify(folder, 'hosts', root, LEAF, forHosts(...hosts)));
    const proxyPort = await proxy.listen();
    const portOf = (url: string): number => Number(new URL(url).port);
    namespace = await NetworkNamespace.start(portOf(outlay.access.url), [
      proxyPort,
      portOf(outlay.scratch.url),
    ]);
    outlay.prefix = namespace.prefix;
    Object.assign(outlay.settings, {
      ...Object.fromEntries(
        ['https_proxy', 'http_proxy', 'HTTP_PROXY', 'no_proxy', 'NO_PROXY'].map((name) => [name, undefined]),
      ),
      HTTPS_PROXY: `http://${ForwardProxy.LOGIN}@127.0.0.1:${proxyPort}`,
      NODE_EXTRA_CA_CERTS: root.certificateFile,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_ENDPOINT_URL_STS: 'https://sts.example.com',
      AWS_ROLE_ARN: 'arn:aws:iam::123456789012:role/anchor',
      AWS_WEB_IDENTITY_TOKEN_FILE: join(folder, 'token'),
      OUTLAY_LEDGER_ANCHOR: 'https://s3.example.com/anchors/test',
      OUTLAY_PAYPAL_ENVIRONMENT: 'sandbox',
      OUTLAY_PAYPAL_URL: undefined,
      OUTLAY_PAYPAL_ACCOUNT: 'SMLTRACCT2345',
      OUTLAY_PAYPAL_WEBHOOK_CA_FILE: root.certificateFile,
      OUTLAY_GO_LIVE: '2020-01-01T00:00:00Z',
      OUTLAY_WEBHOOK_RECOVERY_SECONDS: '0',
      OUTLAY_NOTIFICATION_HOSTS: 'hooks.example.com',
      OUTLAY_OTLP_URL: 'http://traces.example.com:4318',
      OUTLAY_OIDC_ISSUER: 'https://id.example.com',
      OUTLAY_OIDC_AUDIENCE: 'outlay',
      OUTLAY_OIDC_ROLES: JSON.stringify([{ claim: 'sub', value: 'ana', role: 'approver' }]),
    });
    await outlay.start();
  }, 180_000);

  afterAll(async () => {
    await outlay?.stop();
    await namespace?.stop();
    for (const server of [proxy, issuer, aws, others]) server?.close();
    removeFolder(folder);
  });

  it('asks for approval, takes it by a token, pays, verifies the webhook, anchors and traces', async () => {
    await outlay.admin.must('POST', '/v1/notifications/receivers', {
      name: 'approvers',
      url: 'https://hooks.example.com/approvals',
      kinds: ['hold'],
    });
    const agent = await outlay.newAgent({ approvalAbove: '5.00' });
    const { id } = (await agent.pay('6.40')).body;
    await eventually(() =>
      expect(received).toContainEqual(expect.stringMatching(`^hooks.example.com/approvals .*${id}`)),
    );
    await outlay.admin
      .withKey(await issuer.sign({ sub: 'ana' }))
      .must('POST', `/v1/payments/${id}/approve`, {});
    await eventually(async () =>
      expect(await outlay.admin.must('GET', `/v1/trace/${id}`)).toMatchObject({
        webhooks: [{ matched: true }],
      }),
    );
    expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);
    await eventually(() => {
      expect(aws.writtenWith.size).toBeGreaterThan(0);
      expect([...proxy.origins].sort()).toEqual([...proxy.routes.keys()].sort());
    });
    expect(received).toContainEqual(
      expect.stringMatching(/^traces.example.com:4318\/v1\/traces .*outlay-gateway/),
    );
    expect(outlay.logs()).not.toMatch(/proxy-password|secret-of|session-\d/);
  });

  it("calls no fixed host that the manual's list lacks", () => {
    const manual = readFileSync(join(PROJECT_ROOT, 'docs/infrastructure.md'), 'utf8');
    const fixed = [...proxy.origins]
      .map((origin) => new URL(origin).hostname)
      .filter((host) => !host.endsWith('.example.com'));
    expect(fixed.filter((host) => manual.includes(`\`${host}\``))).toHaveLength(3);
  });

  it('has the doctor pass the chain, and warn of the refund scope, the webhook and the return URL', async () => {
    const [known, given, executor] = await Promise.all([
      outlay.doctor(['reconciliation']),
      outlay.doctor(['reconciliation', '--certificate-url', CERTIFICATE_URL]),
      outlay.doctor(['payment-executor']),
    ]);
    for (const checks of [known, given]) {
      expect(objectionsIn(checks)).toEqual([
        'warning least privilege: These credentials can refund what the account has received.',
      ]);
      expect(checks).toContainEqual(expect.objectContaining({ check: 'webhook certificate', status: 'ok' }));
    }
    expect(objectionsIn(executor)).toEqual([
      expect.stringMatching(/^failed webhook: .* only by HTTPS on port 443/),
      expect.stringMatching(/^warning return URL/),
    ]);
  });

  it('has the doctor fail a chain without its root, an issuer that the proxy refuses, and everything without the proxy', async () => {
    const failures = async (args: string[], changes = {}): Promise<string[]> =>
      objectionsIn(await outlay.doctor(['reconciliation', ...args], changes)).filter((line) =>
        line.startsWith('failed'),
      );
    const [rootless, direct] = await Promise.all([
      failures(['--certificate-url', CERTIFICATE_URL], { OUTLAY_PAYPAL_WEBHOOK_CA_FILE: undefined }),
      failures([], { HTTPS_PROXY: undefined }),
    ]);
    expect(rootless).toEqual([expect.stringMatching(/^failed webhook certificate: .* trusted root/)]);
    expect(direct).toEqual([
      expect.stringMatching(/^failed PayPal credentials/),
      expect.stringMatching(/^failed webhook certificate: .* cannot be reached/),
    ]);
    proxy.routes.delete(ISSUER_HOST);
    expect(await failures([])).toEqual([expect.stringContaining('cacerts.digicert.com answered 403')]);
  });
});
