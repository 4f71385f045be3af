import { Injectable } from '@nestjs/common';
import type { EventPage, Fill, Hole, Topic } from '#contracts';
import { Database, listHoles, readPublished } from '#eventing';
import { EventTransportStrategy } from './event-transport.strategy.js';

/** Both ends of filling a hole. Services cannot call each other, so the gateway carries the signed events between them. */
@Injectable()
export class HolesService {
  constructor(
    private readonly database: Database,
    private readonly events: EventTransportStrategy,
  ) {}

  list(): Promise<Hole[]> {
    return listHoles(this.database);
  }

  published(topic: Topic, after: string): Promise<EventPage> {
    return readPublished(this.database, topic, after);
  }

  fill(fill: Fill): Promise<void> {
    return this.events.consumer.fill(fill);
  }
}
