import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { Health } from '#contracts';
import { ASSERT_FIT, causeOf, Database } from '#eventing';
import { SETTINGS } from '../definition.js';
import { EventTransportStrategy } from '../events/event-transport.strategy.js';
import { Problem } from '../http/problem.js';
import type { CommonSettings } from '../settings/common.js';
import { RestoreMonitor } from './restore-monitor.js';

/** More than a page, and not to be compressed, so that writing it needs room. */
const FILLER = randomBytes(8_200);
const WRITE_PROBE_MS = 5_000;
const DISK_FULL_MS = 15_000;

/** What the probes answer from. A broker that is down fails neither: decisions go on without it. */
@Injectable()
export class HealthService implements OnModuleDestroy {
  isDraining = false;
  private writtenAt = -Infinity;

  constructor(
    @Inject(SETTINGS) private readonly settings: CommonSettings,
    private readonly database: Database,
    private readonly restoreMonitor: RestoreMonitor,
    private readonly events: EventTransportStrategy,
    private readonly host: HttpAdapterHost,
  ) {}

  liveness(): Health {
    const { subscription } = this.events;
    const fatal = subscription?.fatalError();
    if (fatal !== undefined) throw Problem.unavailable(`The consumer has stopped: ${fatal}`);
    return { status: 'ok', checks: { consumer: subscription ? 'running' : 'none' } };
  }

  async readiness(): Promise<Health> {
    const { status } = this.restoreMonitor;
    if (this.isDraining) throw Problem.unavailable('The service is shutting down.');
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

  /** The first step of a shutdown: it goes on serving, not ready, until load balancers have noticed. */
  async onModuleDestroy(): Promise<void> {
    this.isDraining = true;
    if (this.host.listening) await sleep(this.settings.drainMs);
  }
}
