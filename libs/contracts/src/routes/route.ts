import type { z } from 'zod';
import type { ServiceName } from '../topics.js';
import { ROLES, type Role } from '../values.js';
import type { Endpoint } from './endpoints.js';

export const EVERYONE: readonly Role[] = ROLES;
/** People, who may read everything. */
export const READERS: readonly Role[] = ['admin', 'approver', 'auditor', 'finance'];
export const FINANCE: readonly Role[] = ['admin', 'finance'];
export const APPROVERS: readonly Role[] = ['approver', 'admin'];
export const ADMIN: readonly Role[] = ['admin'];

/** A JSON schema, or media types with a schema each (`null` for text or bytes). */
export type Content = z.ZodType | Readonly<Record<string, z.ZodType | null>>;

export type Upstream = Exclude<ServiceName, 'gateway'>;

/** What both the gateway and the owning service enforce for a route, before its handler runs. */
export interface RouteDefinition extends Endpoint {
  /** `public` needs no caller. Behind the gateway, the gateway's own token is still required. */
  readonly roles: readonly Role[] | 'public';
  /** A second path. */
  readonly alias?: string | undefined;
  readonly query?: z.ZodObject;
  /** An empty body is checked as `{}`. */
  readonly body?: z.ZodType;
  /** The lowest status is the usual one. Any error is a problem and need not be listed. */
  readonly replies: Readonly<Record<number, Content | null>>;
}

export const pathsOf = ({ path, alias }: RouteDefinition): string[] => (alias ? [path, alias] : [path]);

/** A route of the public API, with what the OpenAPI document says of it. */
export interface ApiRoute extends RouteDefinition {
  readonly summary: string;
  readonly description?: string;
  /** In place of `body`, where the handler checks it: for a signature, or to put a refusal on the record. */
  readonly rawBody?: Content;
  /** Required headers, each with its description. The handler checks them. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Set where the gateway needs no handler, and passes the request on as it came. */
  readonly forward?: {
    readonly to: Upstream;
    /** Whether sending it twice is harmless. A GET always is. */
    readonly repeatable?: boolean;
  };
}

export type RouteGroup = Readonly<Record<string, ApiRoute>>;

type Details = Omit<ApiRoute, keyof Endpoint>;

/** Joins each endpoint with the details of the same name. Neither may lack a name that the other has. */
export function routes<Group extends Record<string, Endpoint>, Given extends Record<keyof Group, Details>>(
  endpoints: Group,
  details: Given & Record<Exclude<keyof Given, keyof Group>, never>,
): { readonly [Name in keyof Group]: Group[Name] & Given[Name] } {
  const joined = Object.entries<Details>(details).map(([name, rest]) => [
    name,
    { ...endpoints[name], ...rest },
  ]);
  return Object.fromEntries(joined) as { [Name in keyof Group]: Group[Name] & Given[Name] };
}

export type QueryOf<Route extends { readonly query: z.ZodType }> = z.infer<Route['query']>;
export type BodyOf<Route extends { readonly body: z.ZodType }> = z.infer<Route['body']>;
