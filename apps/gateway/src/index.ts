import { LIMITS, pathsOf, ROUTES } from '#contracts';
import type { ServiceDefinition } from '#service';
import { KeyEntity } from './access/key.entity.js';
import { AppModule } from './app.module.js';
import { GatewayTables1798000000001 } from './migrations/1798000000001-gateway-tables.js';
import { Notifications1799000002000 } from './migrations/1799000002000-notifications.js';
import { People1799000003000 } from './migrations/1799000003000-people.js';
import { KeyMakersAndRevocations1801000007900 } from './migrations/1801000007900-key-makers-and-revocations.js';
import { NOTIFIED_TOPICS } from './notifications/notice.js';
import { serveConsole } from './pages/console-files.js';
import { serveOpenApi } from './pages/openapi.js';
import { PAYPAL_ROUTES } from './paypal/routes.js';
import { projection } from './projection.js';
import { checkGatewaySettings, GatewaySettings } from './settings.js';

export { hashOfKey, newKey } from './access/secret.js';

export const gateway: ServiceDefinition<GatewaySettings> = {
  name: 'gateway',
  module: AppModule,
  settings: GatewaySettings,
  checkSettings: checkGatewaySettings,
  migrations: [
    GatewayTables1798000000001,
    Notifications1799000002000,
    People1799000003000,
    KeyMakersAndRevocations1801000007900,
  ],
  entities: [KeyEntity],
  projection,
  consumedTopics: NOTIFIED_TOPICS,
  consumerGatherMs: 500,
  bodyLimitBytes: LIMITS.bodyBytes,
  largerBodyLimits: Object.fromEntries(
    pathsOf(PAYPAL_ROUTES.createBatch).map((path) => [path, LIMITS.paypalBatchBytes]),
  ),
  streamedRoutes: [
    ROUTES.documents.add.path,
    ROUTES.runs.create.path,
    ROUTES.statements.import.path,
    ROUTES.statements.preview.path,
  ],
  async configure(app) {
    await serveConsole(app);
    serveOpenApi(app);
  },
};
