import { readFileSync } from 'node:fs';

const { imports } = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8'));
const librarySources = Object.entries(imports).map(([name, built]) => [
  `^${name}$`,
  built.replace('./', '<rootDir>/').replace(/\/dist\/(.*)\.js$/, '/src/$1.ts'),
]);

const ALL = ['<rootDir>/{apps,libs}/*/src/**/*.spec.ts'];
const SLOW = [
  '**/apps/e2e/src/{deploy,infrastructure,upgrade}/**/*.spec.ts',
  '**/apps/e2e/src/resilience/{durability,failover,topics}.e2e.spec.ts',
  '**/apps/e2e/src/{runs,stops}/faults.e2e.spec.ts',
  '**/apps/e2e/src/paypal-front/clients.e2e.spec.ts',
  '**/apps/chaos/src/**/*.e2e.spec.ts',
];
const SUITES = { everyday: [...ALL, ...SLOW.map((pattern) => `!${pattern}`)], slow: SLOW };

export default {
  roots: ['<rootDir>/apps', '<rootDir>/libs'],
  testMatch: SUITES[process.env.OUTLAY_TEST_SUITE] ?? ALL,
  testTimeout: 90_000,
  // Specs often wait for a poll, a lease or the broker, so three fit even on two cores.
  maxWorkers: 3,
  // A worker stops its shared deployment and drops its template as it ends.
  workerGracefulExitTimeout: 40_000,
  openHandlesTimeout: 40_000,
  testSequencer: '<rootDir>/jest.sequencer.js',
  testEnvironment: '<rootDir>/jest.environment.js',
  extensionsToTreatAsEsm: ['.ts'],
  modulePathIgnorePatterns: ['<rootDir>/.nx', '<rootDir>/.cache'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1', ...Object.fromEntries(librarySources) },
  transform: {
    '\\.ts$': '@swc/jest',
    '\\.m?js$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'ecmascript' } } }],
  },
  // Fastify's CommonJS packages require these three, which ship only as ES modules.
  transformIgnorePatterns: ['/node_modules/(?!(.*/)?(path-to-regexp|cookie|content-disposition)/)'],
};
