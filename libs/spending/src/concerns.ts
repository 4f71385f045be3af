import type { Concern } from '#contracts';

export function firstOfEachReason(concerns: readonly Concern[]): Concern[] {
  return concerns.filter(({ reason }, at) => concerns.findIndex((each) => each.reason === reason) === at);
}
