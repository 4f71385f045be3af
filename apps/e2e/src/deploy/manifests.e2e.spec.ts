import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES } from '#contracts';
import {
  Child,
  describeWith,
  freePort,
  mustRun,
  PROJECT_ROOT,
  removeFolder,
  run,
  runOutlay,
  scratchFolder,
} from '#testing';
import { CHART, EXAMPLE_VALUES, programs, renderChart, selfSignedCertificate } from './tools.fixture.js';

const operations = () => readFileSync(join(PROJECT_ROOT, 'docs/operations.md'), 'utf8');

describeWith(programs('helm', 'kubectl', 'kube-apiserver', 'etcd', 'openssl'))(
  'the chart, against a real API server',
  () => {
    const servers = [];
    let folder, kubectl;

    /** The operator's own definitions are not at hand, so the fields of its two kinds go unchecked. */
    const operatorKind = (kind) => ({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${kind.toLowerCase()}s.monitoring.coreos.com` },
      spec: {
        group: 'monitoring.coreos.com',
        scope: 'Namespaced',
        names: { kind, plural: `${kind.toLowerCase()}s` },
        versions: [
          {
            name: 'v1',
            served: true,
            storage: true,
            schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
          },
        ],
      },
    });

    beforeAll(async () => {
      folder = scratchFolder('kubernetes');
      const [etcd, peers, port, token] = [
        `http://127.0.0.1:${await freePort()}`,
        `http://127.0.0.1:${await freePort()}`,
        await freePort(),
        randomUUID(),
      ];
      const { keyFile, certificateFile } = await selfSignedCertificate(folder);
      writeFileSync(join(folder, 'tokens'), `${token},test,test,system:masters\n`);
      const connection = [
        `--server=https://127.0.0.1:${port}`,
        `--token=${token}`,
        `--certificate-authority=${certificateFile}`,
        `--cache-dir=${folder}`,
      ];
      kubectl = (args, input) =>
        run('kubectl', ['--kubeconfig=/dev/null', ...connection, ...args], { input });
      const etcdFlags = {
        'data-dir': join(folder, 'etcd'),
        'listen-client-urls': etcd,
        'advertise-client-urls': etcd,
        'listen-peer-urls': peers,
      };
      const apiFlags = {
        'etcd-servers': etcd,
        'bind-address': '127.0.0.1',
        'advertise-address': '127.0.0.1',
        'secure-port': port,
        'tls-cert-file': certificateFile,
        'tls-private-key-file': keyFile,
        'token-auth-file': join(folder, 'tokens'),
        'service-account-key-file': keyFile,
        'service-account-signing-key-file': keyFile,
        'service-account-issuer': 'test',
        'service-cluster-ip-range': '192.0.2.0/24',
        'endpoint-reconciler-type': 'none',
      };
      const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);
      servers.push(await new Child('etcd', flags(etcdFlags), {}, () => true).start());
      servers.push(
        await new Child(
          'kube-apiserver',
          flags(apiFlags),
          {},
          async () => (await kubectl(['get', '--raw', '/readyz'])).status === 0,
        ).start(),
      );
      const labels = {
        'pod-security.kubernetes.io/enforce': 'restricted',
        'pod-security.kubernetes.io/warn': 'restricted',
      };
      const items = [
        { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'outlay', labels } },
        ...['ServiceMonitor', 'PrometheusRule'].map(operatorKind),
      ];
      await kubectl(['apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
      await kubectl(['wait', '--for=condition=established', 'crd', '--all']);
    }, 180_000);

    afterAll(async () => {
      await Promise.all(servers.map((server) => server.kill()));
      removeFolder(folder);
    });

    const dryRun = (text) =>
      kubectl(
        ['apply', '-n', 'outlay', '--dry-run=server', '--validate=strict', '--warnings-as-errors', '-f', '-'],
        text,
      );

    it('passes a strict dry run under the restricted standard, which a misspelt or looser one fails', async () => {
      const { text, objects } = await renderChart('-f', EXAMPLE_VALUES);
      expect([...new Set(objects.map(({ kind }) => kind))].sort().join(' ')).toBe(
        'ConfigMap Deployment HorizontalPodAutoscaler Ingress Job NetworkPolicy PodDisruptionBudget PrometheusRule Service ServiceMonitor',
      );
      expect(await dryRun(text)).toMatchObject({ status: 0, stderr: '' });
      expect((await dryRun(text.replace('readinessProbe', 'readynessProbe'))).stderr).toContain(
        'unknown field',
      );
      expect(
        (await dryRun(text.replace('allowPrivilegeEscalation: false', 'allowPrivilegeEscalation: true')))
          .stderr,
      ).toContain('restricted');
    });

    it('gives each service only its own secret, and lets only the gateway be reached', async () => {
      const { objects } = await renderChart('-f', EXAMPLE_VALUES);
      const specOf = (kind, service) =>
        objects.find((object) => object.kind === kind && object.metadata.name === `outlay-${service}`).spec;
      for (const service of SERVICES) {
        expect(
          specOf('Deployment', service).template.spec.volumes.flatMap(
            ({ secret }) => secret?.secretName ?? [],
          ),
        ).toEqual([`outlay-${service}`]);
        const callers = specOf('NetworkPolicy', service).ingress[0].from.map(
          ({ podSelector }) => podSelector.matchLabels['app.kubernetes.io/component'],
        );
        expect(callers).toEqual(service === 'gateway' ? [] : ['gateway']);
      }
      const reachesProxy = (service) =>
        JSON.stringify(specOf('NetworkPolicy', service).egress).includes('3128');
      expect(SERVICES.filter(reachesProxy)).toEqual(['payment-executor', 'reconciliation']);
    });

    it('gives the identity provider, separate duties and the accounting zone to the services that read them', async () => {
      const roles = [{ claim: 'realm_access.roles', value: 'approvers', role: 'approver' }];
      const oidc = { issuer: 'https://id.example.com', audience: 'outlay', roles, addRoles: true };
      const settingsWith = async (...flags) =>
        (await renderChart('-f', EXAMPLE_VALUES, ...flags)).objects
          .filter(({ kind }) => kind === 'Deployment')
          .flatMap(({ metadata, spec }) =>
            spec.template.spec.containers[0].env.map(
              ({ name, value }) => `${metadata.name} ${name}=${value}`,
            ),
          )
          .filter((line) => /OIDC|DUTIES|ZONE/.test(line));
      expect(await settingsWith()).toEqual([]);
      expect(
        await settingsWith(
          '--set-json',
          `oidc=${JSON.stringify(oidc)}`,
          '--set',
          'separateDuties=true,accountingTimeZone=Europe/Berlin',
        ),
      ).toEqual([
        'outlay-gateway OUTLAY_OIDC_ADD_ROLES=true',
        'outlay-gateway OUTLAY_OIDC_AUDIENCE=outlay',
        'outlay-gateway OUTLAY_OIDC_ISSUER=https://id.example.com',
        `outlay-gateway OUTLAY_OIDC_ROLES=${JSON.stringify(roles, ['claim', 'role', 'value'])}`,
        'outlay-gateway OUTLAY_SEPARATE_DUTIES=true',
        'outlay-mandate-policy OUTLAY_SEPARATE_DUTIES=true',
        'outlay-reconciliation OUTLAY_ACCOUNTING_TIME_ZONE=Europe/Berlin',
        'outlay-reconciliation OUTLAY_SEPARATE_DUTIES=true',
      ]);
    });

    it('refuses values that are missing or misspelt', async () => {
      expect((await run('helm', ['template', CHART])).stderr).toContain('deployment');
      expect(
        (await run('helm', ['template', CHART, '-f', EXAMPLE_VALUES, '--set', 'services.ledger.replicaz=3']))
          .stderr,
      ).toContain('replicaz');
    });
  },
);

describeWith(programs('promtool'))('the alert rules', () => {
  it('are accepted by promtool, and each has its entry in the manual', async () => {
    const file = join(CHART, 'files/alerts.yaml');
    expect(await mustRun('promtool', ['check', 'rules', file])).toContain('SUCCESS');
    const alerts = [...readFileSync(file, 'utf8').matchAll(/alert: (\w+)/g)].map(([, name]) => name);
    expect(alerts.filter((name) => !operations().includes(`\`${name}\``))).toEqual([]);
  });
});

it('documents the settings that the code has (mend with "npm run docs")', async () => {
  expect(operations()).toContain((await runOutlay(['settings'])).stdout);
});
