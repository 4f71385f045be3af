import type { Command } from 'commander';
import type { ServiceName } from '#contracts';
import { UsageError } from '../failure.js';
import { report, table } from '../terminal.js';
import { serviceCommand, type ServiceOptions } from './maintenance.js';

export function addSetAside(program: Command): void {
  const setAside = program
    .command('set-aside')
    .description('messages that a service could not read or apply');
  serviceCommand(setAside, 'list', 'list the oldest thousand, and why').action(list);
  serviceCommand(setAside, 'replay', 'have the running service try them again')
    .argument('[ids...]', 'all by default')
    .action(replay);
  serviceCommand(setAside, 'discard', 'delete them for good').argument('<ids...>').action(discard);
}

function checked(ids: string[]): string[] {
  const wrong = ids.find((id) => !/^\d{1,18}$/.test(id));
  if (wrong !== undefined) throw new UsageError(`${wrong} is not an id. "outlay set-aside list" shows them.`);
  return ids;
}

async function list(service: ServiceName, options: ServiceOptions): Promise<void> {
  const { listDeadLetters } = await import('#eventing');
  const { withDatabase } = await import('../service-access.js');
  const items = await withDatabase(service, options.data, listDeadLetters);
  const rows = items.map(({ id, setAsideAt, topic, bytes, reason }) => [
    id,
    setAsideAt.toISOString(),
    topic,
    String(bytes),
    reason,
  ]);
  report(
    options,
    { items },
    ...(items.length > 0
      ? table([['ID', 'AT', 'TOPIC', 'BYTES', 'REASON'], ...rows])
      : ['Nothing is set aside.']),
  );
}

async function replay(service: ServiceName, ids: string[], options: ServiceOptions): Promise<void> {
  const { requestReplay } = await import('#eventing');
  const { withDatabase } = await import('../service-access.js');
  const requested = await withDatabase(service, options.data, (database) =>
    requestReplay(database, ids.length > 0 ? checked(ids) : 'all'),
  );
  report(
    options,
    { requested },
    `${service} will try ${requested} messages again within seconds. Any that fail are listed anew.`,
  );
}

async function discard(service: ServiceName, ids: string[], options: ServiceOptions): Promise<void> {
  const { discardDeadLetters } = await import('#eventing');
  const { withDatabase } = await import('../service-access.js');
  const discarded = await withDatabase(service, options.data, (database) =>
    discardDeadLetters(database, checked(ids)),
  );
  report(options, { discarded }, `Discarded ${discarded} messages.`);
}
