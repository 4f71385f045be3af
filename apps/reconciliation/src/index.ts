import type { ServiceDefinition } from '#service';
import { FindingsController } from './findings/findings.controller.js';
import { Gauges } from './gauges.js';
import { Horizon } from './matching/horizon.js';
import { Matcher } from './matching/matcher.js';
import { Register, REGISTER_TYPES } from './matching/register.js';
import { ClosesController } from './reports/closes.controller.js';
import { Reporter } from './reports/reporter.js';
import { ReportsController } from './reports/reports.controller.js';
import { Searcher } from './search/searcher.js';
import { checkReconciliationSettings, RECONCILIATION_SETTINGS } from './settings.js';
import { Importer } from './statements/importer.js';
import { dropDeadLoads } from './statements/loads.js';
import { StatementsController } from './statements/statements.controller.js';
import { projection } from './store/projection.js';
import { ReconciliationTables1798000001000 } from './store/tables.js';
import { WebhookStore } from './webhooks/webhook-store.js';
import { WebhooksController } from './webhooks/webhooks.controller.js';

export const reconciliation: ServiceDefinition<typeof RECONCILIATION_SETTINGS> = {
  name: 'reconciliation',
  settings: RECONCILIATION_SETTINGS,
  checkSettings: checkReconciliationSettings,
  migrations: [ReconciliationTables1798000001000],
  appendOnlyTables: ['closed_reports'],
  controllers: [
    WebhooksController,
    ReportsController,
    FindingsController,
    ClosesController,
    StatementsController,
  ],
  providers: [Gauges, Horizon, Importer, Matcher, Register, Reporter, Searcher, WebhookStore],
  projection,
  subscription: { topics: ['mandates', 'payments'], types: REGISTER_TYPES, handler: Register },
  streamedRoutes: ['/v1/statements'],
  // The backup may hold the rows of a statement that was withdrawn since.
  recover: ({ database }) => dropDeadLoads(database),
};
