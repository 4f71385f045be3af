import { ROUTES } from '#contracts';
import type { ServiceDefinition } from '#service';
import { AppModule } from './app.module.js';
import { ReconciliationTables1798000001000 } from './migrations/1798000001000-reconciliation-tables.js';
import { VerdictRules1800000000014 } from './migrations/1800000000014-verdict-rules.js';
import { Accounting1800000000019 } from './migrations/1800000000019-accounting.js';
import { ProposalDetails1801000001000 } from './migrations/1801000001000-proposal-details.js';
import { StatementReview1801000002000 } from './migrations/1801000002000-statement-review.js';
import { FirstTransferId1801000006000 } from './migrations/1801000006000-first-transfer-id.js';
import { BalanceChecks1801000007000 } from './migrations/1801000007000-balance-checks.js';
import { EveryWithdrawal1801000007001 } from './migrations/1801000007001-every-withdrawal.js';
import { StatementTotals1801000007500 } from './migrations/1801000007500-statement-totals.js';
import { FindingNotes1801000007900 } from './migrations/1801000007900-finding-notes.js';
import { ShortHashes1801000008201 } from './migrations/1801000008201-short-hashes.js';
import { checkReconciliationSettings, ReconciliationSettings } from './settings.js';
import { dropDeadLoads } from './statements/loads.js';
import { projection } from './store/projection.js';

export { probeCertificateChain } from './webhooks/chain-probe.js';

export const reconciliation: ServiceDefinition<ReconciliationSettings> = {
  name: 'reconciliation',
  module: AppModule,
  settings: ReconciliationSettings,
  checkSettings: checkReconciliationSettings,
  migrations: [
    ReconciliationTables1798000001000,
    VerdictRules1800000000014,
    Accounting1800000000019,
    ProposalDetails1801000001000,
    StatementReview1801000002000,
    FirstTransferId1801000006000,
    BalanceChecks1801000007000,
    EveryWithdrawal1801000007001,
    StatementTotals1801000007500,
    FindingNotes1801000007900,
    ShortHashes1801000008201,
  ],
  appendOnlyTables: ['closed_reports'],
  projection,
  consumedTopics: ['mandates', 'payments'],
  consumerGatherMs: 250,
  streamedRoutes: [ROUTES.statements.import.path, ROUTES.statements.preview.path],
  // The backup may hold the rows of a statement that was withdrawn since.
  recover: ({ database }) => dropDeadLoads(database),
};
