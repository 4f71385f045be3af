import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { paypalPathOf, type ProblemBody } from '#contracts';
import { errorFor } from './errors.js';

/** Gives every problem under the front PayPal's shape. A filter would miss those from before the handler, such as a body's size. */
@Injectable()
export class ErrorHook implements OnModuleInit {
  constructor(private readonly host: HttpAdapterHost) {}

  onModuleInit(): void {
    this.host.httpAdapter
      .getInstance<FastifyInstance>()
      .addHook('onSend', ({ url }, reply, payload, next) => {
        const path = reply.statusCode >= 400 && paypalPathOf(url);
        const isProblem =
          path && String(reply.getHeader('content-type')).startsWith('application/problem+json');
        if (!isProblem || typeof payload !== 'string') return next();
        reply.type('application/json');
        next(null, JSON.stringify(errorFor(JSON.parse(payload) as ProblemBody, path)));
      });
  }
}
