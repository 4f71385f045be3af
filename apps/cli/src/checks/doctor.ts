import { TOPIC_WRITERS, TOPICS, type ServiceName } from '#contracts';
import { DATA_FORMAT } from '#contracts';
import { busState, causeOf, listHoles, outboxState, pendingMigrations, type Database } from '#eventing';

import {
  CommonSettings,
  createLogger,
  kafkaFrom,
  openServiceDatabase,
  postgresFrom,
  readServiceSettings,
  readSettings,
  SettingsError,
  type Environment,
  type ServiceDefinition,
} from '#service';
import { isSet } from '../single-process/settings.js';
import { checkPayPal } from './paypal.js';
import { checkPostgres } from './postgres.js';
import { failed, passed, skipped, warned, type CheckResult } from './result.js';
import { checkTopics } from './topics.js';

const KEYS = ['signingKey', 'trustedKeys'] as const;
const STALLED_OUTBOX_SECONDS = 60;
const KEYS_MEND = 'Use the signing key and the trusted keys that one run of "outlay init" wrote.';

/** The service that the environment's signing key belongs to, if it has one. */
export function serviceOfKey(environment: Environment): ServiceName | undefined {
  try {
    const { signingKey, trustedKeys } = readSettings(CommonSettings, environment, KEYS);
    return trustedKeys.find(({ kid }) => kid === signingKey.kid)?.service;
  } catch {
    return undefined;
  }
}

function checkKeys({ name, consumedTopics }: ServiceDefinition, environment: Environment): CheckResult[] {
  const { signingKey, trustedKeys } = readSettings(CommonSettings, environment, KEYS);
  const owner = trustedKeys.find(({ kid }) => kid === signingKey.kid)?.service;
  if (owner !== name)
    return [
      failed(
        'keys',
        `The signing key is ${owner ? `that of ${owner}` : 'not among the trusted keys'}.`,
        KEYS_MEND,
      ),
    ];
  const heardFrom = new Set<ServiceName>(['gateway', ...consumedTopics.map((topic) => TOPIC_WRITERS[topic])]);
  const untrusted = [...heardFrom].filter((other) => !trustedKeys.some(({ service }) => service === other));
  if (untrusted.length > 0)
    return [failed('keys', `OUTLAY_TRUSTED_KEYS has no key of ${untrusted.join(' or ')}.`, KEYS_MEND)];
  return [passed('keys', `It signs with ${signingKey.kid}, and trusts ${[...heardFrom].join(', ')}.`)];
}

async function inspectDatabase(
  database: Database,
  definition: ServiceDefinition,
  environment: Environment,
): Promise<CheckResult> {
  const pending = await pendingMigrations(database, definition);
  if (pending.length > 0) {
    const report = readSettings(CommonSettings, environment, ['migrateOnStart']).migrateOnStart
      ? warned
      : failed;
    return report('database', `It answers, and lacks ${pending.join(', ')}.`, 'Run "outlay migrate".');
  }
  const [state] = await database.query<{ halted: string | null; format: number; canWrite: boolean }>(
    `SELECT halt_cause AS halted, data_format AS format, has_table_privilege('events', 'INSERT') AND NOT pg_is_in_recovery() AS "canWrite"
     FROM service_state`,
  );
  if ((state?.format ?? 0) > DATA_FORMAT)
    return failed('database', 'It holds data that was written by a newer release.', 'Upgrade Outlay.');
  if (state?.halted) return failed('database', state.halted, `Run "outlay recover ${definition.name}".`);
  if (!state?.canWrite)
    return failed(
      'database',
      'This role cannot add events.',
      'Connect to the primary, and run "outlay migrate" for the grants.',
    );
  const [bus, usesKafka] = [await busState(database), isSet(environment, 'OUTLAY_KAFKA_BROKERS')];
  if (usesKafka && bus === 'open')
    return failed(
      'database',
      "It is a single process's, and its events are not on Kafka.",
      'Run "outlay move-to-kafka".',
    );
  if (!usesKafka && bus !== 'open')
    return failed(
      'database',
      'It has no tables for events to pass through.',
      'Set OUTLAY_KAFKA_BROKERS, or for a new single process run "outlay migrate --single-process".',
    );
  const outbox = await outboxState(database);
  if (outbox.ageSeconds > STALLED_OUTBOX_SECONDS)
    return failed(
      'database',
      `${outbox.events} events have waited up to ${Math.round(outbox.ageSeconds)} seconds to be published.`,
      "Check that the service is running. Its log names the broker's objection.",
    );
  const holes = (await listHoles(database)).map(({ topic }) => topic);
  if (holes.length > 0)
    return warned(
      'database',
      `It lacks messages that the broker dropped from ${holes.join(', ')}.`,
      'The gateway fetches them from their writer, so both must be running.',
    );
  return passed('database', 'It answers, is migrated and can be written to.');
}

