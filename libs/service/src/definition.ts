import type { Type } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { ServiceName, Topic } from '#contracts';
import type { Projection, SchemaDefinition, ServiceStore } from '#eventing';
import type { SettingsClass } from '#settings';
import type { CommonSettings } from './settings/common.js';

/** Injects a service's settings: its own and the common ones. */
export const SETTINGS = Symbol('settings');
export const SERVICE_DEFINITION = Symbol('service definition');
export const SERVICE_STORE = Symbol('service store');

export interface Recovery {
  /** Messages from a ledger export. */
  readonly archive?: AsyncIterable<string> | undefined;
  /** Events that were published may be gone for good. */
  readonly mayLackEvents: boolean;
}

/** A service's root module, and what commands such as `migrate` and `recover` must know without starting it. */
export interface ServiceDefinition<
  Settings extends CommonSettings = CommonSettings,
> extends SchemaDefinition {
  readonly name: ServiceName;
  readonly module: Type;
  readonly settings: SettingsClass<Settings>;
  /** Problems that involve more than one setting, as sentences that name them. */
  checkSettings?(settings: Settings): string[];
  readonly projection: Projection;
  /** Each needs one `@EventPattern` handler. */
  readonly consumedTopics: readonly Topic[];
  /** Streams whose events wait in the outbox while any others do. */
  readonly isDeferred?: (stream: string) => boolean;
  /** How long the outbox gathers a batch. */
  readonly gatherMs?: number;
  /** How long the broker may gather events for it, where nobody waits for each one. */
  readonly consumerGatherMs?: number;
  /** By default, enough for a batch from the gateway. */
  readonly bodyLimitBytes?: number;
  /** By path, the routes that take more. */
  readonly largerBodyLimits?: Readonly<Record<string, number>>;
  /** Routes whose body reaches the controller as a stream, with no size limit applied. */
  readonly streamedRoutes?: readonly string[];
  /** Runs before the routes are registered. */
  configure?(app: NestFastifyApplication): void | Promise<void>;
  /** Runs in `outlay recover`, after the service's own events are back and before its consumers are rewound. */
  recover?(store: ServiceStore, recovery: Recovery): Promise<void>;
}
