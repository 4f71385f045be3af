import { Brake } from './brake.js';

function engaged(): Brake {
  const brake = new Brake();
  for (let call = 0; call < 8; call++) brake.note({ kind: 'unknown', detail: '503' });
  return brake;
}

it('lets one call through at growing intervals during an outage, and all once PayPal answers', () => {
  const brake = engaged();
  const allowed = [0, 249, 250, 749, 750].map((now) => {
    const room = brake.allow(64, now);
    if (room > 0) brake.noteCall(now, 1);
    return room;
  });
  expect(allowed).toEqual([1, 0, 1, 0, 1]);
  brake.note({ kind: 'accepted', ids: {} });
  expect(brake.allow(64, 751)).toBe(64);
});

it('does not pause after a payment that needed no call', () => {
  const brake = engaged();
  expect([0, 0, 0].map((now) => brake.allow(64, now))).toEqual([1, 1, 1]);
});
