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
import { OPERATOR_KINDS, unknownFieldsOf } from './operator-schemas.fixture.js';
import {
  CHART,
  EXAMPLE_VALUES,
  programs,
  renderChart,
  savedJson,
  selfSignedCertificate,
  STAGING_VALUES,
} from './tools.fixture.js';

const manual = (page) => readFileSync(join(PROJECT_ROOT, 'docs', page), 'utf8');

describeWith(programs('helm', 'kubectl', 'kube-apiserver', 'etcd', 'openssl'))(
  'the chart, against a real API server',
  () => {
    const servers = [];
    let folder, kubectl;

    /** Only so that the server knows the kind. Its fields are checked against the operator's schemas below. */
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
        'ConfigMap Deployment HorizontalPodAutoscaler Ingress Job NetworkPolicy PodDisruptionBudget PrometheusRule Service ServiceAccount ServiceMonitor',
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
      expect(SERVICES.filter(reachesProxy)).toEqual(
        SERVICES.filter((service) => service !== 'mandate-policy'),
      );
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

    it('takes what platform teams set, on every pod', async () => {
      const digest = `sha256:${'a'.repeat(64)}`;
      const pod = {
        priorityClassName: 'payments',
        affinity: {
          nodeAffinity: {
            requiredDuringSchedulingIgnoredDuringExecution: {
              nodeSelectorTerms: [{ matchExpressions: [{ key: 'pci', operator: 'Exists' }] }],
            },
          },
        },
        topologySpreadConstraints: [
          { maxSkew: 2, topologyKey: 'topology.kubernetes.io/zone', whenUnsatisfiable: 'DoNotSchedule' },
        ],
      };
      const [variable, volume, mount] = [
        { name: 'OUTLAY_DATABASE_URL', valueFrom: { secretKeyRef: { name: 'database', key: 'url' } } },
        { name: 'roots', configMap: { name: 'roots' } },
        { name: 'roots', mountPath: '/etc/roots' },
      ];
      const values = {
        image: { digest },
        commonLabels: { owner: 'finance' },
        paypal: { environment: 'simulator' },
        kafka: {
          sasl: 'oauthbearer',
          clientCertificate: true,
          oauth: { url: 'https://id.example.com/token' },
        },
        ledger: {
          witnesses: [
            { url: 'https://a.example.com', key: 'a+1+b', egress: [{ cidr: '192.0.2.50/32', ports: [443] }] },
            { url: 'https://b.example.com' },
          ],
        },
        defaults: {
          ...pod,
          serviceAccount: { create: true },
          podLabels: { team: 'payments' },
          extraEnv: [variable],
          extraVolumes: [volume],
          extraVolumeMounts: [mount],
        },
      };
      const { text, objects } = await renderChart(
        '-f',
        EXAMPLE_VALUES,
        '-f',
        savedJson(folder, 'values.json', values),
      );
      expect(await dryRun(text)).toMatchObject({ status: 0, stderr: '' });
      const named = (kind: string, name: string) =>
        objects.find((object) => object.kind === kind && object.metadata.name === `outlay-${name}`);
      for (const name of [...SERVICES, 'paypal-simulator', 'migrate']) {
        const { metadata, spec } = named(name === 'migrate' ? 'Job' : 'Deployment', name).spec.template;
        expect(metadata.labels).toMatchObject({ team: 'payments', owner: 'finance' });
        expect(spec).toMatchObject({
          ...pod,
          serviceAccountName: named('ServiceAccount', name).metadata.name,
          volumes: expect.arrayContaining([volume]),
          containers: [
            { image: `images.example.com/outlay@${digest}`, volumeMounts: expect.arrayContaining([mount]) },
          ],
        });
        expect(spec.containers[0].env.filter((each) => each.name === variable.name)).toEqual([variable]);
      }
      expect(named('ServiceAccount', 'ledger').metadata.annotations).toHaveProperty([
        'eks.amazonaws.com/role-arn',
      ]);
      expect(named('ServiceAccount', 'migrate').metadata.annotations).toHaveProperty(['helm.sh/hook']);
      expect(named('Deployment', 'ledger').spec.template.spec.containers[0].env).toEqual(
        expect.arrayContaining([
          { name: 'OUTLAY_LEDGER_WITNESSES', value: 'https://a.example.com a+1+b, https://b.example.com' },
          { name: 'OUTLAY_KAFKA_CERTIFICATE_FILE', value: '/etc/outlay/secrets/kafka-certificate' },
          { name: 'OUTLAY_KAFKA_OAUTH_URL', value: 'https://id.example.com/token' },
        ]),
      );
      expect(JSON.stringify(named('NetworkPolicy', 'ledger').spec.egress)).toContain('192.0.2.50');
    });

    it('passes the dry run as one process with the simulator, and for the move to Kafka', async () => {
      const staging = await renderChart('-f', STAGING_VALUES);
      expect(
        staging.objects.filter(({ kind }) => kind === 'Deployment').map(({ metadata }) => metadata.name),
      ).toEqual(['outlay-all', 'outlay-paypal-simulator']);
      const moving = await renderChart('-f', EXAMPLE_VALUES, '--set', 'singleProcess.moveToKafka=true');
      for (const { text } of [staging, moving])
        expect(await dryRun(text)).toMatchObject({ status: 0, stderr: '' });
    });

    it("gives a single process the ledger's workload identity, unless it has an account of its own", async () => {
      const accountsWith = async (...more: string[]) => {
        const single = ['-f', EXAMPLE_VALUES, '--set', 'singleProcess.enabled=true'];
        const { objects } = await renderChart(...single, ...more);
        return [
          objects.find(({ kind }) => kind === 'Deployment').spec.template.spec.serviceAccountName,
          ...objects
            .filter(({ kind }) => kind === 'ServiceAccount')
            .map(({ metadata }) => [metadata.name, ...Object.keys(metadata.annotations)]),
        ];
      };
      expect(await accountsWith()).toEqual([
        'outlay-ledger',
        ['outlay-ledger', 'eks.amazonaws.com/role-arn'],
      ]);
      expect(await accountsWith('--set', 'singleProcess.serviceAccount.name=mine')).toEqual(['mine']);
    });

    it("has monitors and rules that fit the Prometheus Operator's schemas, which a misspelt or mistyped one does not", async () => {
      const { objects } = await renderChart('-f', EXAMPLE_VALUES);
      const [rules, monitor] = Object.keys(OPERATOR_KINDS).map((kind) =>
        objects.find((object) => object.kind === kind),
      );
      expect([rules, monitor].flatMap(unknownFieldsOf)).toEqual([]);
      const changed = (object: object, from: RegExp, to: string) =>
        JSON.parse(JSON.stringify(object).replace(from, to));
      expect(unknownFieldsOf(changed(monitor, /honorLabels/, 'honourLabels'))).toEqual([
        'spec.endpoints.0.honourLabels',
      ]);
      expect(() => unknownFieldsOf(changed(rules, /"for":"\w+"/, '"for":"soon"'))).toThrow('for');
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
    expect(alerts.filter((name) => !manual('operations.md').includes(`\`${name}\``))).toEqual([]);
  });

  it('fire for a fee above its allowance, and end a quarter of an hour later', async () => {
    const folder = scratchFolder('alerts');
    const at = (minutes: number, exp_alerts: object[]) => ({
      eval_time: `${minutes}m`,
      alertname: 'OutlayFeesExceeded',
      exp_alerts,
    });
    const firing = {
      exp_labels: { severity: 'warning' },
      exp_annotations: { summary: 'PayPal charged more for a payout than was reserved for its fee.' },
    };
    const input_series = [{ series: 'outlay_fees_exceeded_total', values: '0x5 1x30' }];
    const tests = [
      { interval: '1m', input_series, alert_rule_test: [at(5, []), at(7, [firing]), at(25, [])] },
    ];
    try {
      const file = join(folder, 'test.json');
      writeFileSync(file, JSON.stringify({ rule_files: [join(CHART, 'files/alerts.yaml')], tests }));
      expect(await mustRun('promtool', ['test', 'rules', file])).toContain('SUCCESS');
    } finally {
      removeFolder(folder);
    }
  });
});

it('documents the settings that the code has (mend with "npm run docs")', async () => {
  expect(manual('settings.md')).toContain((await runOutlay(['settings'])).stdout);
});
