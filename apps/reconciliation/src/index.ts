import type { ServiceDefinition } from '#service';

export const reconciliation: ServiceDefinition = {
  name: 'reconciliation',
  settings: {},
  migrations: [],
  controllers: [],
  providers: [],
  projection: { tables: [], apply: () => Promise.resolve() },
};
