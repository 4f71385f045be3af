import { z } from 'zod';

/** What a client may have meant by a value, given the schema of its field. `undefined` drops the field. */
export type Reading = (value: unknown, schema: z.ZodType, isOptional: boolean) => unknown;

/** For an optional field, `null` means absent. */
export const nullIsAbsent: Reading = (value, _schema, isOptional) =>
  isOptional && value === null ? undefined : value;

const unwrapped = (schema: z.ZodType): z.ZodType =>
  schema instanceof z.ZodOptional || schema instanceof z.ZodDefault
    ? unwrapped(schema.unwrap() as z.ZodType)
    : schema;

/** What a value is held to in the end, after any look at it as it was sent. */
const targetOf = (schema: z.ZodType): z.ZodType =>
  schema instanceof z.ZodPipe && schema.in instanceof z.ZodTransform ? (schema.out as z.ZodType) : schema;

function schemaOfField(parent: z.ZodObject | z.ZodRecord, name: string): z.ZodType | undefined {
  if (parent instanceof z.ZodRecord) return parent.valueType as z.ZodType;
  return Object.hasOwn(parent.shape, name) ? (parent.shape[name] as z.ZodType) : undefined;
}

function readValue(schema: z.ZodType, value: unknown, reading: Reading): unknown {
  const inner = unwrapped(schema);
  const target = targetOf(inner);
  return readFields(target, reading(value, target, inner !== schema), reading);
}

/** Applies `reading` to every field and item that the schema knows, at any depth. Unknown fields stay, so that a misspelt one is still an error. */
export function readFields(schema: z.ZodType, input: unknown, reading: Reading): unknown {
  if (schema instanceof z.ZodArray && Array.isArray(input))
    return input.map((item) => readValue(schema.element as z.ZodType, item, reading));
  const hasFields = schema instanceof z.ZodObject || schema instanceof z.ZodRecord;
  if (!hasFields || typeof input !== 'object' || input === null || Array.isArray(input)) return input;
  const fields = Object.entries(input).map(([name, value]): [string, unknown] => {
    const field = schemaOfField(schema, name);
    return [name, field ? readValue(field, value, reading) : value];
  });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}
