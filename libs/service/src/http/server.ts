import type { Readable } from 'node:stream';
import { Module, type Provider } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { LIMITS } from '#contracts';
import type { Keyring } from '#eventing';
import type { ServiceDefinition } from '../definition.js';
import type { Logger } from '../logger.js';
import type { Vitals } from '../vitals.js';
import { InternalTokenVerifier } from './internal-token.js';
import { ProblemFilter, problemFor, sendProblem } from './problem-filter.js';
import { Problem } from './problem.js';
import { CALLER_HEADER, decodeCaller } from './request.js';

/** The gateway sends many callers' requests in one. */
const INTERNAL_BODY_BYTES = 16 * LIMITS.bodyBytes;
const PROBES = ['/healthz', '/readyz'];

@Module({})
class ServiceModule {}

export interface ServerParts {
  readonly providers: readonly Provider[];
  readonly keyring: Keyring;
  readonly vitals: Vitals;
  readonly logger: Logger;
}

export async function createServer(
  definition: ServiceDefinition,
  parts: ServerParts,
): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    routerOptions: { maxParamLength: 4 * LIMITS.nameChars },
    requestTimeout: 10 * 60_000,
    return503OnClosing: false,
    frameworkErrors: (error: Error, _request: FastifyRequest, reply: FastifyReply) =>
      sendProblem(reply, problemFor(error)),
  });
  const app = await NestFactory.create<NestFastifyApplication>(
    {
      module: ServiceModule,
      controllers: [...definition.controllers],
      providers: [...parts.providers, ...definition.providers],
    },
    adapter,
    { logger: false, bodyParser: false, abortOnError: false },
  );
  app.useGlobalFilters(new ProblemFilter(parts.logger));
  const fastify = adapter.getInstance<FastifyInstance>();
  acceptBodiesAsBytes(fastify, definition);
  guardRequests(fastify, definition, parts);
  await definition.configure?.(app);
  // Awaiting a plugin binds the routes before it to Fastify's error handler, which does not answer with problems.
  fastify.get('/healthz', () => parts.vitals.liveness());
  fastify.get('/readyz', () => parts.vitals.readiness());
  return app;
}

function guardRequests(
  fastify: FastifyInstance,
  { name }: ServiceDefinition,
  { keyring, vitals }: ServerParts,
): void {
  const verifier = name === 'gateway' ? undefined : new InternalTokenVerifier(name, keyring);
  const refusalOf = (request: FastifyRequest): Problem | undefined => {
    if (PROBES.includes(request.url)) return undefined;
    if (verifier?.accepts(request.headers.authorization) === false) {
      return new Problem(401, 'unauthenticated', `Only the gateway may call ${name}.`);
    }
    if (request.url.includes('%00'))
      return Problem.invalid([{ field: 'url', message: 'holds a NUL; remove it' }]);
    return vitals.fitness.state === 'fit'
      ? undefined
      : Problem.unavailable(`${name}: ${vitals.fitness.reason}`);
  };
  fastify.decorateRequest('caller', undefined);
  fastify.addHook('onRequest', (request, reply, next) => {
    const refusal = refusalOf(request);
    if (refusal) return sendProblem(reply, refusal);
    const caller = verifier && !PROBES.includes(request.url) ? request.headers[CALLER_HEADER] : undefined;
    if (typeof caller === 'string') request.caller = decodeCaller(caller);
    next();
  });
  fastify.addHook('onSend', (_request, reply, _payload, next) => {
    // A client that keeps its connection would otherwise hold up the shutdown, and race it with a new request.
    if (vitals.draining) reply.header('connection', 'close');
    next();
  });
}

/** Signatures and hashes need the bytes as they came, and `curl -d` labels JSON as a form. */
function acceptBodiesAsBytes(
  fastify: FastifyInstance,
  { name, streamedRoutes = [] }: ServiceDefinition,
): void {
  const limit = name === 'gateway' ? LIMITS.bodyBytes : INTERNAL_BODY_BYTES;
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (request, payload, done) => {
    if (streamedRoutes.includes(request.routeOptions.url ?? '')) return done(null, payload);
    if (Number(request.headers['content-length']) > limit) return done(bodyTooLarge(limit));
    collect(payload, limit, done);
  });
}

const bodyTooLarge = (limit: number): Problem =>
  Problem.tooLarge(`The body is larger than ${limit} bytes. Send less.`);

function collect(payload: Readable, limit: number, done: (error: Error | null, body?: Buffer) => void): void {
  const chunks: Buffer[] = [];
  let size = 0;
  let finished = false;
  const finish = (error: Error | null): void => {
    if (!finished) done(error, Buffer.concat(chunks.splice(0)));
    finished = true;
  };
  payload.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size > limit) finish(bodyTooLarge(limit));
    else chunks.push(chunk);
  });
  payload.on('end', () => finish(null));
  payload.on('error', () => finish(Problem.invalid([{ field: 'body', message: 'was cut off' }])));
}
