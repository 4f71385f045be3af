import { CircuitBreaker } from './circuit-breaker.js';

function engaged(): CircuitBreaker {
  const breaker = new CircuitBreaker();
  for (let call = 0; call < 8; call++) breaker.note({ kind: 'unknown', detail: '503' });
  return breaker;
}

it('lets one call through at growing intervals during an outage, and all once PayPal answers', () => {
  const breaker = engaged();
  const allowed = [0, 249, 250, 749, 750].map((now) => {
    const room = breaker.allow(64, now);
    if (room > 0) breaker.noteCall(now, 1);
    return room;
  });
  expect(allowed).toEqual([1, 0, 1, 0, 1]);
  breaker.note({ kind: 'accepted', ids: {} });
  expect(breaker.allow(64, 751)).toBe(64);
});

it('does not pause after a payment that needed no call', () => {
  const breaker = engaged();
  expect([0, 0, 0].map((now) => breaker.allow(64, now))).toEqual([1, 1, 1]);
});
