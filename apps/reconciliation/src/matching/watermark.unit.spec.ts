import { setTimeout as sleep } from 'node:timers/promises';
import { Watermark } from './watermark.js';

function watermarkOf(topic: { high: number; applied: number }): Watermark {
  const lag = {
    ends: async () => [{ topic: 'payments', partition: 0, low: 0, high: topic.high }],
    hasReached: async ([{ high }]) => topic.applied >= high,
  };
  return new Watermark({ query: async () => [] } as never, lag as never);
}

it('reaches the ends that it set out for, although the topic has grown since', async () => {
  const topic = { high: 100, applied: 90 };
  const watermark = watermarkOf(topic);
  await watermark.advance();
  expect(watermark.at.getTime()).toBe(0);
  Object.assign(topic, { high: 200, applied: 100 });
  await watermark.advance();
  expect(watermark.at.getTime()).toBeGreaterThan(0);
});

it('does not wait for the end of a topic that was deleted, nor count it as reached', async () => {
  const topic = { high: 100, applied: 90 };
  const watermark = watermarkOf(topic);
  await watermark.advance();
  Object.assign(topic, { high: 40, applied: 40 });
  await sleep(1_100);
  await watermark.advance();
  expect(watermark.at.getTime()).toBe(0);
  await watermark.advance();
  expect(watermark.at.getTime()).toBeGreaterThan(0);
});
