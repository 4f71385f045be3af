import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { SERVICE_DEFINITION, type ServiceDefinition } from '../definition.js';
import { isProbe } from '../health/health.controller.js';
import { RestoreMonitor } from '../health/restore-monitor.js';
import { Shutdown } from '../health/shutdown.js';
import { sendProblem } from './problem.filter.js';
import { Problem } from './problem.js';

/** What holds for every request, known route or not. These are Fastify hooks, which run before the body is read. */
@Injectable()
export class RequestHooks implements OnModuleInit {
  constructor(
    @Inject(SERVICE_DEFINITION) private readonly definition: ServiceDefinition,
    private readonly host: HttpAdapterHost,
    private readonly restoreMonitor: RestoreMonitor,
    private readonly shutdown: Shutdown,
  ) {}

  onModuleInit(): void {
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    fastify.decorateRequest('caller', undefined);
    fastify.addHook('preParsing', ({ url }, reply, payload, next) => {
      const refusal = this.refusalOf(url);
      if (refusal) sendProblem(reply, refusal);
      else next(null, payload);
    });
    fastify.addHook('onSend', (_request, reply, _payload, next) => {
      // A client that keeps its connection would otherwise hold up the shutdown, and race it with a new request.
      if (this.shutdown.isDraining) reply.header('connection', 'close');
      next();
    });
  }

  private refusalOf(url: string): Problem | undefined {
    if (isProbe(url)) return undefined;
    if (url.includes('%00')) return Problem.invalidField('url', 'holds a NUL; remove it');
    const { status } = this.restoreMonitor;
    return status.state === 'fit'
      ? undefined
      : Problem.unavailable(`${this.definition.name}: ${status.reason}`);
  }
}
