import { RECORD_TOPICS } from '#contracts';
import type { ServiceDefinition } from '#service';
import { Alerts } from './alerts.js';
import { Anchoring } from './anchor/anchoring.js';
import { Backlog } from './chain/backlog.js';
import { Keeper } from './chain/keeper.js';
import { Notary } from './chain/notary.js';
import { prepareRecovery } from './chain/recovery.js';
import { Sequencer } from './chain/sequencer.js';
import { APPEND_ONLY_TABLES, LedgerTables1798000000001 } from './ledger-tables.js';
import { LedgerController } from './ledger.controller.js';
import { checkLedgerSettings, LEDGER_SETTINGS } from './settings.js';
import { Tracer } from './trace/tracer.js';
import { FullPass } from './verification/full-pass.js';
import { Watchman } from './verification/watchman.js';

export const ledger: ServiceDefinition<typeof LEDGER_SETTINGS> = {
  name: 'ledger',
  settings: LEDGER_SETTINGS,
  checkSettings: checkLedgerSettings,
  migrations: [LedgerTables1798000000001],
  appendOnlyTables: APPEND_ONLY_TABLES,
  controllers: [LedgerController],
  providers: [Alerts, Anchoring, Backlog, FullPass, Keeper, Notary, Sequencer, Tracer, Watchman],
  // The chain follows from other services' events; the ledger's own are only alerts.
  projection: { tables: [], apply: () => Promise.resolve() },
  subscription: { topics: RECORD_TOPICS, types: 'any', handler: Sequencer },
  recover: (store, _settings, archive) => prepareRecovery(store, archive),
};
