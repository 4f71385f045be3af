import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { causeOf, EventTooLarge, isDiskFull, isHalted, isOutage } from '#eventing';
import { Logger } from '../telemetry/logger.js';
import { Problem } from './problem.js';

@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const request = host.switchToHttp().getRequest<FastifyRequest>();
    const problem = problemFor(error);
    if (problem.status >= 500 && !(error instanceof Problem)) {
      const stack = problem.status === 500 && error instanceof Error ? error.stack : undefined;
      this.logger.error(
        { route: request.routeOptions.url, cause: causeOf(error), stack },
        'A request failed',
      );
    }
    sendProblem(host.switchToHttp().getResponse<FastifyReply>(), problem);
  }
}

export function sendProblem(reply: FastifyReply, problem: Problem): void {
  if (reply.raw.headersSent) return void reply.raw.destroy();
  if (problem.extras.retryAfterSeconds !== undefined)
    reply.header('retry-after', problem.extras.retryAfterSeconds);
  if (problem.status === 401) reply.header('www-authenticate', problem.extras.challenge ?? 'Bearer');
  void reply.code(problem.status).type('application/problem+json').send(JSON.stringify(problem.toBody()));
}

export function problemFor(error: unknown): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof EventTooLarge)
    return Problem.tooLarge(`${error.message} Nothing was stored. Send less.`);
  const status =
    error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === 404) return Problem.notFound('There is no such route. /docs lists them.');
  if (status !== undefined && status < 500) return new Problem(status, 'invalid-request', causeOf(error));
  if (isHalted(error))
    return Problem.unavailable('The service is checking its database. Send the same request again.');
  if (isDiskFull(error))
    return Problem.unavailable("The database's disk is full, and nothing was stored. Tell an admin.");
  if (isOutage(error))
    return Problem.unavailable('The database is not answering. Send the same request again.');
  return new Problem(500, 'internal', 'Something went wrong inside Outlay; its log has the cause.');
}
