import { createRequire } from 'node:module';
import { withCoordinator } from './kafka-errors.js';

const { createErrorFromCode } = createRequire(import.meta.url)('kafkajs/src/protocol/error');
const [LOADING, NOT_AVAILABLE, MOVED, NOT_AUTHORIZED] = [14, 15, 16, 30].map(createErrorFromCode);

const failingWith = (errors) => () =>
  errors.length > 0 ? Promise.reject(errors.shift()) : Promise.resolve('done');

it("repeats a call until the group's coordinator is ready", async () => {
  const errors = [LOADING, NOT_AVAILABLE, MOVED, new Error('The consumer crashed', { cause: LOADING })];
  expect(await withCoordinator(failingWith(errors), 0)).toBe('done');
});

it('gives up at once on another error, and at last on that one', async () => {
  await expect(withCoordinator(failingWith([NOT_AUTHORIZED]), 0)).rejects.toBe(NOT_AUTHORIZED);
  await expect(withCoordinator(failingWith(Array(10).fill(LOADING)), 0)).rejects.toBe(LOADING);
});
