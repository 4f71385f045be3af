import { join } from 'node:path';
import { canRunLocalKafka, describeWith, mustRun, postgresProgram, PROJECT_ROOT } from '#testing';

const LIMIT_MS = 900_000;

describeWith({
  'Postgres binaries': postgresProgram('initdb'),
  'Java and Maven for a local Kafka': canRunLocalKafka(),
})('a short campaign', () => {
  it(
    'fires every basic fault and breaks no promise',
    async () => {
      const flags = ['--seed', '1', '--payments', '200', '--faults', '21', '--rounds', '0'];
      const printed = await mustRun(
        process.execPath,
        [join(PROJECT_ROOT, 'apps/chaos/dist/index.js'), ...flags],
        // Unlike SIGKILL, this lets it end the servers that it started.
        { timeout: LIMIT_MS, killSignal: 'SIGTERM' },
      );
      expect(printed).toMatch(/^In all: 1 seeds, .* 0 violations$/m);
    },
    LIMIT_MS + 10_000,
  );
});
