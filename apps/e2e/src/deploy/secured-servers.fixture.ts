import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { SERVICES } from '#contracts';
import { freePort, startLocalKafka } from '#testing';

const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;

/** A broker that takes services only over TLS with SCRAM, under the ACLs that `outlay init` printed. */
export async function startSecuredKafka(folder, secrets, tls, acls) {
  const port = await freePort();
  const passwordOf = (service) => readFileSync(join(secrets, service, 'kafka-password'), 'utf8');
  writeFileSync(join(folder, 'broker.pem'), tls.key + tls.certificate);
  const kafka = await startLocalKafka({
    formatArguments: SERVICES.flatMap((service) => [
      '--add-scram',
      `SCRAM-SHA-512=[name=outlay-${service},password=${passwordOf(service)}]`,
    ]),
    properties: ({ broker, controller }) => ({
      listeners: `PLAINTEXT://127.0.0.1:${broker},CONTROLLER://127.0.0.1:${controller},SASL_SSL://localhost:${port}`,
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL',
      'sasl.enabled.mechanisms': 'SCRAM-SHA-512',
      'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config':
        'org.apache.kafka.common.security.scram.ScramLoginModule required;',
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': join(folder, 'broker.pem'),
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      // The plain listener is the test's own way in.
      'super.users': 'User:ANONYMOUS',
    }),
  });
  const logLevel = kafkajs.logLevel.NOTHING;
  const admin = new kafkajs.Kafka({ brokers: [kafka.brokers], logLevel }).admin();
  await admin.connect();
  await admin.createAcls({
    acl: acls.flatMap(({ principal, resource, name, pattern, operations }) =>
      operations.map((operation) => ({
        principal,
        host: '*',
        resourceType: AclResourceTypes[resource.toUpperCase()],
        resourceName: name,
        resourcePatternType: ResourcePatternTypes[pattern.toUpperCase()],
        operation: AclOperationTypes[operation.replace(/\B(?=[A-Z])/g, '_').toUpperCase()],
        permissionType: AclPermissionTypes.ALLOW,
      })),
    ),
  });
  await admin.disconnect();
  const secured = `localhost:${port}`;
  return {
    secured,
    stop: () => kafka.stop(),
    async publishAs(service, topic) {
      const sasl = {
        mechanism: 'scram-sha-512',
        username: `outlay-${service}`,
        password: passwordOf(service),
      };
      const client = new kafkajs.Kafka({ brokers: [secured], ssl: { ca: tls.certificate }, sasl, logLevel });
      const producer = client.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
      await producer.connect();
      return producer.send({ topic, messages: [{ value: 'forged' }] }).finally(() => producer.disconnect());
    },
  };
}
