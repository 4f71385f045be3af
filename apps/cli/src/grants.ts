import { SERVICES, TOPIC_WRITERS, TOPICS, type ServiceName } from '#contracts';
import { schemaOf } from '#service';
import { loadService } from './services.js';

export const roleOf = (prefix: string, service: ServiceName): string => prefix + schemaOf(service);

/** Roles that can only log in. `outlay migrate` gives each its rights in its own schema. */
export function rolesSql(prefix: string, passwordOf: (service: ServiceName) => string): string {
  return SERVICES.map(
    (service) => `CREATE ROLE ${roleOf(prefix, service)} LOGIN PASSWORD '${passwordOf(service)}';`,
  ).join('\n');
}

export interface KafkaAcl {
  readonly principal: string;
  readonly resource: 'topic' | 'group';
  readonly name: string;
  readonly pattern: 'literal' | 'prefixed';
  readonly operations: readonly string[];
}

/** A service writes only its own topics. It reads them too, to notice a restored database and to recover. */
export async function kafkaAcls(prefix: string): Promise<KafkaAcl[]> {
  const acls: KafkaAcl[] = [];
  for (const service of SERVICES) {
    const principal = `User:outlay-${service}`;
    const consumed = (await loadService(service)).subscription?.topics ?? [];
    for (const topic of TOPICS) {
      const operations =
        TOPIC_WRITERS[topic] === service
          ? ['Create', 'Write', 'Read']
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
  const allowed = operations.map((operation) => `--operation ${operation}`).join(' ');
  return `kafka-acls.sh --bootstrap-server "$BROKER" --add --allow-principal ${principal} ${allowed} --${resource} ${name} --resource-pattern-type ${pattern}`;
}
