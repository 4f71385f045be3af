/**
 * Aborts after `ms`, or with `stopping`. Node 20's `AbortSignal.any` holds an `AbortSignal.timeout` only weakly,
 * so a garbage collection would take that limit away.
 */
export function timeLimit(ms: number, stopping: AbortSignal): AbortSignal {
  const limit = new AbortController();
  setTimeout(() => limit.abort(new DOMException(`No answer came in ${ms} ms`, 'TimeoutError')), ms).unref();
  return AbortSignal.any([stopping, limit.signal]);
}
