import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { removeFolder, scratchFolder } from '#testing';
import { TaskLimitExceeded, TaskThread } from './index.js';

const TASKS = `
  import { threadId } from 'node:worker_threads';
  import { serveTask } from '${new URL('../dist/index.js', import.meta.url).href}';
  const tasks = {
    name: () => threadId,
    count: async (send, sent) => { for (let n = 1; n <= 3; n++) await send((sent[0] = n)); return 'done'; },
    spin: async (send) => { await send(0); for (;;); },
    hoard: () => { for (let kept; ; ) kept = { kept }; },
    fail: () => { throw new Error('A defect'); },
    exit: () => process.exit(),
  };
  serveTask(async ([name, shared], send) => tasks[name](send, shared));`;

const folder = scratchFolder('tasks');
const module = pathToFileURL(join(folder, 'tasks.mjs'));
const threadWith = (timeMs: number) =>
  new TaskThread<[string, Int32Array?], number, unknown>(module, { timeMs, memoryMiB: 32 });
const thread = threadWith(60_000);
const { signal } = new AbortController();

beforeAll(() => writeFileSync(module, TASKS));
afterAll(async () => {
  await thread.stop();
  removeFolder(folder);
});

it('keeps one thread for runs that go well', async () => {
  const names = await Promise.all([1, 2, 3].map(() => thread.run(['name'], { signal })));
  expect(new Set(names).size).toBe(1);
});

it('makes the task wait for each part to be taken', async () => {
  const sent = new Int32Array(new SharedArrayBuffer(4));
  const seen: number[][] = [];
  const onPart = async (part: number): Promise<void> => {
    await new Promise((resolve) => setTimeout(resolve, 10));
    seen.push([part, sent[0]]);
  };
  expect(await thread.run(['count', sent], { signal, onPart })).toBe('done');
  expect(seen).toEqual([1, 2, 3].map((part) => [part, part]));
});

it('ends an endless task when its caller leaves, and does not start one whose caller has left', async () => {
  const caller = new AbortController();
  const options = { signal: caller.signal, onPart: () => void setImmediate(() => caller.abort('left')) };
  const runs = await Promise.allSettled([thread.run(['spin'], options), thread.run(['fail'], options)]);
  expect(runs).toMatchObject([{ reason: 'left' }, { reason: 'left' }]);
});

it('ends an endless task at its limit of time', async () => {
  const run = threadWith(200).run(['spin'], { signal });
  await expect(run).rejects.toThrow(TaskLimitExceeded);
  await expect(run).rejects.toThrow('longer than the limit of 0.2 seconds');
});

it.each([
  ['hoard', 'more than the limit of 32 MiB of memory'],
  ['fail', 'A defect'],
  ['exit', 'ended before its task'],
  ['spin', 'No room for the part'],
])('names why the task %s ended, and runs the next', async (name, message) => {
  const onPart = () => Promise.reject(new Error('No room for the part'));
  await expect(thread.run([name], { signal, onPart })).rejects.toMatchObject({
    message: expect.stringContaining(message),
  });
  expect(await thread.run(['name'], { signal })).toEqual(expect.any(Number));
});
