import { Brake } from './brake.js';

it('lets one payment through at growing intervals during an outage, and all once PayPal answers', () => {
  const brake = new Brake();
  for (let call = 0; call < 8; call++) brake.note({ kind: 'unknown', detail: '503' });
  expect([0, 249, 250, 749, 750].map((now) => brake.allow(64, now, 1))).toEqual([1, 0, 1, 0, 1]);
  brake.note({ kind: 'accepted', ids: {} });
  expect(brake.allow(64, 751, 1)).toBe(64);
});
