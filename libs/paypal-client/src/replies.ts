import { z } from 'zod';
import type { Exchange } from './transport.js';

/** PayPal said no, so this call did nothing. */
export interface Refused {
  readonly kind: 'refused';
  readonly status: number;
  /** Such as `INSUFFICIENT_FUNDS`, from wherever this API puts it. */
  readonly code: string;
  readonly detail: string;
  /** For a repeated `sender_batch_id`: the batch that has it. */
  readonly existingBatchId?: string;
  /** For a batch: the indexes of the items that the error names. */
  readonly namedItems?: readonly number[];
}

/** This call certainly did nothing, and may be made again later. */
export interface Deferred {
  readonly kind: 'deferred';
  readonly detail: string;
  readonly retryAfterMs?: number;
  /** PayPal said that it gets too many calls. */
  readonly isThrottled?: boolean;
  /** Set where PayPal answered. */
  readonly code?: string;
}

/** This call may or may not have acted. */
export interface Unknown {
  readonly kind: 'unknown';
  readonly detail: string;
}

export type Failure = Refused | Deferred | Unknown;
/** The client reports every failure as a value; none is thrown. */
export type Reply<Value> = { readonly kind: 'ok'; readonly value: Value } | Failure;

/** An optional field of a reply. One that cannot be read counts as absent. */
export function lenient<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> {
  return schema.optional().catch(undefined);
}

/** Text that Postgres and canonical JSON can both hold, and that a terminal shows as it is. */
export const ReplyText = z.string().transform((text) =>
  text
    .slice(0, 500)
    .toWellFormed()
    .replace(/\p{Cc}/gu, ' '),
);
export const OptionalText = lenient(ReplyText);
export const Links = z.array(z.object({ href: z.string(), rel: OptionalText })).catch([]);

const ErrorBody = z
  .object({
    name: OptionalText,
    message: OptionalText,
    debug_id: OptionalText,
    error: OptionalText,
    error_description: OptionalText,
    details: lenient(
      z.array(z.object({ issue: OptionalText, field: OptionalText, description: OptionalText, link: Links })),
    ),
  })
  .catch({});

/** `items[3].receiver`, or the JSON pointer `/items/3/receiver`. */
const ITEM_FIELD = /^\/?items[[/](\d+)/;

/** Links name other hosts than the one called, so only the id is taken from them. */
export function idInLink(href: string | undefined, collection: string): string | undefined {
  return new RegExp(`/${collection}/([\\w-]+)/?(?:\\?|$)`).exec(href ?? '')?.[1];
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function retryAfterMs(header: string | undefined): number | undefined {
  if (header === undefined) return undefined;
  const waitMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return waitMs > 0 ? waitMs : undefined;
}

function failureOf(status: number, text: string, retryAfter: string | undefined): Failure {
  const body = ErrorBody.parse(parseJson(text));
  const [first] = body.details ?? [];
  // Orders and Payments put a code in `issue`; Payouts puts prose there, and the code in `name`.
  const issue = /^[A-Z0-9_]+$/.test(first?.issue ?? '') ? first?.issue : undefined;
  const code = issue ?? body.name ?? body.error ?? `HTTP_${status}`;
  const words =
    first?.description ?? (issue ? undefined : first?.issue) ?? body.message ?? body.error_description;
  const detail = `PayPal answered ${status} ${code}${words ? `: ${words}` : ''}${body.debug_id ? ` (debug id ${body.debug_id})` : ''}`;

  if (status === 429)
    return { kind: 'deferred', code, detail, retryAfterMs: retryAfterMs(retryAfter), isThrottled: true };
  const isStillRunning = status === 408 || status === 409 || code.endsWith('_IN_PROGRESS');
  if (status < 400 || status >= 500 || isStillRunning) return { kind: 'unknown', detail };
  if (first?.field?.toUpperCase() !== 'SENDER_BATCH_ID' || body.name !== 'USER_BUSINESS_ERROR') {
    const namedItems = (body.details ?? []).flatMap(({ field = '' }) => ITEM_FIELD.exec(field)?.[1] ?? []);
    return {
      kind: 'refused',
      status,
      code,
      detail,
      ...(namedItems[0] && { namedItems: namedItems.map(Number) }),
    };
  }
  const existingBatchId = idInLink(first.link[0]?.href, 'payouts');
  return { kind: 'refused', status, code: 'SENDER_BATCH_ID_USED', detail, existingBatchId };
}

export function replyOf<Value>(exchange: Exchange, schema: z.ZodType<Value>): Reply<Value> {
  if (exchange.kind === 'broken') {
    return exchange.wasSent
      ? { kind: 'unknown', detail: `The call to PayPal broke off: ${exchange.cause}` }
      : { kind: 'deferred', detail: `PayPal was not reached: ${exchange.cause}` };
  }
  const { status, text, retryAfter } = exchange;
  if (status < 200 || status >= 300) return failureOf(status, text, retryAfter);
  const parsed = schema.safeParse(parseJson(text));
  if (parsed.success) return { kind: 'ok', value: parsed.data };
  const field = parsed.error.issues[0]?.path.join('.');
  return {
    kind: 'unknown',
    detail: `PayPal answered ${status} with a body that cannot be read${field ? ` at ${field}` : ''}`,
  };
}
