import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeTopic } from '#eventing';
import {
  canRunLocalKafka,
  describeWith,
  eventually,
  findProgram,
  freePort,
  KafkaTopics,
  objectionsIn,
  ServeAll,
  startLocalKafka,
  TEST_POSTGRES,
  type LocalKafka,
} from '#testing';
import { certify, forHosts, LEAF } from './certificates.fixture.js';
import { CLIENT_SECRET, startIssuer, type Issuer } from './issuer.fixture.js';

const CODECS = { mandates: 'lz4', 'decisions.approved': 'zstd', payments: 'snappy', observations: 'gzip' };

describeWith({
  Postgres: TEST_POSTGRES,
  'Java and Maven for a local Kafka': canRunLocalKafka(),
  openssl: findProgram('openssl'),
})('on a broker with unfit defaults, mutual TLS and OAUTHBEARER', () => {
  let outlay: ServeAll;
  let kafka: LocalKafka;
  let issuer: Issuer;
  let topics: KafkaTopics;
  let mutual: string;

  async function createTopic(topic: string, config: Record<string, string>): Promise<void> {
    const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }));
    await topics.withAdmin(async (admin) => {
      await admin.createTopics({
        waitForLeaders: false,
        topics: [{ topic, numPartitions: 1, configEntries }],
      });
      return admin.fetchTopicOffsets(topic);
    });
  }

  beforeAll(async () => {
    [outlay, issuer] = await Promise.all([ServeAll.install(), startIssuer('kafka')]);
    const { folder } = outlay;
    const authority = await certify(folder, 'authority');
    const [broker, client] = await Promise.all([
      certify(folder, 'broker', authority, LEAF, forHosts('localhost')),
      certify(folder, 'client', authority, LEAF),
    ]);
    writeFileSync(join(folder, 'broker.pem'), broker.key + broker.certificate);
    mutual = `localhost:${await freePort()}`;
    const bearer = `localhost:${await freePort()}`;
    const oauth = 'org.apache.kafka.common.security.oauthbearer';
    kafka = await startLocalKafka({
      javaArguments: [`-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=${issuer.url}/keys`],
      properties: (ports) => ({
        'compression.type': 'lz4',
        'log.retention.bytes': '1000000',
        'log.cleanup.policy': 'compact',
        'message.max.bytes': '200000',
        listeners: `PLAINTEXT://127.0.0.1:${ports.broker},CONTROLLER://127.0.0.1:${ports.controller},SSL://${mutual},SASL_SSL://${bearer}`,
        'listener.security.protocol.map':
          'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL',
        'ssl.keystore.type': 'PEM',
        'ssl.keystore.location': join(folder, 'broker.pem'),
        'ssl.truststore.type': 'PEM',
        'ssl.truststore.location': authority.certificateFile,
        'listener.name.ssl.ssl.client.auth': 'required',
        'sasl.enabled.mechanisms': 'OAUTHBEARER',
        'listener.name.sasl_ssl.oauthbearer.sasl.jaas.config': `${oauth}.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
        'listener.name.sasl_ssl.oauthbearer.sasl.server.callback.handler.class': `${oauth}.OAuthBearerValidatorCallbackHandler`,
        'sasl.oauthbearer.jwks.endpoint.url': `${issuer.url}/keys`,
        'sasl.oauthbearer.expected.audience': 'kafka',
        'sasl.oauthbearer.expected.issuer': issuer.url,
      }),
    });
    topics = new KafkaTopics(kafka.brokers);
    for (const [topic, codec] of Object.entries(CODECS))
      await createTopic(`outlay.${topic}`, { 'compression.type': codec, 'cleanup.policy': 'delete' });

    Object.assign(outlay.settings, {
      OUTLAY_KAFKA_BROKERS: mutual,
      OUTLAY_KAFKA_CA_FILE: authority.certificateFile,
      OUTLAY_KAFKA_PARTITIONS: '1',
    });
    const certified = { certificate: client.certificate, key: client.key };
    const byToken = { brokers: bearer, 'sasl-mechanism': 'oauthbearer' };
    const logins = {
      gateway: certified,
      'mandate-policy': certified,
      reconciliation: certified,
      'payment-executor': {
        ...byToken,
        'oauth-url': `${issuer.url}/token`,
        password: CLIENT_SECRET,
        'oauth-extensions': 'cluster=one,pool=two',
      },
      ledger: { ...byToken, 'oauth-token': await issuer.sign({ sub: 'outlay-ledger' }) },
    };
    for (const [service, login] of Object.entries(logins))
      for (const [name, value] of Object.entries(login)) outlay.writeSecret(service, `kafka-${name}`, value);
    await outlay.start();
  }, 240_000);

  afterAll(async () => {
    await outlay?.stop();
    await kafka?.stop();
    issuer?.close();
  });

  it('pays through topics in all four codecs, with one token for many connections', async () => {
    const agent = await outlay.newAgent();
    // Together they fill more than one block of any codec.
    const answers = await Promise.all(Array.from({ length: 60 }, () => agent.pay('1.00', {}, { wait: 60 })));
    expect(answers.map(({ body }) => body.status)).toEqual(Array(60).fill('paid'));
    await eventually(async () =>
      expect(await outlay.admin.must('GET', `/v1/trace/${answers[0]?.body.id}`)).toMatchObject({
        webhooks: [{ matched: true }],
      }),
    );
    expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true });
    expect(issuer.issuedTo).toEqual(['outlay-payment-executor']);
  });

  it("creates topics that take none of the broker's defaults", async () => {
    expect((await topics.withAdmin((admin) => describeTopic(admin, 'outlay.access'))).config).toMatchObject({
      'compression.type': 'producer',
      'cleanup.policy': 'delete',
      'retention.bytes': '-1',
      'retention.ms': '-1',
      'max.message.bytes': '1048588',
    });
    expect(objectionsIn(await outlay.doctor(['gateway']))).toEqual([]);
  });

  it('has the doctor name what is wrong with a topic that took them', async () => {
    await createTopic('other.access', { 'min.insync.replicas': '2' });
    expect(
      objectionsIn(await outlay.doctor(['gateway'], { OUTLAY_KAFKA_PREFIX: 'other.' })).slice(1),
    ).toEqual([
      expect.stringMatching(/^failed cleanup policy: other.access is compacted/),
      expect.stringMatching(/^warning retention: .* retention.ms=604800000 and retention.bytes=1000000/),
      expect.stringMatching(/^warning message size: .* 200000 bytes/),
      expect.stringMatching(/^failed min.insync.replicas: .* needs 2 .* has 1/),
    ]);
  });

  it('is refused without a certificate, with a token for others, and with a wrong client secret', async () => {
    outlay.writeSecret(
      'ledger',
      'kafka-oauth-token',
      await issuer.sign({ sub: 'outlay-ledger', aud: 'other' }),
    );
    outlay.writeSecret('payment-executor', 'kafka-password', 'wrong-secret');
    const refusals = await Promise.all([
      outlay.doctor(['gateway'], { OUTLAY_SECRETS_DIR: undefined }),
      outlay.doctor(['ledger']),
      outlay.doctor(['payment-executor']),
    ]);
    expect(
      refusals.map((checks) => objectionsIn(checks).find((line) => line.startsWith('failed broker'))),
    ).toEqual([
      expect.stringMatching(/connection/i),
      expect.stringContaining('The broker refused the OAuth token: {"status":"invalid_token"}'),
      expect.stringContaining('OUTLAY_KAFKA_OAUTH_URL gave no token: it answered 401'),
    ]);
    expect(JSON.stringify(refusals)).not.toMatch(/wrong-secret|eyJ/);
  });
});
