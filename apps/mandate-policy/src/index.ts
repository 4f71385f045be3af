import { ROUTES } from '#contracts';
import type { ServiceDefinition } from '#service';
import { AppModule } from './app.module.js';
import { SharedBudgetEntity } from './budgets/shared-budget.entity.js';
import { IssuerEntity } from './issuers/issuer.entity.js';
import { MandateEntity } from './mandates/mandate.entity.js';
import { PolicyTables1798000000001 } from './migrations/1798000000001-policy-tables.js';
import { Directory1799000002000 } from './migrations/1799000002000-directory.js';
import { Ap2Mandates1799000005000 } from './migrations/1799000005000-ap2.js';
import { BillsAndFees1801000002000 } from './migrations/1801000002000-bills-and-fees.js';
import { Documents1801000010000 } from './migrations/1801000010000-documents.js';
import { PayeeAccounts1801000003000 } from './migrations/1801000003000-payee-accounts.js';
import { FactsFromEvents1801000006000 } from './migrations/1801000006000-facts-from-events.js';
import { RatesAndReport1801000006100 } from './migrations/1801000006100-rates-and-report.js';
import { StopsMetersAndLocks1801000008050 } from './migrations/1801000008050-stops-meters-and-locks.js';
import { RunsAndDates1801000009000 } from './migrations/1801000009000-runs-and-dates.js';
import { PayeeEntity } from './payees/payee.entity.js';
import { PaymentEntity } from './payments/payment.entity.js';
import { projection } from './projection.js';
import { PolicySettings } from './settings.js';
import { isCallerStream } from './streams.js';

export const mandatePolicy: ServiceDefinition<PolicySettings> = {
  name: 'mandate-policy',
  module: AppModule,
  settings: PolicySettings,
  migrations: [
    PolicyTables1798000000001,
    Directory1799000002000,
    Ap2Mandates1799000005000,
    BillsAndFees1801000002000,
    PayeeAccounts1801000003000,
    FactsFromEvents1801000006000,
    RatesAndReport1801000006100,
    StopsMetersAndLocks1801000008050,
    RunsAndDates1801000009000,
    Documents1801000010000,
  ],
  entities: [IssuerEntity, MandateEntity, PayeeEntity, PaymentEntity, SharedBudgetEntity],
  projection,
  streamedRoutes: [ROUTES.documents.add.path],
  consumedTopics: ['payments', 'findings'],
  // No approval is in these, so approvals pass a flood of checks on their way to the broker.
  isDeferred: isCallerStream,
};
