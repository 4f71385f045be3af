export const secondsAfter = (nowMs: number, seconds: number): string =>
  new Date(nowMs + seconds * 1_000).toISOString();
