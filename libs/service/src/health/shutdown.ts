import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable, type BeforeApplicationShutdown, type OnModuleDestroy } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { SETTINGS } from '../definition.js';
import type { CommonSettings } from '../settings/common.js';

/** Aborts when the service begins to stop, so that long waits can end early. */
@Injectable()
export class Shutdown extends AbortController implements OnModuleDestroy, BeforeApplicationShutdown {
  isDraining = false;
  @Inject(SETTINGS) private readonly settings!: CommonSettings;
  @Inject(HttpAdapterHost) private readonly host!: HttpAdapterHost;

  /** The first step of a shutdown: it goes on serving, not ready, until load balancers have noticed. */
  async onModuleDestroy(): Promise<void> {
    this.isDraining = true;
    if (this.host.listening) await sleep(this.settings.drainMs);
  }

  beforeApplicationShutdown(): void {
    this.abort();
  }
}
