// Given to a process with `node --import skewed-clock.js?<milliseconds>`. Timers and the monotonic clock are left alone.
const skewMs = Number(new URL(import.meta.url).search.slice(1));
const trueNow = Date.now;

Date.now = () => trueNow() + skewMs;
Date.prototype.constructor = globalThis.Date = new Proxy(Date, {
  construct: (target, args, newTarget) =>
    Reflect.construct(target, args.length === 0 ? [Date.now()] : args, newTarget) as Date,
  apply: () => new Date().toString(),
});
