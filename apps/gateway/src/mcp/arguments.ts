import { z } from 'zod';
import { nullIsAbsent, readFields, type Reading } from '#contracts';
import { parseStrictJson } from '#signing';

/** Some frameworks add their own id for the call to its arguments. */
const CALL_ID = /^((tool_?)?call|tool_?use)_?id$/i;

/** Text that is no JSON stays, so that the error names its field. */
function jsonIn(text: string): unknown {
  try {
    return parseStrictJson(text);
  } catch {
    return text;
  }
}

function fromText(text: string, schema: z.ZodType): unknown {
  if ([z.ZodArray, z.ZodObject, z.ZodRecord].some((kind) => schema instanceof kind)) return jsonIn(text);
  if (schema instanceof z.ZodNumber) return /^-?\d{1,15}(\.0+)?$/.test(text) ? Number(text) : text;
  const isFlag = /^(true|false)$/i.test(text) && schema.safeParse(true).success;
  return isFlag ? text.toLowerCase() === 'true' : text;
}

/**
 * Only a whole number keeps its digits: the invoice 2027.10 has become 2027.1 by now. And only a field that takes any
 * word takes one, so an amount never comes from a number.
 */
const fromNumber = (number: number, schema: z.ZodType): unknown =>
  Number.isSafeInteger(number) && schema.safeParse('word').success ? String(number) : number;

const asClientsSend: Reading = (value, schema, isOptional) => {
  if (typeof value === 'number') return fromNumber(value, schema);
  if (isOptional && value === '') return undefined;
  return nullIsAbsent(typeof value === 'string' ? fromText(value, schema) : value, schema, isOptional);
};

/** A tool's arguments as its schema would have them. */
export function readArguments(schema: z.ZodType, sent: Record<string, unknown>): Record<string, unknown> {
  const own = Object.fromEntries(Object.entries(sent).filter(([name]) => !CALL_ID.test(name)));
  return readFields(schema, own, asClientsSend) as Record<string, unknown>;
}

/** The SDK refuses `arguments` that are null, or JSON text as OpenAI's API gives them. */
export function withArgumentsAsObject(message: unknown): unknown {
  const { params } = (message ?? {}) as { params?: { arguments?: unknown } | null };
  const sent = params?.arguments;
  if (sent !== null && typeof sent !== 'string') return message;
  return { ...(message as object), params: { ...params, arguments: sent ? jsonIn(sent) : {} } };
}
