import type { ServiceName } from '#contracts';
import {
  KafkaCluster,
  ReplicatedPostgres,
  type KafkaTopics,
  type LocalKafka,
  type LocalPostgres,
  type SeparateOutlay,
} from '#testing';
import type { Caller } from '../caller.js';
import type { Aside, Failover, Flood, Send } from '../evidence.js';
import type { Random } from '../random.js';
import type { Workload } from '../workload.js';
import type { DatabaseProxy } from './database-proxy.js';
import type { Outages } from './outages.js';
import type { Turns } from './turns.js';

export interface Servers {
  readonly postgres: LocalPostgres;
  readonly kafka: LocalKafka | KafkaCluster;
}

/** What the faults tell the checker. */
export interface FaultRecord {
  readonly failovers: Failover[];
  readonly floods: Flood[];
  readonly sends: Send[];
  readonly asides: Aside[];
  hasLostMessages: boolean;
}

export interface FaultContext {
  readonly outlay: SeparateOutlay;
  readonly servers: Servers;
  readonly proxy: DatabaseProxy;
  readonly topics: KafkaTopics;
  readonly admin: Caller;
  readonly workload: Workload;
  readonly random: Random;
  readonly turns: Turns;
  readonly outages: Outages;
  /** For a process that a fault starts: they remove the guard that the trial is without. */
  readonly nodeOptions: string | undefined;
  readonly record: FaultRecord;
  readonly log: (line: string) => void;
}

/** Resolves when it has passed, and says whether it was seen to take effect. */
export type Fault = (context: FaultContext) => Promise<boolean>;

/** Restarts of the brokers, the database and a service may come one after another, on a busy machine. */
export const PATIENCE = { timeoutMs: 420_000 };

export const schemaOf = (service: ServiceName): string => service.replace('-', '_');

export function replicated({ postgres, kafka }: Servers): {
  postgres: ReplicatedPostgres;
  kafka: KafkaCluster;
} {
  if (postgres instanceof ReplicatedPostgres && kafka instanceof KafkaCluster) return { postgres, kafka };
  throw new TypeError('This fault needs replicated servers');
}
