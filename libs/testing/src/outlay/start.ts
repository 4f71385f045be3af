import { describeWith } from '../needs.js';
import { TEST_KAFKA, TEST_POSTGRES } from '../servers/stack.js';
import type { Settings } from './command.js';
import type { Outlay } from './outlay.js';
import { SeparateOutlay } from './separate.js';
import { SingleProcessOutlay } from './single.js';

export { SingleProcessOutlay };

/** `embedded` and `postgres` are `outlay up`; `separate` is five `outlay serve` processes on Kafka and Postgres. */
export type Mode = 'embedded' | 'postgres' | 'separate';

/** Real Postgres starts seconds sooner than PGlite, so suites that can run on either take it when it is there. */
export const QUICKEST_MODE: Mode = TEST_POSTGRES ? 'postgres' : 'embedded';

export function startOutlay({
  mode = QUICKEST_MODE,
  settings,
}: { mode?: Mode; settings?: Settings } = {}): Promise<Outlay> {
  if (mode === 'separate') return SeparateOutlay.start({ settings });
  return SingleProcessOutlay.start(mode === 'postgres' ? TEST_POSTGRES : undefined, settings);
}

/** `describe`, skipped aloud when the mode's servers are missing. */
export function describeIn(mode: Mode): ReturnType<typeof describeWith> {
  if (mode === 'embedded') return describeWith({});
  return describeWith(
    mode === 'postgres' ? { Postgres: TEST_POSTGRES } : { Postgres: TEST_POSTGRES, Kafka: TEST_KAFKA },
  );
}
