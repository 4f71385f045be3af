import nx from '@nx/eslint-plugin';
import tseslint from 'typescript-eslint';

const TESTS = ['**/*.spec.ts', '**/*.fixture.ts'];
const FRAMEWORKS = ['@nestjs/*', 'typeorm', 'pg', 'kafkajs', 'fastify', 'undici', '@electric-sql/*'];
const LIBRARIES = ['type:pure', 'type:library'];

const UNNAMED_COLUMNS = String.raw`/INSERT INTO \w+\s+(VALUES|SELECT)/`;

const USE_EGRESS = 'Call out through `egress` from #service, which honours the proxy.';

const boundaries = (allow) => [
  'error',
  {
    allow,
    checkDynamicDependenciesExceptions: ['#*'],
    depConstraints: [
      { sourceTag: 'type:pure', onlyDependOnLibsWithTags: ['type:pure'], bannedExternalImports: FRAMEWORKS },
      { sourceTag: 'type:library', onlyDependOnLibsWithTags: LIBRARIES },
      { sourceTag: 'type:app', onlyDependOnLibsWithTags: LIBRARIES },
      { sourceTag: 'type:composer', onlyDependOnLibsWithTags: LIBRARIES },
      { sourceTag: 'type:testing', onlyDependOnLibsWithTags: [...LIBRARIES, 'type:testing'] },
    ],
  },
];
const APPS = [
  '#gateway',
  '#mandate-policy',
  '#payment-executor',
  '#ledger',
  '#reconciliation',
  '#paypal-simulator',
];

export default tseslint.config(
  { ignores: ['**/dist', '.nx', '.cache', '.outlay'] },
  tseslint.configs.recommended,
  {
    files: ['{apps,libs}/*/src/**/*.{ts,tsx}'],
    ignores: TESTS,
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { '@nx': nx },
    rules: {
      '@nx/enforce-module-boundaries': boundaries([]),
      'no-restricted-syntax': [
        'error',
        {
          selector: `Literal[value=${UNNAMED_COLUMNS}], TemplateElement[value.raw=${UNNAMED_COLUMNS}]`,
          message: 'Name the columns, so that this replica survives a later migration.',
        },
        {
          selector: "[callee.property.name='any'] > ArrayExpression > [callee.property.name='timeout']",
          message: 'Use `timeLimit`: Node 20 loses this timeout in a garbage collection.',
        },
      ],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: [
      'apps/{gateway,mandate-policy,payment-executor,ledger,reconciliation}/src/**/*.ts',
      'libs/{service,eventing,paypal-client}/src/**/*.ts',
    ],
    ignores: [...TESTS, 'libs/service/src/egress/*', 'apps/gateway/src/upstreams/*'],
    rules: {
      'no-restricted-globals': ['error', { name: 'fetch', message: USE_EGRESS }],
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          paths: ['undici', 'node:https'].map((name) => ({
            name,
            message: USE_EGRESS,
            allowTypeImports: true,
          })),
        },
      ],
    },
  },
  {
    files: ['apps/cli/src/**/*.ts'],
    ignores: TESTS,
    rules: { '@nx/enforce-module-boundaries': boundaries(APPS) },
  },
  {
    // It reaches into the services on purpose.
    files: ['apps/chaos/src/removals/{removals,history,stops}.ts'],
    rules: { '@nx/enforce-module-boundaries': 'off' },
  },
  {
    files: ['libs/{money,spending,ledger-proofs,words}/src/**/*.ts'],
    ignores: TESTS,
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            "NewExpression[callee.name='Date'][arguments.length=0], MemberExpression[object.name=/^Date(Time)?$/][property.name='now']",
          message: 'Rules take the time as an argument.',
        },
      ],
    },
  },
);
