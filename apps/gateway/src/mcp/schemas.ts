import type { StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import { z } from 'zod';

type JsonSchema = z.core.JSONSchema.JSONSchema;

/**
 * The SDK gets the schema to show and checks nothing. That is left to the code that REST runs, so that both give the
 * same errors and put an unreadable proposal on the record.
 */
const published = (json: JsonSchema): StandardSchemaWithJSON => ({
  '~standard': {
    version: 1,
    vendor: 'outlay',
    validate: (value) => ({ value }),
    jsonSchema: { input: () => json, output: () => json },
  },
});

function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  const json = z.toJSONSchema(schema, {
    io: 'input',
    // It only ever says that keys are text, and some models' APIs refuse the whole request for it.
    override: ({ jsonSchema }) => delete jsonSchema.propertyNames,
  });
  // Older clients compile schemas as draft 7, and refuse one that names another dialect.
  delete json.$schema;
  return json;
}

/** A model needs the range of a number, as of `wait`. It learns of other bounds from the error, if it ever meets one. */
function rangeOf({ minimum, maximum }: JsonSchema): string | undefined {
  if (minimum === undefined || minimum < 0) return undefined;
  return maximum === undefined || maximum === Number.MAX_SAFE_INTEGER
    ? `At least ${minimum}.`
    : `From ${minimum} to ${maximum}.`;
}

/** Keeps the keywords that OpenAI, Gemini, Anthropic and Bedrock all document, their strict modes included. */
function portable(schema: JsonSchema): JsonSchema {
  const { type, properties, required, items, anyOf, format } = schema;
  // Strict modes have no object with free keys. `readArguments` takes the text, and an object too.
  const isMap = type === 'object' && properties === undefined;
  const notes = [schema.description, rangeOf(schema), isMap && 'A JSON object as text: {"name": "value"}.'];
  const description = notes.filter(Boolean).join(' ') || undefined;
  if (isMap) return { type: 'string', description };
  const fields = Object.entries(properties ?? {}).map(
    ([name, field]) => [name, portable(field as JsonSchema)] as const,
  );
  return {
    type,
    description,
    format: format === 'date-time' ? format : undefined,
    enum: schema.const === undefined ? schema.enum : [schema.const],
    anyOf: anyOf?.map(portable),
    items: items && portable(items as JsonSchema),
    ...(properties && { properties: Object.fromEntries(fields), required, additionalProperties: false }),
  };
}

/** Hosts hand this to a model's API, which refuses every tool if one has a keyword that it does not know. */
export const inputSchemaOf = (schema: z.ZodType): StandardSchemaWithJSON =>
  published(portable(jsonSchemaOf(schema)));

export const outputSchemaOf = (schema: z.ZodType): StandardSchemaWithJSON => published(jsonSchemaOf(schema));
