import type { Provider, Type } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { ServiceName } from '#contracts';
import type { EventHandler, Interest, Projection, SchemaDefinition, ServiceStore } from '#eventing';
import type { CommonSettings } from './settings/common.js';
import type { SettingsOf, SettingsSpec } from './settings/setting.js';

/** Injects a service's settings: its own and the common ones. */
export const SETTINGS = Symbol('settings');

export type ServiceSettings<Spec extends SettingsSpec> = SettingsOf<Spec> & CommonSettings;

/** All that is particular to one service. `startService` supplies the rest. */
export interface ServiceDefinition<Spec extends SettingsSpec = SettingsSpec> extends SchemaDefinition {
  readonly name: ServiceName;
  readonly settings: Spec;
  /** Problems that involve more than one setting, as sentences that name them. */
  checkSettings?(settings: ServiceSettings<Spec>): string[];
  readonly controllers: readonly Type[];
  readonly providers: readonly Provider[];
  readonly projection: Projection;
  /** `handler` must be among the providers. */
  readonly subscription?: Interest & { readonly handler: Type<EventHandler> };
  /** Routes whose body reaches the controller as a stream, with no size limit applied. */
  readonly streamedRoutes?: readonly string[];
  /** Runs before the server listens. */
  configure?(app: NestFastifyApplication): void | Promise<void>;
  /** Runs in `outlay recover`, after the service's own events are back and before its consumers are rewound. */
  recover?(
    store: ServiceStore,
    settings: ServiceSettings<Spec>,
    archive?: AsyncIterable<string>,
  ): Promise<void>;
}
