import Sequencer from '@jest/test-sequencer';

const rankOf = ({ path }) =>
  ['/deploy/package', '/upgrade/', '.e2e.', '.int.', '.unit.'].findIndex((kind) => path.includes(kind));

/** Slow kinds first. Without timings Jest goes by a file's size, and a short end-to-end spec then runs last and alone. */
export default class extends Sequencer {
  async sort(tests) {
    return (await super.sort(tests)).toSorted((a, b) => rankOf(a) - rankOf(b));
  }
}
