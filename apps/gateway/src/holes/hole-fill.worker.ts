import { Injectable } from '@nestjs/common';
import { INTERNAL_ROUTES, SERVICES, TOPIC_WRITERS, type ServiceName } from '#contracts';
import { Database, Lease } from '#eventing';
import { HolesService, onProblem, PollingWorker } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

const INTERVAL_MS = 5_000;
const CALL = { repeatable: true, timeoutMs: 15_000 };
const { listHoles, publishedEvents, fillHole } = INTERNAL_ROUTES;

/** Carries events that the broker has dropped from their writer to the consumer that lacks them, a page at a time. */
@Injectable()
export class HoleFillWorker extends PollingWorker {
  private readonly lease = new Lease('hole-fill', 3 * INTERVAL_MS);

  constructor(
    private readonly database: Database,
    private readonly upstreams: UpstreamsService,
    private readonly own: HolesService,
  ) {
    super('Filling holes', INTERVAL_MS);
  }

  protected async run(): Promise<boolean> {
    if (!(await this.lease.acquire(this.database))) return false;
    // A service that is down or halted must not keep the others waiting. Its hole stays, and alerts.
    const filling = SERVICES.map((service) => this.fillPageOf(service).catch(onProblem(false)));
    return (await Promise.all(filling)).includes(true);
  }

  private async fillPageOf(consumer: ServiceName): Promise<boolean> {
    const endpoint = this.endpointOf(consumer);
    const holes = await endpoint.list();
    for (const { topic, fillId, filledThrough } of holes) {
      const page = await this.endpointOf(TOPIC_WRITERS[topic]).published(topic, filledThrough);
      await endpoint.fill({ topic, fillId, ...page });
    }
    return holes.length > 0;
  }

  private endpointOf(service: ServiceName): Pick<HolesService, 'list' | 'published' | 'fill'> {
    if (service === 'gateway') return this.own;
    const { upstreams } = this;
    return {
      list: () => upstreams.ask(service, listHoles, { ...CALL, isPoll: true }),
      published: (topic, after) =>
        upstreams.ask(service, publishedEvents, { ...CALL, query: { topic, after } }),
      fill: (body) => upstreams.ask(service, fillHole, { ...CALL, body }),
    };
  }
}
