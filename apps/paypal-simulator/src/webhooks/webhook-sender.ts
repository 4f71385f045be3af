import { Agent, request } from 'undici';

const CONCURRENCY = 16;
const TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 10_000;
/** After this many failures in a row the receiver is taken to be down, and only probed. */
const OUTAGE_FAILURES = 32;
const PROBE_GAP_MS = 250;

export interface Parcel {
  readonly body: string;
  readonly sign: () => Promise<Record<string, string>>;
  readonly onDelivered: () => void;
}

/** Posts each parcel until the receiver answers 2xx. */
export class WebhookSender {
  private readonly agent = new Agent({ headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });
  private readonly ready = new Set<{ parcel: Parcel; failures: number }>();
  private readonly timers = new Set<NodeJS.Timeout>();
  url: string | undefined;
  private inFlight = 0;
  private failuresInARow = 0;
  private isClosed = false;
  readonly counts = { waiting: 0, delivered: 0, failedAttempts: 0 };

  setUrl(url: string | undefined): void {
    this.url = url;
    this.failuresInARow = 0;
    this.pump();
  }

  send(parcel: Parcel, delayMs = 0): void {
    this.counts.waiting += 1;
    this.enqueue({ parcel, failures: 0 }, delayMs);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.timers.forEach(clearTimeout);
    await this.agent.destroy();
  }

  private after(delayMs: number, act: () => void): void {
    if (this.isClosed) return;
    const timer = setTimeout(() => {
      this.timers.delete(timer);
      act();
      this.pump();
    }, delayMs);
    this.timers.add(timer);
  }

  private enqueue(delivery: { parcel: Parcel; failures: number }, delayMs: number): void {
    this.after(delayMs, () => this.ready.add(delivery));
  }

  private get isOutage(): boolean {
    return this.failuresInARow >= OUTAGE_FAILURES;
  }

  private pump(): void {
    for (const delivery of this.ready) {
      if (this.url === undefined || this.isClosed || this.inFlight >= (this.isOutage ? 1 : CONCURRENCY))
        return;
      this.ready.delete(delivery);
      this.inFlight += 1;
      void this.deliver(this.url, delivery.parcel, delivery.failures);
    }
  }

  private async deliver(url: string, parcel: Parcel, failures: number): Promise<void> {
    if (await this.post(url, parcel)) {
      this.failuresInARow = 0;
      this.counts.waiting -= 1;
      this.counts.delivered += 1;
      parcel.onDelivered();
    } else {
      this.failuresInARow += 1;
      this.counts.failedAttempts += 1;
      this.enqueue(
        { parcel, failures: failures + 1 },
        Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS),
      );
    }
    if (this.isOutage) return this.after(PROBE_GAP_MS, () => (this.inFlight -= 1));
    this.inFlight -= 1;
    this.pump();
  }

  private async post(url: string, { body, sign }: Parcel): Promise<boolean> {
    try {
      const reply = await request(url, {
        method: 'POST',
        headers: await sign(),
        body,
        dispatcher: this.agent,
      });
      await reply.body.dump();
      return reply.statusCode >= 200 && reply.statusCode < 300;
    } catch {
      return false;
    }
  }
}
