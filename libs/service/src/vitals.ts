import type { Health } from '#contracts';
import { causeOf, type Database, type Fitness, type Subscription } from '#eventing';
import { Problem } from './http/problem.js';

/** What the probes answer from. A broker that is down fails neither: decisions go on without it. */
export class Vitals {
  fitness: Fitness = { state: 'unverified', reason: 'The service is starting.' };
  subscription: Subscription | undefined;
  draining = false;

  constructor(private readonly database: Database) {}

  liveness(): Health {
    const fatal = this.subscription?.fatalError();
    if (fatal !== undefined) throw Problem.unavailable(`The consumer has stopped: ${fatal}`);
    return { status: 'ok', checks: { consumer: this.subscription ? 'running' : 'none' } };
  }

  async readiness(): Promise<Health> {
    if (this.draining) throw Problem.unavailable('The service is shutting down.');
    if (this.fitness.state !== 'fit') throw Problem.unavailable(this.fitness.reason);
    try {
      await this.database.query('SELECT assert_fit()');
    } catch (error) {
      throw Problem.unavailable(`The database cannot be used: ${causeOf(error)}`);
    }
    return { status: 'ok', checks: { database: 'ok' } };
  }
}
