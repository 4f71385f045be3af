import type { ServiceName } from '#contracts';
import { Api } from '../api.js';
import { Child } from '../child.js';
import { until } from '../until.js';
import type { Release } from '../upgrade/release.js';
import { workersHost, type Settings } from './command.js';

export type Part = ServiceName | 'paypal-simulator';

/** One `outlay serve` process. Changes to `settings` apply from its next start. */
export class Replica extends Child {
  constructor(
    readonly part: Part,
    readonly url: string,
    readonly settings: Settings,
    command: readonly string[],
  ) {
    const probe = `/${part === 'paypal-simulator' ? 'healthz' : 'readyz'}`;
    super(
      process.execPath,
      [...command, 'serve', part],
      { env: settings },
      async () => (await new Api(url).get(probe)).status === 200,
    );
  }

  /** Replaces the process as a rolling update does: SIGTERM, then the other release on the same address. */
  async restartAs(release: Release): Promise<void> {
    await this.stop();
    this.args = [release.bin, 'serve', this.part];
    await this.start();
  }

  /** From its next start, its clock is this far ahead of the machine's; behind, if negative. */
  skewClock(skewMs: number): void {
    const preload = new URL(`../../dist/outlay/skewed-clock.js?${skewMs}`, import.meta.url);
    this.settings.NODE_OPTIONS = skewMs === 0 ? undefined : `--import ${preload.href}`;
  }

  /** In the quickest way, once the test is over. */
  end(): Promise<void> {
    return this.kill();
  }

  /** Prometheus text. */
  async metrics(): Promise<string> {
    return new Api(`http://127.0.0.1:${this.settings.OUTLAY_METRICS_PORT}`).must('GET', '/metrics');
  }
}

/** A replica in the test's process. It stops and starts like the others, but takes no signal and no other clock. */
export class InProcessReplica extends Replica {
  /** Gives what stops it. */
  private serving: Promise<() => Promise<void>> | undefined;

  override launch(): void {
    this.serving ??= this.serve();
  }

  override async start(): Promise<this> {
    this.launch();
    await this.serving;
    await until(this.isReady, { what: `${this.part} to be ready` });
    return this;
  }

  override async stop(): Promise<number> {
    const { serving } = this;
    this.serving = undefined;
    await (
      await serving
    )?.();
    return 0;
  }

  override async end(): Promise<void> {
    // One that never started has already failed its test.
    if (await this.serving?.catch(() => undefined)) await this.stop();
  }

  override signal(): never {
    this.refuse();
  }

  override skewClock(): never {
    this.refuse();
  }

  private async serve(): Promise<() => Promise<void>> {
    this.output = '';
    const host = await workersHost();
    const server = host.newServer((printed) => (this.output += printed));
    await host.call('serve', server, this.part, { ...this.settings });
    return () => host.stop(server);
  }

  private refuse(): never {
    throw new Error(`${this.part} has no process of its own: name it in \`processes\``);
  }
}
