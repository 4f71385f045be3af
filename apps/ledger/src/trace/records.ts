import { readEvent, type CloudEvent, type EventType, type OutlayEvent } from '#contracts';

export interface ChainedEvent {
  readonly index: number;
  readonly event: CloudEvent;
}

/** The events of these types whose data can be read, by stream position. */
export function ofType<Type extends EventType>(
  records: readonly ChainedEvent[],
  ...types: Type[]
): OutlayEvent<Type>[] {
  return records
    .map(({ event }) => readEvent(event))
    .filter((event): event is OutlayEvent => typeof event === 'object' && types.includes(event.type as Type))
    .sort((a, b) => a.streamposition - b.streamposition) as OutlayEvent<Type>[];
}
