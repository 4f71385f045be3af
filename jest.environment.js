import vm from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

/**
 * Jest's environment with an ordinary global object. Its own passes every use of a global, such as `Object` or `Math`,
 * through an interceptor and a proxy, which V8 cannot optimise.
 */
export default class extends TestEnvironment {
  /** What `afterSpec` was given. It runs after the spec's own hooks. */
  #endings = new Set();

  constructor(...parts) {
    const { createContext } = vm;
    vm.createContext = () => createContext(vm.constants.DONT_CONTEXTIFY);
    try {
      super(...parts);
    } finally {
      vm.createContext = createContext;
    }
    this.global.afterSpec = (ending) => this.#endings.add(ending);
  }

  async teardown() {
    try {
      for (const end of this.#endings) await end();
    } finally {
      await super.teardown();
    }
  }
}
