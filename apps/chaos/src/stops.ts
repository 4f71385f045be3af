import type { Lift, Recall } from '#contracts';
import type { Caller } from './caller.js';
import type { Span, Stop } from './evidence.js';

export type StopKind = 'freeze' | 'pause' | 'revoke' | 'revoke_key' | 'stop_run';

export interface MadeStop {
  /** Absent if a failover has lost what was to be stopped. */
  readonly recall?: Recall | undefined;
  readonly span: Span;
  /** Does nothing for a revocation, or a run's stop. */
  readonly lift: (waiting: Lift) => Promise<void>;
}

/** Plays the admin who stops spending, and notes for the checker how long each stop was in force. */
export class Stops {
  readonly made: Stop[] = [];

  constructor(private readonly admin: Caller) {}

  /** The key that `revoke_key` names must have made all the payments of that mandate. For `stop_run`, `budgetId` is the run's. */
  async make(kind: StopKind, budgetId: string, keyId = ''): Promise<MadeStop> {
    const [path, liftPath] = {
      freeze: ['/v1/freeze', '/v1/unfreeze'],
      pause: [`/v1/mandates/${budgetId}/pause`, `/v1/mandates/${budgetId}/resume`],
      revoke: [`/v1/mandates/${budgetId}/revoke`],
      revoke_key: [`/v1/keys/${keyId}/revoke`],
      stop_run: [`/v1/runs/${budgetId}/stop`],
    }[kind] as [string, string?];
    const {
      body: { recall },
      span,
    } = await this.admin.send<{ recall?: Recall }>('POST', path, {});
    const isConfirmed = recall?.confirmed ?? false;
    const stop: Stop = {
      kind,
      budgetId: kind === 'freeze' ? undefined : budgetId,
      isConfirmed,
      span,
      liftedAtMs: Infinity,
    };
    if (recall) this.made.push(stop);
    const lift = async (waiting: Lift): Promise<void> => {
      if (!liftPath) return;
      stop.liftedAtMs = performance.now();
      await this.admin.send('POST', liftPath, { waiting });
    };
    return { recall, span, lift };
  }
}
