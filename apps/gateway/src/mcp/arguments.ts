import { z } from 'zod';
import { nullIsAbsent, readFields, type Reading } from '#contracts';
import { parseStrictJson } from '#signing';

/** Some frameworks add their own id for the call to its arguments. */
const CALL_ID = /^((tool_?)?call|tool_?use)_?id$/i;

function listIn(text: string): unknown {
  try {
    return parseStrictJson(text);
  } catch {
    return text;
  }
}

/** Amounts are required text, so none of this can change one. */
const asClientsSend: Reading = (value, schema, isOptional) => {
  if (typeof value !== 'string') return nullIsAbsent(value, schema, isOptional);
  if (isOptional && value === '') return undefined;
  if (schema instanceof z.ZodArray && /^\s*\[/.test(value)) return listIn(value);
  return isOptional && schema instanceof z.ZodNumber && /^\d{1,15}(\.0+)?$/.test(value)
    ? Number(value)
    : value;
};

/** A tool's arguments as its schema would have them. */
export function readArguments(schema: z.ZodType, sent: Record<string, unknown>): Record<string, unknown> {
  const own = Object.fromEntries(Object.entries(sent).filter(([name]) => !CALL_ID.test(name)));
  return readFields(schema, own, asClientsSend) as Record<string, unknown>;
}

/** The SDK refuses `arguments: null`. */
export function withoutNullArguments(message: unknown): unknown {
  const { params } = (message ?? {}) as { params?: { arguments?: unknown } | null };
  return params?.arguments === null
    ? { ...(message as object), params: { ...params, arguments: {} } }
    : message;
}
