import { Ajv2020, type ValidateFunction } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import type { AnswerCheck } from './api.js';

interface Operation {
  readonly responses: Record<string, { content?: Record<string, { schema?: object }> }>;
}

interface OpenApiDocument {
  readonly paths: Record<string, Record<string, Operation>>;
  readonly components: object;
}

const checks = new Map<string, AnswerCheck>();

/** Holds every answer to the OpenAPI document that the gateway itself serves: status, media type and schema. */
export function openApiCheck(document: string): AnswerCheck {
  const check = checks.get(document) ?? checkOf(JSON.parse(document) as OpenApiDocument);
  checks.set(document, check);
  return check;
}

function checkOf({ paths, components }: OpenApiDocument): AnswerCheck {
  const ajv = formats.default(new Ajv2020({ strict: false }));
  const validators = new Map<object, ValidateFunction>();
  const routes = Object.entries(paths).map(([template, operations]) => ({
    pattern: new RegExp(`^${template.replace(/\{\w+\}/g, '[^/?]*')}(\\?|$)`),
    operations,
  }));
  return (method, path, { status, headers, body }) => {
    const refuse = (why: string): never => {
      throw new Error(`${method} ${path} answered ${status} ${why}: ${JSON.stringify(body).slice(0, 2_000)}`);
    };
    const operations = routes
      .filter(({ pattern }) => pattern.test(path))
      .flatMap((route) => route.operations[method.toLowerCase()] ?? []);
    const [operation] = operations;
    if (!operation)
      return status === 404 || !path.startsWith('/v1/') ? undefined : refuse('on an undocumented route');
    const response = operation.responses[status] ?? (status >= 400 ? operation.responses.default : undefined);
    if (!response) return refuse('with an undocumented status');
    if (!response.content) return undefined;
    const [mediaType = ''] = String(headers['content-type']).split(';');
    const { schema } = response.content[mediaType] ?? refuse(`with the undocumented type ${mediaType}`);
    if (!schema) return undefined;
    const validate = validators.get(schema) ?? ajv.compile({ ...schema, components });
    validators.set(schema, validate);
    return validate(body) ? undefined : refuse(`against its schema (${ajv.errorsText(validate.errors)})`);
  };
}
