import { randomBytes } from 'node:crypto';
import { Controller } from '@nestjs/common';
import type { Health } from '#contracts';
import { ASSERT_FIT, causeOf, Database } from '#eventing';
import { EventTransportStrategy } from '../events/event-transport.strategy.js';
import { Problem } from '../http/problem.js';
import { Route } from '../http/route.decorator.js';
import { RestoreMonitor } from './restore-monitor.js';
import { Shutdown } from './shutdown.js';

const PROBE = { method: 'GET', roles: 'public', replies: { 200: null } } as const;

export const isProbe = (url: string): boolean => url === '/healthz' || url === '/readyz';

/** More than a page, and not to be compressed, so that writing it needs room. */
const FILLER = randomBytes(8_200);
const WRITE_PROBE_MS = 5_000;
const DISK_FULL_MS = 15_000;

/** A broker that is down fails neither probe: decisions go on without it. */
@Controller()
export class HealthController {
  private writtenAt = -Infinity;

  constructor(
    private readonly database: Database,
    private readonly restoreMonitor: RestoreMonitor,
    private readonly events: EventTransportStrategy,
    private readonly shutdown: Shutdown,
  ) {}

  @Route({ ...PROBE, path: '/healthz' })
  live(): Health {
    const { subscription } = this.events;
    const fatal = subscription?.fatalError();
    if (fatal !== undefined) throw Problem.unavailable(`The consumer has stopped: ${fatal}`);
    return { status: 'ok', checks: { consumer: subscription ? 'running' : 'none' } };
  }

  @Route({ ...PROBE, path: '/readyz' })
  async ready(): Promise<Health> {
    const { status } = this.restoreMonitor;
    if (this.shutdown.isDraining) throw Problem.unavailable('The service is shutting down.');
    if (status.state !== 'fit') throw Problem.unavailable(status.reason);
    try {
      await this.database.query(`SELECT ${ASSERT_FIT}`);
      await this.checkWritable();
    } catch (error) {
      throw Problem.unavailable(`The database cannot be used: ${causeOf(error)}`);
    }
    return { status: 'ok', checks: { database: 'ok' } };
  }

  /** A database that is full or read-only still answers reads. A small write may fit where the service's own did not. */
  private async checkWritable(): Promise<void> {
    const now = performance.now();
    if (now - this.database.diskFullAt < DISK_FULL_MS) throw new Error('its disk is full');
    if (now - this.writtenAt < WRITE_PROBE_MS) return;
    await this.database.query(
      'WITH earlier AS (DELETE FROM write_probe) INSERT INTO write_probe (filler) VALUES ($1)',
      [FILLER],
    );
    this.writtenAt = now;
  }
}
