import type { Actor } from '#contracts';

/**
 * A root mandate's stream bears its id and holds all that happens under it, so its lock guards the budgets of the
 * mandate, its amendments and its tasks. These are the other streams.
 */
export const DEPLOYMENT_STREAM = 'deployment';

/** For what a caller does under no mandate of its own. */
export const callerStream = (name: string): string => `caller/${name}`;

/** Apart from the caller's other stream, whose lock a batch of everybody's decisions may need. */
export const inlineCheckStream = (name: string): string => `checks/${name}`;

export const documentStream = (id: string): string => `document/${id}`;

export const isCallerStream = (stream: string): boolean => /^(caller|checks)\//.test(stream);

export const POLICY_ACTOR: Actor = { id: 'mandate-policy', name: 'mandate-policy', role: 'system' };
