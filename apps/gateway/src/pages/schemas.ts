import { z } from 'zod';
import * as contracts from '#contracts';

const COMPONENT_PATH = '#/components/schemas/';

/** An object schema is known in the document by the name under which the contracts export it. */
const named = z.registry<{ id: string }>();
for (const [id, value] of Object.entries(contracts))
  if (value instanceof z.ZodObject) named.add(value, { id });

const plain = ({ $schema: _dialect, $id: _id, ...schema }: Record<string, unknown>): object => schema;

/** The document does not say of a DTO that it is required or closed, and clients have been generated from it. */
export const isDto = (body: object): boolean =>
  body instanceof z.ZodType && /Dto$/.test(named.get(body)?.id ?? '');

// As input, so that replies are open to more fields: a client generated today must accept a later release's.
export function schemaFor(schema: z.ZodType): object {
  if (schema instanceof z.ZodUnion && schema.options.every((option) => named.has(option)))
    return { anyOf: schema.options.map((option) => schemaFor(option as z.ZodType)) };
  const id = named.get(schema)?.id;

  return id === undefined ? plain(z.toJSONSchema(schema, { io: 'input' })) : { $ref: COMPONENT_PATH + id };
}

/** The named schemas that `document` refers to, directly or not. */
export function componentsUsedBy(document: object): Record<string, object> {
  const { schemas } = z.toJSONSchema(named, {
    io: 'input',
    uri: (id) => COMPONENT_PATH + id,
    override: ({ zodSchema, jsonSchema }) => {
      if (isDto(zodSchema)) delete jsonSchema.additionalProperties;
    },
  });
  const used: Record<string, object> = {};
  const visit = (part: object): void => {
    for (const [, id = ''] of JSON.stringify(part).matchAll(/#\/components\/schemas\/(\w+)/g)) {
      const schema = schemas[id];
      if (schema && !(id in used)) visit((used[id] = plain(schema)));
    }
  };
  visit(document);
  return used;
}
