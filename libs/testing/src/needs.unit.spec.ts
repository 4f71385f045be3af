import { describeWith, lacksOnlySharedData } from './needs.js';

function skippedTitle(needs) {
  const real = globalThis.describe;
  let title;
  globalThis.describe = { skip: (given) => (title = given) };
  try {
    describeWith(needs)('suite', () => undefined);
  } finally {
    globalThis.describe = real;
  }
  return title;
}

it('excuses a skip in a clone that has no ../shared', () => {
  const title = skippedTitle({ vectors: null, Postgres: 'url' });
  expect(title).toBe('suite (needs vectors from ../shared)');
  expect(lacksOnlySharedData(['outer', title])).toBe(true);
});

it('excuses no other skip', () => {
  expect(lacksOnlySharedData([skippedTitle({ vectors: undefined })])).toBe(false);
  expect(lacksOnlySharedData([skippedTitle({ Kafka: undefined, vectors: null })])).toBe(false);
  expect(lacksOnlySharedData([skippedTitle({ Kafka: undefined }), skippedTitle({ vectors: null })])).toBe(
    false,
  );
  expect(lacksOnlySharedData(['skipped by hand'])).toBe(false);
});
