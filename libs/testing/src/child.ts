import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { until } from './until.js';

const KEPT_OUTPUT_CHARS = 200_000;
const STOP_TIMEOUT_MS = 30_000;

const running = new Set<ChildProcess>();
process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')));

/** A server process that a test started, and may end and start again. */
export class Child {
  /** The end of what it has printed since it last started. */
  output = '';
  private process: ChildProcess | undefined;
  private exit: Promise<number | null> = Promise.resolve(null);

  constructor(
    private readonly program: string,
    /** A change applies from its next start. */
    public args: readonly string[],
    readonly options: SpawnOptions,
    protected readonly isReady: () => Promise<boolean> | boolean,
  ) {}

  get pid(): number | undefined {
    return this.process?.pid;
  }

  /** Starts it without waiting until it is ready. */
  launch(): void {
    if (this.process) return;
    this.output = '';
    const child = spawn(this.program, this.args, { ...this.options, stdio: ['ignore', 'pipe', 'pipe'] });
    const keep = (text: string): void => {
      this.output += text;
      if (this.output.length > 2 * KEPT_OUTPUT_CHARS) this.output = this.output.slice(-KEPT_OUTPUT_CHARS);
    };
    child.stdout.setEncoding('utf8').on('data', keep);
    child.stderr.setEncoding('utf8').on('data', keep);
    child.on('error', (error) => keep(error.message));
    running.add((this.process = child));
    this.exit = new Promise((resolve) =>
      child.on(child.pid === undefined ? 'close' : 'exit', (code: number | null) => {
        running.delete(child);
        this.process = undefined;
        resolve(code);
      }),
    );
  }

  async start(): Promise<this> {
    this.launch();
    const ready = await until(async () => !this.process || this.isReady(), { timeoutMs: 120_000 }).catch(
      () => false,
    );
    if (ready && this.process) return this;
    await this.kill();
    throw new Error(`${this.program} ${this.args.join(' ')} did not start:\n${this.output.slice(-4_000)}`);
  }

  signal(signal: NodeJS.Signals): void {
    this.process?.kill(signal);
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.exit;
  }

  /** Asks it to stop, and gives its exit status; null if it had to be killed. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.signal('SIGCONT');
    this.signal(signal);
    const timer = setTimeout(() => this.signal('SIGKILL'), STOP_TIMEOUT_MS);
    const code = await this.exit;
    clearTimeout(timer);
    return code;
  }
}

export interface Ran {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program to its end. A status other than zero is a result, not an error. */
export function run(
  program: string,
  args: readonly string[],
  options: SpawnOptions & { input?: string } = {},
): Promise<Ran> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      timeout: 300_000,
      killSignal: 'SIGKILL',
      ...options,
      stdio: 'pipe',
    });
    let stdout = '';
    let stderr = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    child.stdin.on('error', () => undefined).end(options.input);
    child.on('error', reject).on('close', (status) => resolve({ status, stdout, stderr }));
  });
}

/** Runs a program that must succeed, and gives what it printed. */
export async function mustRun(...call: Parameters<typeof run>): Promise<string> {
  const { status, stdout, stderr } = await run(...call);
  if (status !== 0)
    throw new Error(
      `${call[0]} ${call[1].join(' ')} ended with ${status}:\n${(stdout + stderr).slice(-4_000)}`,
    );
  return stdout;
}
