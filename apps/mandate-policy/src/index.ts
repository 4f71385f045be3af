import type { ServiceDefinition } from '#service';
import { AppModule } from './app.module.js';
import { SharedBudgetEntity } from './budgets/shared-budget.entity.js';
import { IssuerEntity } from './issuers/issuer.entity.js';
import { MandateEntity } from './mandates/mandate.entity.js';
import { PolicyTables1798000000001 } from './migrations/1798000000001-policy-tables.js';
import { Directory1799000002000 } from './migrations/1799000002000-directory.js';
import { Ap2Mandates1799000005000 } from './migrations/1799000005000-ap2.js';
import { Budgets1801000001000 } from './migrations/1801000001000-budgets.js';
import { BillsAndFees1801000002000 } from './migrations/1801000002000-bills-and-fees.js';
import { PayeeAccounts1801000003000 } from './migrations/1801000003000-payee-accounts.js';
import { RevokedKeys1801000003001 } from './migrations/1801000003001-revoked-keys.js';
import { AmendedAccounts1801000004000 } from './migrations/1801000004000-amended-accounts.js';
import { Stops1801000005000 } from './migrations/1801000005000-stops.js';
import { MisdatedPayments1801000006000 } from './migrations/1801000006000-misdated-payments.js';
import { BoundedWork1801000006001 } from './migrations/1801000006001-bounded-work.js';
import { IssuersAndTiers1801000007900 } from './migrations/1801000007900-issuers-and-tiers.js';
import { MetersAndLocks1801000008050 } from './migrations/1801000008050-meters-and-locks.js';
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
    Budgets1801000001000,
    BillsAndFees1801000002000,
    PayeeAccounts1801000003000,
    RevokedKeys1801000003001,
    AmendedAccounts1801000004000,
    Stops1801000005000,
    MisdatedPayments1801000006000,
    BoundedWork1801000006001,
    IssuersAndTiers1801000007900,
    MetersAndLocks1801000008050,
  ],
  entities: [IssuerEntity, MandateEntity, PayeeEntity, PaymentEntity, SharedBudgetEntity],
  projection,
  consumedTopics: ['payments', 'findings'],
  // No approval is in these, so approvals pass a flood of checks on their way to the broker.
  isDeferred: isCallerStream,
};
