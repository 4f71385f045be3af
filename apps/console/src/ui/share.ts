import type { Cents } from '#money';

/** As a CSS length. Only the drawing is rounded. */
export function shareOf(part: Cents, whole: Cents): string {
  return `${whole > 0n ? Number((part * 10_000n) / whole) / 100 : 0}%`;
}
