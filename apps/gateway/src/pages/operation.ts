import { z } from 'zod';
import { ProblemBody, type ApiRoute, type Content } from '#contracts';
import { isDto, schemaFor } from './schemas.js';

function mediaTypesOf(content: Content): Record<string, { schema?: object }> {
  const byType = content instanceof z.ZodType ? { 'application/json': content } : content;
  return Object.fromEntries(
    Object.entries(byType).map(([type, schema]) => [type, schema ? { schema: schemaFor(schema) } : {}]),
  );
}

function parametersOf({ path, query, headers = {} }: ApiRoute): object[] {
  const { properties = {}, required = [] } = query ? z.toJSONSchema(query, { io: 'input' }) : {};
  const schema = { type: 'string' };
  return [
    ...Object.entries(properties as Record<string, z.core.JSONSchema.JSONSchema>).map(
      ([name, { description, ...field }]) => ({
        name,
        required: required.includes(name),
        in: 'query',
        description,
        schema: field,
      }),
    ),
    ...[...path.matchAll(/:(\w+)/g)].map(([, name]) => ({ name, required: true, in: 'path', schema })),
    ...Object.entries(headers).map(([name, description]) => ({
      name,
      required: true,
      in: 'header',
      description,
      schema,
    })),
  ];
}

function responsesOf({ replies }: ApiRoute): object {
  const problem = mediaTypesOf({ 'application/problem+json': ProblemBody });
  const listed = Object.entries(replies).map(([status, content]): [string, object] => [
    status,
    {
      description: '',
      content: content ? { ...mediaTypesOf(content), ...(Number(status) >= 400 && problem) } : undefined,
    },
  ]);
  return {
    ...Object.fromEntries(listed),
    default: { description: 'A problem that names the cause and the fix.', content: problem },
  };
}

/** A route as an OpenAPI operation. */
export function describeOperation(group: string, name: string, route: ApiRoute): object {
  const { roles, summary, description } = route;
  const body = route.body ?? route.rawBody;
  const allowed = roles === 'public' ? 'Needs no key.' : `Roles: ${roles.join(', ')}.`;
  return {
    operationId: `${group}.${name}`,
    tags: [group.charAt(0).toUpperCase() + group.slice(1)],
    summary,
    description: description ? `${description}\n\n${allowed}` : allowed,
    'x-roles': roles,
    security: roles === 'public' ? undefined : [{ bearer: [] }],
    parameters: parametersOf(route),
    requestBody: body && { required: !isDto(body), content: mediaTypesOf(body) },
    responses: responsesOf(route),
  };
}
