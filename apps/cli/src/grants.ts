import { createHmac, hash, pbkdf2Sync, randomBytes } from 'node:crypto';
import { SERVICES, TOPIC_WRITERS, TOPICS, type ServiceName } from '#contracts';
import { schemaOf } from '#service';
import type { SecretsFolder } from './secrets.js';
import { loadService } from './services.js';

export const roleOf = (prefix: string, holder: ServiceName | 'owner'): string =>
  prefix + (holder === 'owner' ? holder : schemaOf(holder));

const SCRAM_ROUNDS = 4_096;

/** What Postgres stores for a password. Sending this keeps the password itself out of terminals and server logs. */
function scramVerifier(password: string): string {
  const salt = randomBytes(16);
  const salted = pbkdf2Sync(password, salt, SCRAM_ROUNDS, 32, 'sha256');
  const keyFor = (party: string): Buffer => createHmac('sha256', salted).update(`${party} Key`).digest();
  const keys = `${hash('sha256', keyFor('Client'), 'base64')}:${keyFor('Server').toString('base64')}`;
  return `SCRAM-SHA-256$${SCRAM_ROUNDS}:${salt.toString('base64')}$${keys}`;
}

/** A role that can only log in. `outlay migrate` gives it its rights in its own schema. */
export function createRoleSql(
  prefix: string,
  service: ServiceName | 'owner',
  secrets: SecretsFolder,
): string {
  const password = secrets.read(secrets.fileOf(service, 'database-password'));
  return `CREATE ROLE ${roleOf(prefix, service)} LOGIN PASSWORD '${scramVerifier(password)}';`;
}

/** Statements to run one by one. An admin who is no superuser must be a member of a role to give it a database. */
export function createOwnerSql(prefix: string, database: string, secrets: SecretsFolder): string[] {
  const owner = roleOf(prefix, 'owner');
  return [
    createRoleSql(prefix, 'owner', secrets),
    `GRANT ${owner} TO CURRENT_USER;`,
    `CREATE DATABASE ${database} OWNER ${owner};`,
  ];
}

export interface KafkaAcl {
  readonly principal: string;
  readonly resource: 'topic' | 'group';
  readonly name: string;
  readonly pattern: 'literal' | 'prefixed';
  readonly operations: readonly string[];
}

/** A service writes only its own topics. It reads them too, to notice a restored database and to recover. */
export async function kafkaAcls(prefix: string, principalPattern: string): Promise<KafkaAcl[]> {
  const acls: KafkaAcl[] = [];
  for (const service of SERVICES) {
    const principal = principalPattern.replaceAll('{service}', service);
    const consumed = (await loadService(service)).consumedTopics;
    for (const topic of TOPICS) {
      const operations =
        TOPIC_WRITERS[topic] === service
          ? ['Create', 'Write', 'Read', 'DescribeConfigs']
          : consumed.includes(topic)
            ? ['Create', 'Read']
            : [];
      if (operations.length > 0)
        acls.push({ principal, resource: 'topic', name: prefix + topic, pattern: 'literal', operations });
    }
    acls.push({
      principal,
      resource: 'group',
      name: prefix + service,
      pattern: 'prefixed',
      operations: ['Read'],
    });
  }
  return acls;
}

export function aclCommand({ principal, resource, name, pattern, operations }: KafkaAcl): string {
  const quoted = /^[\w:=.,@-]+$/.test(principal) ? principal : `'${principal}'`;
  const allowed = operations.map((operation) => `--operation ${operation}`).join(' ');
  return `kafka-acls.sh --bootstrap-server "$BROKER" --add --allow-principal ${quoted} ${allowed} --${resource} ${name} --resource-pattern-type ${pattern}`;
}
