import { readEvent, type CloudEvent, type OutlayEvent } from '#contracts';
import { faultAt, type FaultList, type Place } from './faults.js';

/** The two services may have different databases, and so different clocks. */
const CLOCK_SKEW_MS = 5 * 60_000;

interface Attempt extends Place {
  readonly paymentId: string;
  readonly timeMs: number;
}

/** The positions of the stream `deployment` at which a stop held: from `from`, and before `until`. */
interface Span {
  readonly from: number;
  until: number;
}

const isWithin = (spans: readonly Span[] | undefined, position: number): boolean =>
  spans?.some(({ from, until }) => from <= position && position < until) ?? false;

function open(spans: Span[], from: number): Span[] {
  if (spans.at(-1)?.until !== Infinity) spans.push({ from, until: Infinity });
  return spans;
}

function close(spans: readonly Span[] | undefined, until: number): void {
  const last = spans?.at(-1);
  if (last?.until === Infinity) last.until = until;
}

/**
 * Checks that the executor made no attempt against a stop that it had read, and none long after one that it had not.
 * Attempts of earlier releases say nothing of what they had read, and are not judged.
 */
export class StopAudit {
  private position = 0;
  /** Past an event that this release cannot read, nothing is known of the stops. */
  private readableUntil = Infinity;
  private readonly freezes: Span[] = [];
  private readonly waits = new Map<string, Span[]>();
  private readonly ends = new Map<string, number>();
  private readonly stops: { position: number; timeMs: number; index: number }[] = [];
  /** By the position that they had read, while the ledger has not come that far. Topics are not ordered against each other. */
  private readonly ahead = new Map<number, Attempt[]>();
  /** By the same. If any attempt came too long after the next stop, this one did. */
  private readonly latest = new Map<number, Attempt>();

  constructor(private readonly faults: FaultList) {}

  /** Takes every event of the stream `deployment`, in order. */
  addOfDeployment(stored: CloudEvent, { index }: Place): void {
    const position = (this.position = stored.streamposition);
    const event = readEvent(stored);
    if (typeof event !== 'object') this.readableUntil = Math.min(this.readableUntil, position);
    else {
      this.apply(event, position);
      if (event.type === 'spending.frozen' || event.type === 'sending.stopped')
        this.stops.push({ position, timeMs: Date.parse(event.time), index });
    }
    for (const attempt of this.ahead.get(position) ?? []) this.judge(attempt, position);
    this.ahead.delete(position);
  }

  private apply({ type, data }: OutlayEvent, position: number): void {
    if (type === 'spending.frozen') open(this.freezes, position);
    if (type === 'spending.unfrozen') close(this.freezes, position);
    if (type === 'sending.released') for (const id of data.paymentIds) close(this.waits.get(id), position);
    if (type !== 'sending.stopped') return;
    for (const id of data.paymentIds)
      if (data.effect === 'wait') this.waits.set(id, open(this.waits.get(id) ?? [], position));
      else if (!this.ends.has(id)) this.ends.set(id, position);
  }

  addAttempt(
    { data: { paymentId, stopsRead }, time }: OutlayEvent<'payment.attempt-started'>,
    place: Place,
  ): void {
    if (stopsRead === undefined) return;
    const attempt = { ...place, paymentId, timeMs: Date.parse(time) };
    if (attempt.timeMs > (this.latest.get(stopsRead)?.timeMs ?? -Infinity))
      this.latest.set(stopsRead, attempt);
    if (stopsRead <= this.position) return this.judge(attempt, stopsRead);
    const waiting = this.ahead.get(stopsRead) ?? [];
    waiting.push(attempt);
    this.ahead.set(stopsRead, waiting);
  }

  finish(): void {
    // What lifts a freeze or a pause may still be in transit. Nothing lifts an end.
    for (const attempts of this.ahead.values())
      for (const attempt of attempts)
        if (this.ends.has(attempt.paymentId)) this.report(attempt, 'after a stop had ended it');
    let next = 0;
    for (const [read, attempt] of [...this.latest].sort(([a], [b]) => a - b)) {
      while ((this.stops[next]?.position ?? Infinity) <= read) next++;
      const stop = this.stops[next];
      if (stop && attempt.timeMs > stop.timeMs + CLOCK_SKEW_MS)
        this.report(attempt, `long after the stop in record ${stop.index}, which the executor had not read`);
    }
  }

  private judge(attempt: Attempt, read: number): void {
    const { paymentId } = attempt;
    if ((this.ends.get(paymentId) ?? Infinity) <= read)
      return this.report(attempt, 'after a stop had ended it');
    if (read >= this.readableUntil) return;
    if (isWithin(this.freezes, read)) this.report(attempt, 'while all spending was frozen');
    else if (isWithin(this.waits.get(paymentId), read)) this.report(attempt, 'while a pause held it');
  }

  private report(attempt: Attempt, when: string): void {
    this.faults.add(faultAt(attempt, 'unapproved', `Payment ${attempt.paymentId} was sent ${when}.`));
  }
}
