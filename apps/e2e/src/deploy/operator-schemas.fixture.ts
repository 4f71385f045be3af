import { PrometheusRule } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1/PrometheusRule';
import { ServiceMonitor } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1/ServiceMonitor';

export const OPERATOR_KINDS = { PrometheusRule, ServiceMonitor };

/** Notes every field under `value` in `unread`, and gives a copy that strikes each out when it is read. */
function watched(value: unknown, path: string, unread: Set<string>): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const copy = Array.isArray(value) ? [] : {};
  for (const [key, field] of Object.entries(value)) {
    const inner = watched(field, `${path}.${key}`, unread);
    unread.add(`${path}.${key}`);
    Object.defineProperty(copy, key, {
      enumerable: true,
      get: () => (unread.delete(`${path}.${key}`), inner),
    });
  }
  return copy;
}

/**
 * Throws if the object breaks the Prometheus Operator's schema, and gives the fields that the schema does not have.
 * The published validators pass over those, so they are the ones that a validator never reads.
 */
export function unknownFieldsOf({
  kind,
  spec,
}: {
  kind: keyof typeof OPERATOR_KINDS;
  spec: unknown;
}): string[] {
  const unread = new Set<string>();
  Object.assign(new OPERATOR_KINDS[kind](), { spec: watched(spec, 'spec', unread) }).validate();
  return [...unread];
}
