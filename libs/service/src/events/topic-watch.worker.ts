import { Inject, Injectable } from '@nestjs/common';
import { TOPIC_WRITERS, TOPICS, type Topic } from '#contracts';
import {
  findHoles,
  hasLostTopic,
  listHoles,
  MAX_MESSAGE_BYTES,
  readConsumed,
  readOffsets,
  requeueAll,
  type ServiceStore,
} from '#eventing';
import { SERVICE_STORE } from '../definition.js';
import { PollingWorker } from '../polling-worker.js';
import { EventTransportStrategy } from './event-transport.strategy.js';

/** Notices what was done to the topics behind the service's back: deleted, cut short by retention, or given a lower limit. */
@Injectable()
export class TopicWatchWorker extends PollingWorker {
  /** The most that the service's own topics take. */
  maxMessageBytes = MAX_MESSAGE_BYTES;
  private readonly reportedFills = new Set<string>();

  constructor(
    @Inject(SERVICE_STORE) private readonly store: ServiceStore,
    private readonly events: EventTransportStrategy,
  ) {
    super('Checking the topics', 5_000);
  }

  protected async run(): Promise<void> {
    const { service, database, transport, consumedTopics } = this.store;
    const ownTopics = TOPICS.filter((topic) => TOPIC_WRITERS[topic] === service);
    const committed = await transport.committed(consumedTopics);
    const [published, consumed] = [await readOffsets(database, 'published'), await readConsumed(database)];
    const ranges = await transport.ranges([...new Set([...ownTopics, ...consumedTopics])]);
    if (hasLostTopic(published, ranges)) {
      const events = await database.transaction(requeueAll);
      this.logger.error({ events }, 'A topic was lost, and every event is being published again');
    }
    const isConsumed = ({ topic }: { topic: Topic }): boolean => consumedTopics.includes(topic);
    // A consumer that was busy has seen no deletion, and would read the new topic from its place in the old one.
    if (hasLostTopic(consumed.filter(isConsumed), ranges)) this.events.subscription?.rejoin();
    await findHoles(database, { committed, consumed, ranges: ranges.filter(isConsumed) });
    await this.reportHoles();
    this.maxMessageBytes = await transport.maxMessageBytes(ownTopics);
  }

  private async reportHoles(): Promise<void> {
    for (const { topic, messages, fillId } of await listHoles(this.store.database)) {
      if (!this.reportedFills.has(fillId))
        this.logger.error(
          { topic, messages },
          'The broker dropped unread messages, which will be fetched from their writer',
        );
      this.reportedFills.add(fillId);
    }
  }
}
