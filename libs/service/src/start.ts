import 'reflect-metadata';
import type { AddressInfo } from 'node:net';
import type { Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { LIMITS } from '#contracts';
import type { Environment } from '#settings';
import type { ServiceDefinition } from './definition.js';
import { EventTransportStrategy } from './events/event-transport.strategy.js';
import { RethrowFilter } from './events/rethrow.filter.js';
import { problemFor, sendProblem } from './http/problem.filter.js';
import type { Infrastructure } from './infrastructure.js';
import { readServiceSettings } from './maintenance.js';
import { PlatformModule } from './platform.module.js';
import { createLogger, type Logger } from './telemetry/logger.js';

export interface RunningService {
  readonly url: string;
  get<Provided>(provider: Type<Provided>): Provided;
  /** Finishes the requests and background work in progress, then closes everything. */
  stop(): Promise<void>;
}

function createAdapter(): FastifyAdapter {
  return new FastifyAdapter({
    routerOptions: { maxParamLength: 4 * LIMITS.nameChars },
    requestTimeout: 10 * 60_000,
    return503OnClosing: false,
    frameworkErrors: (error: Error, _request: FastifyRequest, reply: FastifyReply) =>
      sendProblem(reply, problemFor(error)),
  });
}

export async function startService(
  definition: ServiceDefinition,
  environment: Environment,
  infrastructure: Infrastructure,
  givenLogger?: Logger,
): Promise<RunningService> {
  const settings = readServiceSettings(definition, environment);
  const logger = givenLogger ?? createLogger(definition.name, settings.logLevel);
  const app = await NestFactory.create<NestFastifyApplication>(
    {
      module: definition.module,
      imports: [PlatformModule.forRoot({ definition, settings, infrastructure, logger })],
    },
    createAdapter(),
    { logger: false, bodyParser: false, abortOnError: false },
  );
  try {
    await definition.configure?.(app);
    app
      .connectMicroservice({ strategy: app.get(EventTransportStrategy) }, { deferInitialization: true })
      .useGlobalFilters(new RethrowFilter());
    await app.init();
    await app.startAllMicroservices();
    await app.listen(settings.port, settings.host);
  } catch (error) {
    await app.close();
    throw error;
  }
  const { port } = app.getHttpServer().address() as AddressInfo;
  const url = `http://${settings.host.includes(':') ? `[${settings.host}]` : settings.host}:${port}`;
  logger.info({ url }, 'Listening');
  return {
    url,
    get: (provider) => app.get(provider),
    async stop() {
      await app.close();
      logger.info({}, 'Stopped');
    },
  };
}
