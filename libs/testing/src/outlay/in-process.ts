import type { AnswerCheck } from '../api.js';
import type { Ran } from '../child.js';
import type * as Deployments from '../in-process/deployment.js';
import { natively } from '../natively.js';
import { shiftDate } from '../shifted-date.js';
import { runInProcess, type Settings } from './command.js';
import { answerCheckOf, Outlay } from './outlay.js';

type Deployment = Deployments.Deployment;

/** From `jest.environment.js`. */
type JestGlobal = { afterSpec?: (ending: () => Promise<void>) => void };

const deployments = (): Promise<typeof Deployments> => natively('in-process/deployment.js');

/** The built services and the simulator in the test's process. Its commands run there too. */
export class InProcessOutlay extends Outlay {
  private aheadMs: number | undefined;

  private constructor(
    private readonly deployment: Deployment,
    check: AnswerCheck,
    private readonly isShared: boolean,
  ) {
    super({ ...deployment.access }, check, deployment.folder, deployment.database);
  }

  /** Without a URL it runs on PGlite. */
  static async start(postgresUrl: string | undefined, settings: Settings = {}): Promise<InProcessOutlay> {
    const { Deployment } = await deployments();
    return InProcessOutlay.over(await Deployment.create(postgresUrl, settings), false);
  }

  static async shared(postgresUrl: string | undefined): Promise<InProcessOutlay> {
    const { Deployment, stopShared } = await deployments();
    // An idle deployment costs as much in twenty seconds as starting the next one.
    (globalThis as JestGlobal).afterSpec?.(stopShared);
    return InProcessOutlay.over(await Deployment.shared(postgresUrl), true);
  }

  private static async over(deployment: Deployment, isShared: boolean): Promise<InProcessOutlay> {
    return new InProcessOutlay(deployment, await answerCheckOf(deployment.access.url), isShared);
  }

  /** Moves the services, the simulator, the database and the spec's own `Date` on together. They go on running from there. */
  async advanceClock(ms: number): Promise<void> {
    this.assertOwn();
    await this.deployment.advanceClock(ms);
    if (this.aheadMs === undefined) shiftDate(() => this.aheadMs ?? 0);
    this.aheadMs = (this.aheadMs ?? 0) + ms;
  }

  /** Stops the services for as long as `work` takes. */
  async whileStopped<Result>(work: () => Promise<Result>): Promise<Result> {
    this.assertOwn();
    await this.deployment.stop();
    return work().finally(() => this.deployment.start());
  }

  crashAndRestart(): Promise<void> {
    return Promise.reject(new Error('Only a process can be killed: start the deployment with `asProcesses`'));
  }

  logs(): string {
    return this.deployment.output;
  }

  async stop(): Promise<void> {
    this.assertOwn();
    await this.deployment.remove();
    this.aheadMs &&= 0;
  }

  protected override command(args: readonly string[], settings: Settings): Promise<Ran> {
    return runInProcess(args, settings);
  }

  private assertOwn(): void {
    if (this.isShared) throw new Error('This deployment is shared: start one with `startOutlay`');
  }
}
