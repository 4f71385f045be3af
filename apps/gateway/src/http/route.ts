import {
  applyDecorators,
  HttpCode,
  RequestMapping,
  RequestMethod,
  SetMetadata,
  type Type,
} from '@nestjs/common';
import { ApiBearerAuth, ApiBody, ApiExtension, ApiOperation, ApiParam, ApiResponse } from '@nestjs/swagger';
import { z } from 'zod';
import { ProblemBody, ROLES, type Role } from '#contracts';
import { schemaFor } from './schemas.js';

export const EVERYONE: readonly Role[] = ROLES;
/** People, who may read everything. */
export const READERS: readonly Role[] = ['admin', 'approver', 'auditor', 'finance'];
export const ADMIN: readonly Role[] = ['admin'];

export const ROUTE_ROLES = 'outlay:roles';

/** A JSON schema, or media types with a schema each (`null` for text or bytes). */
export type Content = z.ZodType | Readonly<Record<string, z.ZodType | null>>;

export interface RouteSpec {
  readonly method: 'GET' | 'POST' | 'DELETE';
  /** With parameters as `:id`. */
  readonly path: string;
  readonly roles: readonly Role[] | 'public';
  readonly summary: string;
  readonly description?: string;
  /** For the document only: the handler or its DTO does the checking. */
  readonly body?: Content | Type;
  /** The lowest status is the usual one. Any error is a problem and need not be listed. */
  readonly replies: Readonly<Record<number, Content | null>>;
}

type MediaTypes = Record<string, { schema?: object }>;

function mediaTypesOf(content: Content): MediaTypes {
  const byType = content instanceof z.ZodType ? { 'application/json': content } : content;
  return Object.fromEntries(
    Object.entries(byType).map(([type, schema]) => [type, schema ? { schema: schemaFor(schema) } : {}]),
  );
}

/** Declares a route once: where it is, who may call it, and what the OpenAPI document says of it. */
export function Route({
  method,
  path,
  roles,
  summary,
  description,
  body,
  replies,
}: RouteSpec): MethodDecorator {
  const problem = mediaTypesOf({ 'application/problem+json': ProblemBody });
  const allowed = roles === 'public' ? 'Needs no key.' : `Roles: ${roles.join(', ')}.`;
  return applyDecorators(
    RequestMapping({ method: RequestMethod[method], path }),
    HttpCode(Number(Object.keys(replies)[0])),
    SetMetadata(ROUTE_ROLES, roles),
    ApiOperation({
      summary,
      description: description ? `${description}\n\n${allowed}` : allowed,
      ...(body && typeof body !== 'function'
        ? { requestBody: { required: true, content: mediaTypesOf(body) } }
        : {}),
    }),
    ApiExtension('x-roles', roles),
    ...[...path.matchAll(/:(\w+)/g)].map(([, name = '']) => ApiParam({ name, type: 'string' })),
    ...(roles === 'public' ? [] : [ApiBearerAuth()]),
    ...(typeof body === 'function' ? [ApiBody({ type: body, required: false })] : []),
    ...Object.entries(replies).map(([status, content]) =>
      ApiResponse({
        status: Number(status),
        content: content
          ? { ...mediaTypesOf(content), ...(Number(status) >= 400 ? problem : {}) }
          : undefined,
      }),
    ),
    ApiResponse({
      status: 'default',
      description: 'A problem that names the cause and the mend.',
      content: problem,
    }),
  );
}
