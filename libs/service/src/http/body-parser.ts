import type { Readable } from 'node:stream';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { LIMITS } from '#contracts';
import { SERVICE_DEFINITION, type ServiceDefinition } from '../definition.js';
import { BodyBudget, SMALL_BODY_BYTES } from './body-budget.js';
import { Problem } from './problem.js';

/** The gateway sends many callers' requests in one. */
const BATCH_BODY_BYTES = 16 * LIMITS.bodyBytes;

type Done = (error: Error | null, body?: Buffer) => void;

/** Takes every body as bytes: signatures and hashes need them as they came, and `curl -d` labels JSON as a form. */
@Injectable()
export class BodyParser implements OnModuleInit {
  private readonly limit: number;
  private readonly budget: BodyBudget;
  private readonly releases = new WeakMap<FastifyRequest, () => void>();

  constructor(
    @Inject(SERVICE_DEFINITION) private readonly definition: ServiceDefinition,
    private readonly host: HttpAdapterHost,
  ) {
    this.limit = definition.bodyLimitBytes ?? BATCH_BODY_BYTES;
    this.budget = new BodyBudget(this.limit);
  }

  onModuleInit(): void {
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    fastify.removeAllContentTypeParsers();
    // Fastify finds a named type at once, and parses the header again for any other.
    fastify.addContentTypeParser(['application/json', '*'], (request, payload, done) => {
      if (this.definition.streamedRoutes?.includes(request.routeOptions.url ?? '')) done(null, payload);
      else this.collect(request, payload, done);
    });
    // Every request gets this far, even one whose client has gone, and only then is its body no longer needed.
    fastify.addHook('onSend', (request, _reply, _payload, next) => {
      this.releases.get(request)?.();
      this.releases.delete(request);
      next();
    });
  }

  private collect(request: FastifyRequest, payload: Readable, done: Done): void {
    const declared = Number(request.headers['content-length'] ?? 0);
    const limit = this.definition.largerBodyLimits?.[request.routeOptions.url ?? ''] ?? this.limit;
    const early = payload.destroyed ? cutOff() : this.refusalOf(request, declared, declared, limit);
    if (early) return done(early);
    const chunks: Buffer[] = [];
    let size = 0;
    let isFinished = false;
    const finish = (error: Error | null): void => {
      if (!isFinished) done(error, Buffer.concat(chunks.splice(0)));
      isFinished = true;
    };
    payload.on('data', (chunk: Buffer) => {
      if (isFinished) return;
      size += chunk.length;
      const refusal = this.refusalOf(request, size, limit, limit);
      if (refusal) finish(refusal);
      else chunks.push(chunk);
    });
    payload.on('end', () => finish(null));
    payload.on('error', () => finish(cutOff()));
  }

  /** A body that states no length is counted as the largest once it is not small. */
  private refusalOf(
    request: FastifyRequest,
    size: number,
    expected: number,
    limit: number,
  ): Problem | undefined {
    if (size > limit) return Problem.tooLarge(`The body is larger than ${limit} bytes. Send less.`);
    if (size <= SMALL_BODY_BYTES || this.releases.has(request)) return undefined;
    const reserved = this.budget.reserve(request.caller?.name, expected);
    if (reserved instanceof Problem) return reserved;
    this.releases.set(request, reserved);
    return undefined;
  }
}

const cutOff = (): Problem => Problem.invalidField('body', 'was cut off');
