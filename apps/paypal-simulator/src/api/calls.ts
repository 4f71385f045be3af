import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { decimal, hundredths } from '../books/amounts.js';
import type { NewTransfer } from '../books/books.js';
import type { Context } from '../context.js';
import type { FaultName, Operation } from '../faults.js';
import { receiverRefused, Refusal, refusal, serverError, unprocessable } from './errors.js';

export type IdRequest = FastifyRequest<{ Params: { id: string } }>;
type Handler = (request: IdRequest, reply: FastifyReply) => Promise<unknown>;

export interface Answer {
  readonly status: number;
  readonly body: object;
}

function refusalFor(fault: FaultName | undefined, operation: Operation): Refusal | undefined {
  switch (fault) {
    case 'error_before_commit':
      return serverError();
    case 'rate_limit':
      return refusal(429, 'RATE_LIMIT_REACHED', 'Too many requests.');
    case 'in_progress':
      return refusal(409, 'RESOURCE_CONFLICT', 'Still running.', [{ issue: 'PREVIOUS_REQUEST_IN_PROGRESS' }]);
    case 'decline':
      return operation === 'payout'
        ? receiverRefused(0)
        : unprocessable(operation === 'refund' ? 'REFUND_NOT_ALLOWED' : 'TRANSACTION_REFUSED');
    default:
      return undefined;
  }
}

function answerOf(act: () => Answer): Answer {
  try {
    return act();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

function withholdAnswer(reply: FastifyReply, fault: FaultName): void {
  reply.hijack();
  if (fault.startsWith('drop')) reply.raw.destroy();
}

/** A route that changes the books, with the faults that can strike before and after it does. */
export function changing(
  context: Context,
  operation: Operation,
  act: (request: IdRequest) => Answer,
): Handler {
  return async (request, reply) => {
    context.tokens.requireSpender(request);
    const { fault, delayMs } = context.faults.take('call', operation) ?? {};
    if (fault === 'delay') await sleep(delayMs, undefined, { ref: false });
    if (fault === 'drop_before_commit' || fault === 'timeout_before_commit')
      return withholdAnswer(reply, fault);
    const answer = refusalFor(fault, operation) ?? answerOf(() => act(request));
    context.books.journal.commit();
    if (fault === 'drop_after_commit' || fault === 'timeout_after_commit')
      return withholdAnswer(reply, fault);
    if (fault === 'garble_after_commit') return reply.code(201).type('text/html').send('<html><body>Gateway');
    const { status, body } = fault === 'error_after_commit' ? serverError() : answer;
    return reply.code(status).send(body);
  };
}

export function reading(
  context: Context,
  read: (id: string, query: unknown) => object,
): (request: IdRequest) => object {
  return (request) => {
    context.tokens.requireSpender(request);
    if (context.faults.take('read')) throw serverError();
    return read(request.params.id, request.query);
  };
}

/** Applies the next fault that changes what becomes of a transfer. */
export function withResultFault({ faults }: Context, operation: Operation, draft: NewTransfer): NewTransfer {
  const undecided = { ...draft, due: undefined };
  switch (faults.take('result', operation)?.fault) {
    case 'pending':
      return { ...undecided, status: 'PENDING' };
    case 'unclaimed':
      return { ...undecided, status: draft.kind === 'payout' ? 'UNCLAIMED' : 'PENDING' };
    case 'fail':
      return { ...undecided, status: draft.kind === 'capture' ? 'DECLINED' : 'FAILED' };
    case 'wrong_amount':
      return { ...draft, amount: decimal(hundredths(draft.amount) + 100n, draft.currency) };
    case 'wrong_payee':
      return { ...draft, receiver: 'somebody-else@example.com' };
    default:
      return draft;
  }
}

/** The request's `PayPal-Request-Id`, within one kind of call. */
export function requestKey({ headers }: FastifyRequest, scope: string): string | undefined {
  const id = headers['paypal-request-id'];
  return typeof id === 'string' && id !== '' ? `${scope}:${id}` : undefined;
}

/** Unless asked for the whole resource, PayPal answers with its id, status and links. */
export function asPreferred({ headers }: FastifyRequest, resource: Record<string, unknown>): object {
  const { id, status, links } = resource;
  return headers.prefer === 'return=representation' ? resource : { id, status, links };
}

export function invoiceKey(account: string, invoice: string): string {
  return `invoice:${account.toLowerCase()}:${invoice}`;
}
