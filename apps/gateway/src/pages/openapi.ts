import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import { Health, ProblemBody, ROUTES, type RouteGroup } from '#contracts';
import { describeOperation } from './operation.js';
import { componentsUsedBy, schemaFor } from './schemas.js';

const DESCRIPTION =
  'Agents propose payments; a signed mandate decides; every decision is chained in a ledger and matched against ' +
  "PayPal's own records. Amounts are decimal strings in major units. Errors are RFC 9457 problems.";

function probe(operationId: string, summary: string): object {
  const responses = {
    200: { description: 'Yes.', content: { 'application/json': { schema: schemaFor(Health) } } },
    503: {
      description: 'No, and why.',
      content: { 'application/problem+json': { schema: schemaFor(ProblemBody) } },
    },
  };
  return { get: { operationId, summary, tags: ['Health'], 'x-roles': 'public', responses } };
}

function describeApi(): OpenAPIObject {
  const heading = new DocumentBuilder()
    .setOpenAPIVersion('3.1.0')
    .setTitle('Outlay')
    .setVersion('1')
    .setDescription(DESCRIPTION)
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'key or JWT' })
    .build();
  const paths: OpenAPIObject['paths'] = {};
  for (const [group, routes] of Object.entries<RouteGroup>(ROUTES)) {
    for (const [name, route] of Object.entries(routes)) {
      const path = route.path.replace(/:(\w+)/g, '{$1}');
      paths[path] = { ...paths[path], [route.method.toLowerCase()]: describeOperation(group, name, route) };
    }
  }
  paths['/healthz'] = probe('health.live', 'Whether this replica is alive');
  paths['/readyz'] = probe('health.ready', 'Whether this replica can serve');
  return { ...heading, paths, components: { ...heading.components, schemas: componentsUsedBy(paths) } };
}

export function serveOpenApi(app: INestApplication): void {
  let document: OpenAPIObject | undefined;
  SwaggerModule.setup('docs', app, () => (document ??= describeApi()), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'Outlay API',
    swaggerOptions: { validatorUrl: null },
  });
}
