import { z } from 'zod';
import { TOPICS, type Topic } from '../topics.js';

/** A position in a writer's event store. */
export const Seq = z.string().regex(/^\d{1,18}$/);

/** Messages of a topic that the broker dropped before a consumer had read them. */
export interface Hole {
  readonly topic: Topic;
  readonly messages: number;
  /** Changes when the fill must begin again. */
  readonly fillId: string;
  readonly filledThrough: string;
}

/** Signed events from a writer's store. `through` is null on the last page. */
export const EventPage = z.object({ messages: z.array(z.string()), through: Seq.nullable() });
export type EventPage = z.infer<typeof EventPage>;

export const Fill = EventPage.extend({ topic: z.enum(TOPICS), fillId: z.uuid() });
export type Fill = z.infer<typeof Fill>;
