/** Sets this realm's `Date` ahead of the machine's; behind, if negative. Timers and the monotonic clock are left alone. */
export function shiftDate(aheadMs: () => number): void {
  const trueNow = Date.now;
  Date.now = () => trueNow() + aheadMs();
  Date.prototype.constructor = globalThis.Date = new Proxy(Date, {
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length === 0 ? [Date.now()] : args, newTarget) as Date,
    apply: () => new Date().toString(),
  });
}
