import { ROUTES } from '#contracts';
import type { ServiceDefinition } from '#service';
import { AppModule } from './app.module.js';
import { ReconciliationTables1798000001000 } from './migrations/1798000001000-reconciliation-tables.js';
import { VerdictRules1800000000014 } from './migrations/1800000000014-verdict-rules.js';
import { Accounting1800000000019 } from './migrations/1800000000019-accounting.js';
import { StatementReview1801000002000 } from './migrations/1801000002000-statement-review.js';
import { PaymentsAndFindings1801000006000 } from './migrations/1801000006000-payments-and-findings.js';
import { BalancesAndTotals1801000007500 } from './migrations/1801000007500-balances-and-totals.js';
import { ShortHashes1801000008201 } from './migrations/1801000008201-short-hashes.js';
import { Books1801000011000 } from './migrations/1801000011000-books.js';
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
    StatementReview1801000002000,
    PaymentsAndFindings1801000006000,
    BalancesAndTotals1801000007500,
    ShortHashes1801000008201,
    Books1801000011000,
  ],
  appendOnlyTables: ['closed_reports'],
  projection,
  consumedTopics: ['mandates', 'payments'],
  consumerGatherMs: 250,
  streamedRoutes: [ROUTES.statements.import.path, ROUTES.statements.preview.path],
  // The backup may hold the rows of a statement that was withdrawn since.
  recover: ({ database }) => dropDeadLoads(database),
};
