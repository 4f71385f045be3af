import { Batcher } from './batcher.js';

function recording(options) {
  const batches = [];
  const batcher = new Batcher({
    run: async (jobs) => {
      batches.push(jobs);
      if (jobs.includes('bad')) throw new Error('broken');
      return jobs.map((job) => job.toUpperCase());
    },
    ...options,
  });
  return { batches, batcher };
}

it('lets a quiet lane into the first batch, ahead of a flood', async () => {
  const { batches, batcher } = recording({ maxBatch: 3 });
  const flood = ['a', 'b', 'c', 'd', 'e'].map((job) => batcher.submit(job, 'noisy'));
  const quiet = batcher.submit('q', 'quiet');
  expect(batcher.waitingIn('noisy').jobs).toBe(5);
  expect(await Promise.all([...flood, quiet])).toEqual(['A', 'B', 'C', 'D', 'E', 'Q']);
  expect(batches).toEqual([
    ['a', 'q', 'b'],
    ['c', 'd', 'e'],
  ]);
  expect(batcher.waiting).toEqual({ jobs: 0, weight: 0 });
});

it('closes a batch by weight, and goes on after one fails', async () => {
  const { batcher } = recording({ maxBatch: 10, weight: { of: (job) => job.length, maxPerBatch: 3 } });
  const results = await Promise.allSettled([batcher.submit('bad'), batcher.submit('ok')]);
  expect(results.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
});
