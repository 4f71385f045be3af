import type { ServiceDefinition } from '#service';
import { projection } from './books/projection.js';
import { PolicyTables1798000000001 } from './books/tables.js';
import { Decider } from './decisions/decider.js';
import { DecisionsController } from './decisions/decisions.controller.js';
import { InlineChecks } from './decisions/inline-checks.js';
import { Inbox } from './inbox.js';
import { IssuerEntity } from './issuers/issuer.entity.js';
import { IssuersController } from './issuers/issuers.controller.js';
import { Issuers } from './issuers/issuers.js';
import { Directory } from './mandates/directory.js';
import { FreezeSwitch } from './mandates/freeze-switch.js';
import { MandateReader } from './mandates/mandate-reader.js';
import { MandatesController } from './mandates/mandates.controller.js';
import { Registrar } from './mandates/registrar.js';
import { Stops } from './mandates/stops.js';
import { Holds } from './payments/holds.js';
import { OutcomeWatch } from './payments/outcome-watch.js';
import { Outcomes } from './payments/outcomes.js';
import { PaymentReader } from './payments/payment-reader.js';
import { PaymentsController } from './payments/payments.controller.js';
import { ProposalTexts } from './payments/proposal-texts.js';
import { POLICY_SETTINGS } from './settings.js';

export const mandatePolicy: ServiceDefinition<typeof POLICY_SETTINGS> = {
  name: 'mandate-policy',
  settings: POLICY_SETTINGS,
  migrations: [PolicyTables1798000000001],
  entities: [IssuerEntity],
  controllers: [DecisionsController, IssuersController, MandatesController, PaymentsController],
  providers: [
    Decider,
    Directory,
    FreezeSwitch,
    Holds,
    Inbox,
    InlineChecks,
    Issuers,
    MandateReader,
    Outcomes,
    OutcomeWatch,
    PaymentReader,
    ProposalTexts,
    Registrar,
    Stops,
  ],
  projection,
  subscription: {
    topics: ['payments', 'findings'],
    types: ['outlay.payment.outcome-recorded.v1', 'outlay.finding.opened.v1'],
    handler: Inbox,
  },
};
