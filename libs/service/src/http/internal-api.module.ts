import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { Keyring } from '#eventing';
import { SERVICE_DEFINITION, type ServiceDefinition } from '../definition.js';
import { HolesController } from '../events/holes.controller.js';
import { ClockWorker } from '../health/clock.worker.js';
import { isProbe } from '../health/health.controller.js';
import { InternalTokenVerifier } from './internal-token.js';
import { sendProblem } from './problem.filter.js';
import { Problem } from './problem.js';
import { CALLER_HEADER, decodeCaller } from './request.js';

/** For a service behind the gateway: it admits only the gateway, and takes its word for who is calling. */
@Module({ controllers: [HolesController] })
export class InternalApiModule implements OnModuleInit {
  constructor(
    @Inject(SERVICE_DEFINITION) private readonly definition: ServiceDefinition,
    private readonly host: HttpAdapterHost,
    private readonly keyring: Keyring,
    private readonly clock: ClockWorker,
  ) {}

  onModuleInit(): void {
    const { name } = this.definition;
    const verifier = new InternalTokenVerifier(name, this.keyring, () => this.clock.readings()[0]);
    this.host.httpAdapter.getInstance<FastifyInstance>().addHook('onRequest', (request, reply, next) => {
      if (isProbe(request.url)) return next();
      const { authorization, [CALLER_HEADER]: caller } = request.headers;
      if (!verifier.accepts(authorization))
        return sendProblem(reply, new Problem(401, 'unauthenticated', `Only the gateway may call ${name}.`));
      if (typeof caller === 'string') request.caller = decodeCaller(caller);
      next();
    });
  }
}
