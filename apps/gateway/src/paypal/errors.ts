import { randomBytes } from 'node:crypto';
import type { Payment, ProblemBody, Run } from '#contracts';
import { adviceOn } from './advice.js';

/** An answer in PayPal's shape. */
export interface PayPalReply {
  readonly status: number;
  readonly body: object;
}

const debugId = (): string => randomBytes(7).toString('hex');

/** The Payments API fixes each error's `message`, so there the cause stands in `details` or `error_description`. */
const KINDS: Readonly<Record<number, readonly [name: string, fixedMessage?: string]>> = {
  400: ['INVALID_REQUEST', 'Request is not well-formed, syntactically incorrect, or violates schema.'],
  403: ['NOT_AUTHORIZED'],
  404: ['RESOURCE_NOT_FOUND', 'The specified resource does not exist.'],
  409: ['RESOURCE_CONFLICT'],
  413: ['INVALID_REQUEST'],
  429: ['RATE_LIMIT_REACHED'],
  503: ['SERVICE_UNAVAILABLE'],
};

/** `path` is PayPal's own. */
export function errorFor({ status, detail, errors }: ProblemBody, path: string): object {
  // OAuth's shape, which PayPal uses for a dead token too.
  if (status === 401 || path.startsWith('/v1/oauth2/')) {
    const error = { 400: 'invalid_request', 401: 'invalid_client', 403: 'unauthorized_client' }[status];
    return {
      error: path.startsWith('/v1/oauth2/') ? (error ?? 'temporarily_unavailable') : 'invalid_token',
      error_description: detail,
    };
  }
  const [name, fixedMessage] = KINDS[status] ?? [
    status < 500 ? 'UNPROCESSABLE_ENTITY' : 'INTERNAL_SERVER_ERROR',
  ];
  const isPayouts = path.startsWith('/v1/');
  return {
    name: isPayouts && status === 400 ? 'VALIDATION_ERROR' : name,
    message: isPayouts ? detail : (fixedMessage ?? detail),
    error_description: isPayouts || !fixedMessage ? undefined : detail,
    debug_id: debugId(),
    details: errors?.map(({ field, message }) => ({
      field,
      location: 'body',
      issue: message === 'is required' ? 'MISSING_REQUIRED_PARAMETER' : 'INVALID_PARAMETER_SYNTAX',
      description: `${field} ${message}.`,
    })),
  };
}

/** Its `debug_id` is what `trace` takes. A toolkit appends each detail to the message, so none has a description. */
export function refusal(refused: Payment | Run, issue: string, message = adviceOn(refused)): PayPalReply {
  const { id, status, rule, reason } = refused;
  const duplicateOf = 'duplicateOf' in refused ? refused.duplicateOf : undefined;
  return {
    status: 422,
    body: {
      message,
      name: 'UNPROCESSABLE_ENTITY',
      details: [{ issue }],
      debug_id: id,
      outlay: { id, status, rule, reason, duplicateOf },
    },
  };
}

export const unpaidItemError = (payment: Payment): object => ({
  name: payment.status === 'denied' ? 'PAYOUT_NOT_ALLOWED' : `PAYOUT_${payment.status.toUpperCase()}`,
  message: adviceOn(payment),
  debug_id: payment.id,
});

/** As PayPal's own, whose detail has `link` in the singular. */
export function batchExists(id: string, href: string): PayPalReply {
  return {
    status: 400,
    body: {
      name: 'USER_BUSINESS_ERROR',
      message: `This sender_batch_id was used already, for the batch ${id}. Nothing more was paid. Read that batch, and do not send it again.`,
      debug_id: id,
      details: [
        {
          field: 'SENDER_BATCH_ID',
          location: 'body',
          issue: 'Batch with given sender_batch_id already exists',
          link: [{ href, rel: 'self', method: 'GET' }],
        },
      ],
    },
  };
}
