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

/** Applies `reading` to every field that the schema knows, at any depth. Unknown fields stay, so that a misspelt one is still an error. */
export function readFields(schema: z.ZodType, input: unknown, reading: Reading): unknown {
  if (schema instanceof z.ZodArray && Array.isArray(input))
    return input.map((item) => readFields(schema.element as z.ZodType, item, reading));
  if (!(schema instanceof z.ZodObject) || typeof input !== 'object' || input === null || Array.isArray(input))
    return input;
  const fields = Object.entries(input).map(([name, value]): [string, unknown] => {
    if (!Object.hasOwn(schema.shape, name)) return [name, value];
    const field = schema.shape[name] as z.ZodType;
    const inner = unwrapped(field);
    const isOptional = inner !== field;
    return [name, readFields(inner, reading(value, inner, isOptional), reading)];
  });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}
