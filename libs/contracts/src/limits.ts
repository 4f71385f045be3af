/** Bounds on what callers send, all well above real use. `docs/agents.md` lists them. */
export const LIMITS = {
  bodyBytes: 1024 * 1024,
  evidenceBytes: 256 * 1024,
  evidenceItems: 32,
  reasoningChars: 20_000,
  nameChars: 200,
  noteChars: 2_000,
  idempotencyKeyChars: 255,
  payees: 1_000,
  listItems: 1_000,
  periodLimits: 8,
  taskDepth: 4,
  batchActions: 1_000,
  waitSeconds: 60,
  pageItems: 500,
} as const;
