import type { CloudEvent } from '#contracts';
import { CompactMap } from './compact-map.js';
import { faultAt, type FaultList, type Place } from './faults.js';

const MAX_HELD_EVENTS = 20_000;

/** Events that came before their turn. Past the bound only their positions are kept. */
interface Early {
  readonly name: string;
  readonly held: Map<number, [CloudEvent, Place]>;
  readonly runs: { first: number; last: number; place: Place }[];
}

/** Hands on each stream's events by position, whatever their order in the ledger, and finds the holes. */
export class StreamOrder {
  /** Events that were not handed on, because one before them is missing or came far too late. */
  withheld = 0;
  private readonly lastPositions = new CompactMap();
  private readonly early = new Map<string, Early>();
  private readonly abandoned = new Set<string>();
  private heldCount = 0;

  constructor(
    private readonly faults: FaultList,
    private readonly deliver: (event: CloudEvent, place: Place) => void,
  ) {}

  add(event: CloudEvent, place: Place): void {
    const stream = `${event.source} ${event.streamid}`;
    const position = event.streamposition;
    const last = Number(this.lastPositions.get(stream) ?? 0);
    const early = this.early.get(stream);
    if (position <= last || early?.runs.some((run) => run.first <= position && position <= run.last)) {
      const message = `Record ${place.index} takes position ${position} of ${nameOf(event)} a second time.`;
      this.faults.add(faultAt(place, 'duplicate', message));
    } else if (position === last + 1) {
      this.handOn(stream, [event, place]);
      this.lastPositions.set(stream, String(early ? this.release(stream, early, position) : position));
    } else {
      this.hold(stream, event, place);
    }
  }

  finish(): void {
    for (const [stream, { name, runs }] of this.early) {
      let reached = Number(this.lastPositions.get(stream) ?? 0);
      for (const { first, last, place } of runs.sort((a, b) => a.first - b.first)) {
        const missing =
          first === reached + 2 ? `position ${first - 1}` : `positions ${reached + 1} to ${first - 1}`;
        const message = `The ledger lacks ${missing} of ${name}, which record ${place.index} follows.`;
        if (first > reached + 1) this.faults.add(faultAt(place, 'gap', message));
        this.withheld += last - first + 1;
        reached = last;
      }
    }
  }

  private hold(stream: string, event: CloudEvent, place: Place): void {
    const position = event.streamposition;
    const early: Early = this.early.get(stream) ?? { name: nameOf(event), held: new Map(), runs: [] };
    this.early.set(stream, early);
    const run = early.runs.at(-1);
    if (run?.last === position - 1) run.last = position;
    else early.runs.push({ first: position, last: position, place });
    if (this.heldCount === MAX_HELD_EVENTS) return;
    this.heldCount++;
    early.held.set(position, [event, place]);
  }

  /** Hands on what follows `reached` without a hole, and returns the last position. */
  private release(stream: string, early: Early, reached: number): number {
    for (;;) {
      const at = early.runs.findIndex(({ first }) => first === reached + 1);
      const [run] = at < 0 ? [] : early.runs.splice(at, 1);
      if (!run) break;
      while (reached < run.last) {
        this.handOn(stream, early.held.get(++reached));
        if (early.held.delete(reached)) this.heldCount--;
      }
    }
    if (early.runs.length === 0) this.early.delete(stream);
    return reached;
  }

  private handOn(stream: string, entry: [CloudEvent, Place] | undefined): void {
    if (!entry) this.abandoned.add(stream);
    if (entry && !this.abandoned.has(stream)) this.deliver(...entry);
    else this.withheld++;
  }
}

function nameOf({ source, streamid }: CloudEvent): string {
  return `the stream ${JSON.stringify(streamid)} of ${source}`;
}
