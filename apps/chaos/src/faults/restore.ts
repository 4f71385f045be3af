import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICES, type ServiceName } from '#contracts';
import { mustRun, postgresProgram, until } from '#testing';
import { PATIENCE, schemaOf, type Fault, type FaultContext } from './context.js';
import { published, readiness, recovered, resumed } from './recovery.js';

const BACKUP_AGE_MS = 4_000;

/** Each service has its turn, so that a few seeds restore them all. */
export const restore: Fault = async (context) => {
  const isHalted = await restoreService(context, context.random.inTurn('restore', SERVICES));
  await recovered(context);
  return isHalted;
};

/** The backup remembers offsets that the new topics have not reached. */
export const restoreAfterLostTopics: Fault = async (context) => {
  const { outlay, topics } = context;
  const deleted: string[] = [];
  const isHalted = await restoreService(context, 'mandate-policy', async () => {
    await resumed(context);
    context.record.hasLostMessages = true;
    deleted.push(...(await topics.delete(await topics.list(outlay.kafkaName('')))));
  });
  await recovered(context);
  return deleted.length > 0 && isHalted;
};

/**
 * Puts a service's schema back as it was some seconds ago, under its running replicas. The operator is a forgetful one, who
 * runs `outlay recover` only for a service that has halted and asks for it. Says whether it did.
 */
async function restoreService(
  context: FaultContext,
  service: ServiceName,
  beforeDump?: () => Promise<void>,
): Promise<boolean> {
  const { outlay, admin, turns, log } = context;
  const [schema, url, dump] = [
    schemaOf(service),
    outlay.database?.url ?? '',
    join(outlay.folder, 'backup.dump'),
  ];
  await turns.take(['database'], async () => {
    await beforeDump?.();
    await mustRun(postgresProgram('pg_dump') ?? 'pg_dump', ['-Fc', '-Z0', '-n', schema, '-f', dump, url]);
    await sleep(BACKUP_AGE_MS);
    // The gateway writes little by itself.
    if (service === 'gateway') await admin.send('POST', '/v1/keys', { name: 'late', role: 'auditor' });
    // What is still in the outbox would be lost for good, so callers wait until their answers have been published.
    await admin.holdAll(async () => {
      await published(outlay, service);
      await until(() => outlay.sql(`DROP SCHEMA ${schema} CASCADE`));
    });
    await mustRun(postgresProgram('pg_restore') ?? 'pg_restore', ['--single-transaction', '-d', url, dump]);
  });
  const isHalted =
    (await until(async () => {
      const { status, body } = await readiness(outlay, service);
      return status === 200 ? 'ready' : body.detail?.includes(`outlay recover ${service}`) && 'halted';
    }, PATIENCE)) === 'halted';
  log(`${service} was restored, and ${isHalted ? 'halted' : 'did not halt'}`);
  if (isHalted) await recover(context, service);
  return isHalted;
}

/** As the manual says: again if it was interrupted, and with an export if it asks for one. */
async function recover({ outlay, admin, log }: FaultContext, service: ServiceName): Promise<void> {
  let flags: string[] = [];
  await until(async () => {
    const { status, stderr } = await outlay.runAs(service, 'recover', service, ...flags);
    if (status === 0) return true;
    log(`outlay recover ${service}: ${stderr.trim()}`);
    if (stderr.includes('--from')) {
      const file = join(outlay.folder, 'export.jsonl');
      writeFileSync(file, (await admin.send('GET', '/v1/ledger/export')).bytes);
      flags = ['--from', file];
    }
    throw new Error(`outlay recover ${service} failed: ${stderr}`);
  }, PATIENCE);
}
