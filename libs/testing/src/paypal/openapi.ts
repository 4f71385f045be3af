import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type * as Ajv from 'ajv';
import type formats from 'ajv-formats';
import { lazily } from '../lazily.js';

interface Parameter {
  readonly $ref?: string;
  readonly name: string;
  readonly in: 'path' | 'query' | 'header';
  readonly required?: boolean;
  readonly schema: { readonly type?: string };
}

type Content = { readonly content?: Record<string, { readonly schema?: object }> };

interface Operation {
  readonly parameters?: readonly Parameter[];
  readonly requestBody?: Content;
  readonly responses: Record<string, Content>;
}

export interface PayPalDocument {
  readonly paths: Record<string, Record<string, Operation>>;
  readonly components: {
    readonly parameters: Record<string, Parameter>;
    readonly schemas: Record<string, { example?: unknown }>;
  };
}

export interface SentRequest {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: string;
}

const ajv = lazily<typeof Ajv>('ajv');
const ajvFormats = lazily<typeof formats>('ajv-formats');

/** The files describe neither the token call nor the parameter that PayPal's own `next` links carry. */
const TOKEN_PATH = '/v1/oauth2/token';
const LINK_PARAMETER = 'index_id';

/** PayPal's own OpenAPI files, as a judge of requests and replies. */
export class PayPalOpenApi {
  readonly documents: readonly PayPalDocument[];
  private readonly ajv = ajvFormats().default(
    new (ajv().Ajv)({ strict: false, logger: false, unicodeRegExp: false, validateSchema: false }),
  );
  private readonly rooted = new Map<object, object>();

  constructor(folder: string) {
    const files = readdirSync(folder).filter((name) => name.endsWith('.json'));
    this.documents = files.map(
      (name) => JSON.parse(readFileSync(join(folder, name), 'utf8')) as PayPalDocument,
    );
  }

  faultsOfRequest({ method, path, headers, body }: SentRequest): string[] {
    if (path === TOKEN_PATH) return [];
    const route = this.route(method, path);
    if (!route) return [`${method} ${path} is not an operation`];
    const { document, operation, pathValue } = route;
    const query = new URLSearchParams(path.split('?')[1]);
    const parameters = (operation.parameters ?? []).map(
      (each) => document.components.parameters[each.$ref?.split('/').at(-1) ?? ''] ?? each,
    );
    const faults = parameters.flatMap(({ name, in: place, required, schema }) => {
      const text = {
        path: pathValue,
        query: query.get(name) ?? undefined,
        header: headers[name.toLowerCase()],
      }[place];
      if (text === undefined) return required ? [`${name} is missing`] : [];
      // The file's pattern for an event id forbids the hyphens that every real one has.
      if (name === 'event_id') return this.faults(document, schema, String(text).replaceAll('-', ''), name);
      const isBoolean = schema.type === 'boolean' && /^(true|false)$/.test(String(text));
      const value = schema.type === 'integer' ? Number(text) : isBoolean ? text === 'true' : text;
      return this.faults(document, schema, value, name);
    });
    const unlisted = [...query.keys()].filter(
      (key) => key !== LINK_PARAMETER && !parameters.some(({ name }) => name === key),
    );
    const schema = operation.requestBody?.content?.['application/json']?.schema;
    if (schema) faults.push(...this.faults(document, schema, JSON.parse(body), 'body'));
    return [...faults, ...unlisted.map((key) => `${key} is not a parameter`)].map(
      (fault) => `${method} ${path}: ${fault}`,
    );
  }

  faultsOfReply({ method, path }: SentRequest, status: number, text: string): string[] {
    const route = this.route(method, path);
    const schema = route?.operation.responses[status]?.content?.['application/json']?.schema;
    return route && schema
      ? this.faults(route.document, schema, JSON.parse(text), `the reply to ${method} ${path}`)
      : [];
  }

  private route(
    method: string,
    path: string,
  ): { document: PayPalDocument; operation: Operation; pathValue?: string } | undefined {
    for (const document of this.documents) {
      for (const [template, operations] of Object.entries(document.paths)) {
        const match = new RegExp(`^${template.replace(/\{\w+\}/g, '([^/?]+)')}(?:\\?|$)`).exec(path);
        const operation = operations[method.toLowerCase()];
        if (match && operation) return { document, operation, pathValue: match[1] };
      }
    }
    return undefined;
  }

  private faults({ components }: PayPalDocument, schema: object, value: unknown, name: string): string[] {
    const rooted = this.rooted.get(schema) ?? { ...schema, components };
    this.rooted.set(schema, rooted);
    const validate = this.ajv.compile(rooted);
    return validate(value) ? [] : [this.ajv.errorsText(validate.errors, { dataVar: name })];
  }
}
