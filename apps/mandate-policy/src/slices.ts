import { setTimeout as sleep } from 'node:timers/promises';

const SLICE_MS = 3;

/** For long work in the one thread that decisions share. Await it often: after each slice it leaves the thread free for as long again. */
export function slicer(): () => Promise<void> | undefined {
  let sliceEnd = performance.now() + SLICE_MS;
  return () => {
    if (performance.now() <= sliceEnd) return undefined;
    return sleep(SLICE_MS).then(() => void (sliceEnd = performance.now() + SLICE_MS));
  };
}
