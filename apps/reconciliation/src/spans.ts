/** Epoch milliseconds, from `from` up to, but not including, `to`. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export const SECOND_MS = 1_000;
export const DAY_MS = 86_400_000;

export const iso = (ms: number): string => new Date(ms).toISOString();
export const isoSpan = ({ from, to }: Span): { from: string; to: string } => ({
  from: iso(from),
  to: iso(to),
});
export const spanOf = ({ from, to }: { from: string; to: string }): Span => ({
  from: Date.parse(from),
  to: Date.parse(to),
});
export const wholeSecond = (ms: number): number => Math.floor(ms / SECOND_MS) * SECOND_MS;
export const holds = ({ from, to }: Span, at: number): boolean => from <= at && at < to;

/** The same instants, in order, in as few spans as can be. */
export function merged(spans: readonly Span[]): Span[] {
  const result: Span[] = [];
  for (const { from, to } of spans.filter((span) => span.from < span.to).sort((a, b) => a.from - b.from)) {
    const last = result.at(-1);
    if (last && from <= last.to) result[result.length - 1] = { from: last.from, to: Math.max(last.to, to) };
    else result.push({ from, to });
  }
  return result;
}

export function overlapOf(left: Span, right: Span): Span | undefined {
  const span = { from: Math.max(left.from, right.from), to: Math.min(left.to, right.to) };
  return span.from < span.to ? span : undefined;
}

/** What `covered` leaves of `span`. */
export function gapsIn(span: Span, covered: readonly Span[]): Span[] {
  const gaps: Span[] = [];
  let from = span.from;
  for (const part of merged(covered.flatMap((each) => overlapOf(each, span) ?? []))) {
    if (from < part.from) gaps.push({ from, to: part.from });
    from = part.to;
  }
  return from < span.to ? [...gaps, { from, to: span.to }] : gaps;
}
