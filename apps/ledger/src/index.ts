import { RECORD_TOPICS } from '#contracts';
import type { ServiceDefinition } from '#service';
import { AppModule } from './app.module.js';
import { prepareRecovery } from './chain/recovery.js';
import { LedgerTables1798000000001 } from './migrations/1798000000001-ledger-tables.js';
import { LastPass1799000004000 } from './migrations/1799000004000-last-pass.js';
import { Witnesses1799000005000 } from './migrations/1799000005000-witnesses.js';
import { RecordBatches1801000008100 } from './migrations/1801000008100-record-batches.js';
import { checkLedgerSettings, LedgerSettings } from './settings.js';

export const ledger: ServiceDefinition<LedgerSettings> = {
  name: 'ledger',
  module: AppModule,
  settings: LedgerSettings,
  checkSettings: checkLedgerSettings,
  migrations: [
    LedgerTables1798000000001,
    LastPass1799000004000,
    Witnesses1799000005000,
    RecordBatches1801000008100,
  ],
  appendOnlyTables: ['record_batches', 'checkpoints', 'cosignatures'],
  // The chain follows from other services' events; the ledger's own are only alerts.
  projection: { tables: [], apply: () => Promise.resolve() },
  consumedTopics: RECORD_TOPICS,
  consumerGatherMs: 200,
  recover: (store, { archive }) => prepareRecovery(store, archive),
};
