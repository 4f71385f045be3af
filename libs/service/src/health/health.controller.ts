import { Controller } from '@nestjs/common';
import type { Health } from '#contracts';
import { Route } from '../http/route.decorator.js';
import { HealthService } from './health.service.js';

const PROBE = { method: 'GET', roles: 'public', replies: { 200: null } } as const;

export const isProbe = (url: string): boolean => url === '/healthz' || url === '/readyz';

@Controller()
export class HealthController {
  constructor(private readonly health: HealthService) {}

  @Route({ ...PROBE, path: '/healthz' })
  live(): Health {
    return this.health.liveness();
  }

  @Route({ ...PROBE, path: '/readyz' })
  ready(): Promise<Health> {
    return this.health.readiness();
  }
}
