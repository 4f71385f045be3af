import { SERVICES } from '#contracts';
import type { ServiceStore, SignedEvent } from '#eventing';
import { addWaiting } from './head.js';

const BATCH_EVENTS = 500;

/**
 * The ledger's part of `outlay recover`. It only prepares: the running service puts the records back, as the
 * rewound topics deliver their events. An export's events wait first, so that even without an anchor they
 * take their old places.
 */
export async function prepareRecovery(
  { database, keyring }: ServiceStore,
  archive: AsyncIterable<string> | Iterable<string> = [],
): Promise<void> {
  await database.query('UPDATE head SET restoring = true, halted_reason = NULL, open_incarnation = NULL');
  const batch: SignedEvent[] = [];
  for await (const message of archive) {
    const opened = SERVICES.map((service) => keyring.open(message, service)).find(
      (result) => 'event' in result,
    );
    if (!opened)
      throw new Error('The export holds an event that no key in OUTLAY_TRUSTED_KEYS signed. Verify it.');
    if (batch.push(opened) === BATCH_EVENTS) await addWaiting(database, batch.splice(0));
  }
  await addWaiting(database, batch);
}
