import type { z } from 'zod';
import type { ROUTES } from '#contracts';
import { ENDPOINTS, type Endpoint } from '#contracts/endpoints';

export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

/** A request that has not been sent. Its path has its parameters in it, and no query. */
export interface Call<Reply = unknown> extends Endpoint {
  readonly query?: Query;
  readonly body?: object;
  readonly headers?: Readonly<Record<string, string>>;
  /** Never set: it only carries the type. */
  readonly reply?: Reply;
}

type ParametersIn<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParametersIn<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

type Frozen<Value> = Value extends object ? { readonly [Key in keyof Value]: Frozen<Value[Key]> } : Value;

/** A query's schema sees text, so a number or a boolean may stand for it. An unset filter of a form is empty. */
type Spelled<Value> = Value | (string extends Value ? number : 'true' extends Value ? boolean : '');

type QueryIn<Route> = Route extends { query: infer Schema }
  ? { readonly [Name in keyof z.input<Schema>]: Spelled<z.input<Schema>[Name]> }
  : never;

type BodyIn<Route> = Route extends { body: infer Schema } | { rawBody: infer Schema }
  ? Schema extends z.ZodType
    ? Frozen<z.input<Schema>>
    : Blob
  : never;

type ContentIn<Content> = Content extends z.ZodType
  ? z.output<Content>
  : Content extends { 'application/json': infer Schema }
    ? z.output<Schema>
    : Content extends null
      ? never
      : string;

/** A part may be left out if the route has none, or needs nothing in it. */
type Part<Name extends string, Value> = [Value] extends [never]
  ? unknown
  : Record<never, never> extends Value
    ? { readonly [Key in Name]?: Value }
    : { readonly [Key in Name]: Value };

type Input<Route extends Endpoint> = Readonly<Record<ParametersIn<Route['path']>, string>> &
  Part<'query', QueryIn<Route>> &
  Part<'body', BodyIn<Route>> &
  (Route extends { headers: infer Headers } ? { readonly headers: Headers } : Pick<Call, 'headers'>);

type Builder<Route> = Route extends Endpoint & { replies: infer Replies }
  ? (
      ...input: Record<never, never> extends Input<Route> ? [Input<Route>?] : [Input<Route>]
    ) => Call<ContentIn<Replies[keyof Replies]>>
  : never;

type Routes = typeof ROUTES;
type Api = {
  readonly [Group in keyof Routes]: { readonly [Name in keyof Routes[Group]]: Builder<Routes[Group][Name]> };
};

/** The query that one of `API`'s functions takes. */
export type QueryFor<Build extends (input: never) => Call> =
  NonNullable<Parameters<Build>[0]> extends { readonly query?: infer Fields } ? NonNullable<Fields> : never;

export const withParameters = (path: string, parameters: object): string =>
  path.replace(/:(\w+)/g, (_found, name: string) =>
    encodeURIComponent(String(Reflect.get(parameters, name))),
  );

const builderOf =
  (endpoint: Endpoint) =>
  ({ query, body, headers, ...parameters }: Pick<Call, 'query' | 'body' | 'headers'> = {}): Call => ({
    ...endpoint,
    path: withParameters(endpoint.path, parameters),
    query,
    body: endpoint.method === 'POST' ? (body ?? {}) : undefined,
    headers,
  });

const mapValues = <From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));

/** For each entry of `ROUTES`, a function that describes a call: `API.payments.get({ id, query: { wait: 5 } })`. */
export const API: Api = mapValues(ENDPOINTS, (group) =>
  mapValues<Endpoint, unknown>(group, builderOf),
) as Api;

/** Leaves out what is undefined. */
export function withQuery(path: string, query: Query = {}): string {
  const given = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) given.set(name, String(value));
  const text = given.toString();
  return text ? `${path}?${text}` : path;
}

export const pathOf = ({ path, query }: Call): string => withQuery(path, query);