async function checkDatabase(
  definition: ServiceDefinition,
  environment: Environment,
): Promise<CheckResult[]> {
  const database = await openServiceDatabase(definition, { connections: postgresFrom(environment) });
  try {
    return [await inspectDatabase(database, definition, environment), ...(await checkPostgres(database))];
  } finally {
    await database.close();
  }
}

async function checkBroker(
  { name, consumedTopics }: ServiceDefinition,
  environment: Environment,
): Promise<CheckResult[]> {
  const transport = kafkaFrom(environment)(name, createLogger(name, 'silent'));
  const topics = TOPICS.filter((topic) => TOPIC_WRITERS[topic] === name || consumedTopics.includes(topic));
  try {
    const ranges = await transport.ranges(topics);
    await transport.committed(consumedTopics);
    const unseen = topics.filter((topic) => !ranges.some((range) => range.topic === topic));
    const own = await transport.topics.describe(topics.filter((topic) => TOPIC_WRITERS[topic] === name));
    const mend = 'Topics are created on first use. If they exist, check OUTLAY_KAFKA_PREFIX and the ACLs.';
    return [
      unseen.length === 0
        ? passed('broker', `It answers, and shows ${topics.join(', ')}.`)
        : warned('broker', `It answers, and does not show ${unseen.join(', ')}.`, mend),
      ...checkTopics(own.topics, own.brokers),
    ];
  } finally {
    await transport.close();
  }
}

export interface Examination {
  /** Says, by check, why it does not apply. */
  readonly unused?: Readonly<Record<string, string | undefined>>;
  /** From a delivery's `paypal-cert-url`. */
  readonly certificateUrl?: string | undefined;
}

interface Check {
  readonly check: string;
  readonly run: (
    definition: ServiceDefinition,
    environment: Environment,
    examination: Examination,
  ) => CheckResult[] | Promise<CheckResult[]>;
  readonly mend: string | undefined;
}

function checkSettings(definition: ServiceDefinition, environment: Environment): CheckResult[] {
  readServiceSettings(definition, environment);
  return [passed('settings', `All that ${definition.name} needs are set and well-formed.`)];
}

const CHECKS: readonly Check[] = [
  { check: 'settings', run: checkSettings, mend: undefined },
  { check: 'keys', run: checkKeys, mend: KEYS_MEND },
  {
    check: 'database',
    run: checkDatabase,
    mend: 'Check that Postgres is running, and the host, role and password in OUTLAY_DATABASE_URL.',
  },
  {
    check: 'broker',
    run: checkBroker,
    mend: 'Check that Kafka is running, OUTLAY_KAFKA_BROKERS, and the TLS and SASL settings.',
  },
  {
    check: 'PayPal credentials',
    run: ({ name }, environment, { certificateUrl }) => checkPayPal(name, environment, certificateUrl),
    mend: undefined,
  },
];

/** Every check runs whatever the others find, and none of them writes.  */
export async function examine(
  definition: ServiceDefinition,
  environment: Environment,
  examination: Examination = {},
): Promise<CheckResult[]> {
  const results = await Promise.all(
    CHECKS.map(async ({ check, run, mend }) => {
      const reason = examination.unused?.[check];
      if (reason !== undefined) return [skipped(check, reason)];
      try {
        return await run(definition, environment, examination);
      } catch (error) {
        if (!(error instanceof SettingsError)) return [failed(check, causeOf(error), mend)];
        return error.problems.map((problem) =>
          failed(check, problem, `Set ${problem.split(' ', 1)[0]}; docs/settings.md describes it.`),
        );
      }
    }),
  );
  // A setting that two checks need is reported by the first.
  return results
    .flat()
    .filter(
      (result, index, all) =>
        result.status !== 'failed' ||
        all.findIndex(({ detail, mend }) => detail === result.detail && mend === result.mend) === index,
    );
}
