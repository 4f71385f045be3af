import { randomBytes } from 'node:crypto';
import type { Payment, ProblemBody, Run } from '#contracts';
import { adviceOn } from './advice.js';

/** An answer in PayPal's shape. */
export interface PayPalReply {
  readonly status: number;
  readonly body: object;
}

const debugId = (): string => randomBytes(7).toString('hex');

const NAMES: Readonly<Record<number, string>> = {
  400: 'INVALID_REQUEST',
  401: 'AUTHENTICATION_FAILURE',
  403: 'NOT_AUTHORIZED',
  404: 'RESOURCE_NOT_FOUND',
  409: 'RESOURCE_CONFLICT',
  413: 'INVALID_REQUEST',
  422: 'UNPROCESSABLE_ENTITY',
  429: 'RATE_LIMIT_REACHED',
  503: 'SERVICE_UNAVAILABLE',
};

/** The Payments API fixes each error's `message`. These keep it, since a model can act on them without the cause. */
const FIXED_MESSAGES: Readonly<Record<number, string>> = {
  400: 'Request is not well-formed, syntactically incorrect, or violates schema.',
  401: 'Authentication failed due to missing authorization header, or invalid authentication credentials.',
  404: 'The specified resource does not exist.',
};

const OAUTH_ERRORS: Readonly<Record<number, string>> = {
  400: 'invalid_request',
  401: 'invalid_client',
  403: 'unauthorized_client',
};

/** `path` is PayPal's own. */
export function errorFor({ status, detail, errors }: ProblemBody, path: string): object {
  if (path.startsWith('/v1/oauth2/token'))
    return { error: OAUTH_ERRORS[status] ?? 'temporarily_unavailable', error_description: detail };
  const isPayouts = path.startsWith('/v1/');
  return {
    name: isPayouts && status === 400 ? 'VALIDATION_ERROR' : (NAMES[status] ?? 'INTERNAL_SERVER_ERROR'),
    message: isPayouts ? detail : (FIXED_MESSAGES[status] ?? detail),
    // PayPal tells of a dead token in OAuth's shape.
    error: status === 401 ? 'invalid_token' : undefined,
    error_description: detail,
    debug_id: debugId(),
    details: errors?.map(({ field, message }) => ({
      field,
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

/** PayPal would answer with the first, which a model would take for the one that it asked for. */
export const requestIdReused = (first: Payment | Run, what: string, issue: string): PayPalReply =>
  refusal(
    first,
    issue,
    `Nothing more was paid: this PayPal-Request-Id was used already, for the ${what} ${first.id}. If this is a retry, read that one. Another ${what} needs an id of its own.`,
  );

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
