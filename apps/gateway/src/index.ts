import { APP_GUARD, APP_PIPE } from '@nestjs/core';
import type { ServiceDefinition } from '#service';
import { AccessGuard } from './access/access-guard.js';
import { KeyEntity } from './access/key.entity.js';
import { KeysController } from './access/keys.controller.js';
import { Keys } from './access/keys.js';
import { KeyVerifier } from './access/key-verifier.js';
import { OidcVerifier } from './access/oidc-verifier.js';
import { RateLimiter } from './access/rate-limiter.js';
import { serveConsole } from './http/console-files.js';
import { dtoPipe } from './http/dto-pipe.js';
import { serveOpenApi } from './http/openapi.js';
import { Upstreams } from './http/upstreams.js';
import { LedgerController } from './ledger/ledger.controller.js';
import { TraceController } from './ledger/trace.controller.js';
import { FreezeController } from './mandates/freeze.controller.js';
import { IssuersController } from './mandates/issuers.controller.js';
import { MandatesController } from './mandates/mandates.controller.js';
import { Tasks } from './mandates/tasks.js';
import { AgentTools } from './mcp/agent-tools.js';
import { DriftTools } from './mcp/drift-tools.js';
import { McpController } from './mcp/mcp.controller.js';
import { Courier } from './notifications/courier.js';
import { Deliveries } from './notifications/deliveries.js';
import { mayBeNews, NOTIFIED_TYPES } from './notifications/notice.js';
import { NotificationsController } from './notifications/notifications.controller.js';
import { Receivers } from './notifications/receivers.js';
import { PaymentsController } from './payments/payments.controller.js';
import { ProposalsController } from './payments/proposals.controller.js';
import { Proposals } from './payments/proposals.js';
import { ResolutionsController } from './payments/resolutions.controller.js';
import { projection } from './projection.js';
import { ClosesController } from './reconciliation/closes.controller.js';
import { FindingsController } from './reconciliation/findings.controller.js';
import { ReconciliationController } from './reconciliation/reconciliation.controller.js';
import { StatementsController } from './reconciliation/statements.controller.js';
import { WebhookRecovery } from './reconciliation/webhook-recovery.js';
import { WebhooksController } from './reconciliation/webhooks.controller.js';
import { checkGatewaySettings, GATEWAY_SETTINGS } from './settings.js';
import { GatewayTables1798000000001 } from './tables.js';

export { hashOfKey, newKey } from './access/secret.js';

export const gateway: ServiceDefinition<typeof GATEWAY_SETTINGS> = {
  name: 'gateway',
  settings: GATEWAY_SETTINGS,
  checkSettings: checkGatewaySettings,
  migrations: [GatewayTables1798000000001],
  entities: [KeyEntity],
  controllers: [
    ProposalsController,
    PaymentsController,
    ResolutionsController,
    MandatesController,
    FreezeController,
    IssuersController,
    KeysController,
    NotificationsController,
    McpController,
    TraceController,
    LedgerController,
    ReconciliationController,
    FindingsController,
    ClosesController,
    StatementsController,
    WebhooksController,
  ],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_PIPE, useValue: dtoPipe },
    AgentTools,
    Courier,
    Deliveries,
    DriftTools,
    Keys,
    KeyVerifier,
    OidcVerifier,
    Proposals,
    RateLimiter,
    Receivers,
    Tasks,
    Upstreams,
    WebhookRecovery,
  ],
  projection,
  streamedRoutes: ['/v1/statements'],
  subscription: {
    topics: ['mandates', 'payments', 'findings', 'alerts'],
    types: NOTIFIED_TYPES,
    mayMatter: mayBeNews,
    handler: Receivers,
  },
  async configure(app) {
    await serveConsole(app);
    serveOpenApi(app);
  },
};
