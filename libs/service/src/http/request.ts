import { isUtf8 } from 'node:buffer';
import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Caller } from '#contracts';
import { JsonDepthError, JsonError, parseStrictJson } from '#signing';
import { Problem } from './problem.js';

/** How the gateway tells a service who is calling. */
export const CALLER_HEADER = 'outlay-caller';

declare module 'fastify' {
  interface FastifyRequest {
    caller: Caller | undefined;
  }
}

export const encodeCaller = (caller: Caller): string =>
  Buffer.from(JSON.stringify(caller)).toString('base64url');

export const decodeCaller = (header: string): Caller =>
  JSON.parse(Buffer.from(header, 'base64url').toString()) as Caller;

const requestOf = (context: ExecutionContext): FastifyRequest =>
  context.switchToHttp().getRequest<FastifyRequest>();

export function callerOf({ caller }: FastifyRequest): Caller {
  if (!caller) throw new Problem(401, 'unauthenticated', 'This route needs a caller.');
  return caller;
}

export const CallerOf: () => ParameterDecorator = createParamDecorator(
  (_data: unknown, context: ExecutionContext) => callerOf(requestOf(context)),
);

/** Bodies arrive as bytes, whatever their content type. */
export function bytesOf(request: FastifyRequest): Buffer {
  return Buffer.isBuffer(request.body) ? request.body : Buffer.alloc(0);
}

/** An empty body reads as `{}`. */
export function parseJsonBody(bytes: Buffer): unknown {
  if (bytes.length === 0) return {};
  if (!isUtf8(bytes)) throw Problem.invalidField('body', 'is not UTF-8; save it as UTF-8');
  try {
    return parseStrictJson(bytes.toString());
  } catch (error) {
    if (error instanceof JsonDepthError) throw Problem.tooLarge(`The body ${error.message}. Flatten it.`);
    if (!(error instanceof JsonError)) throw error;
    throw Problem.invalidField(error.field ?? 'body', error.message);
  }
}

/** For a route with a `rawBody`: JSON that nothing has checked yet. */
export const JsonBody: () => ParameterDecorator = createParamDecorator(
  (_data: unknown, context: ExecutionContext) => parseJsonBody(bytesOf(requestOf(context))),
);
