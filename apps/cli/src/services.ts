import type { ServiceName } from '#contracts';
import type { ServiceDefinition } from '#service';

const LOADERS: Readonly<Record<ServiceName, () => Promise<ServiceDefinition>>> = {
  gateway: async () => (await import('#gateway')).gateway,
  'mandate-policy': async () => (await import('#mandate-policy')).mandatePolicy,
  'payment-executor': async () => (await import('#payment-executor')).paymentExecutor,
  ledger: async () => (await import('#ledger')).ledger,
  reconciliation: async () => (await import('#reconciliation')).reconciliation,
};

export const SERVICE_NAMES = Object.keys(LOADERS) as readonly ServiceName[];

/** A process holds the code of only the services that it runs. */
export const loadService = (name: ServiceName): Promise<ServiceDefinition> => LOADERS[name]();
