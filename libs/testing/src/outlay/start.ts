import { describeWith } from '../needs.js';
import { TEST_KAFKA, TEST_POSTGRES } from '../servers/stack.js';
import type { Settings } from './command.js';
import { InProcessOutlay } from './in-process.js';
import type { Outlay } from './outlay.js';
import { SeparateOutlay } from './separate.js';
import { SingleProcessOutlay } from './single.js';

export { InProcessOutlay, SingleProcessOutlay };

/** `embedded` and `postgres` are `outlay up`; `separate` is five of `outlay serve`, on Kafka and Postgres. */
export type Mode = 'embedded' | 'postgres' | 'separate';

/** Real Postgres starts seconds sooner than PGlite, so suites that can run on either take it when it is there. */
export const QUICKEST_MODE: Mode = TEST_POSTGRES ? 'postgres' : 'embedded';

export interface StartOptions {
  readonly mode?: Mode;
  readonly settings?: Settings;
  /** For a test that kills it, or gives it a setting that Node itself reads. Otherwise it runs in the test's process. */
  readonly asProcesses?: boolean;
}

/** A deployment of the spec's own. */
export function startOutlay({
  mode = QUICKEST_MODE,
  settings,
  asProcesses,
}: StartOptions = {}): Promise<Outlay> {
  if (mode === 'separate') return SeparateOutlay.start({ settings, processes: asProcesses ? undefined : [] });
  const postgresUrl = mode === 'postgres' ? TEST_POSTGRES : undefined;
  return asProcesses
    ? SingleProcessOutlay.start(postgresUrl, settings)
    : InProcessOutlay.start(postgresUrl, settings);
}

/** One deployment for all of a spec's tests, which touch only agents of their own. It stops when the spec has ended. */
export function sharedOutlay(): Promise<Outlay> {
  return InProcessOutlay.shared(TEST_POSTGRES);
}

/** `describe`, skipped aloud when the mode's servers are missing. */
export function describeIn(mode: Mode): ReturnType<typeof describeWith> {
  if (mode === 'embedded') return describeWith({});
  return describeWith(
    mode === 'postgres' ? { Postgres: TEST_POSTGRES } : { Postgres: TEST_POSTGRES, Kafka: TEST_KAFKA },
  );
}
