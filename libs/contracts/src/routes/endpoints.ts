// This file imports nothing, so that `outlay/client`, the command and the console can load it without zod.

/** The part of a route's entry that a caller needs at run time. */
export interface Endpoint {
  readonly method: 'GET' | 'POST' | 'DELETE';
  /** With parameters as `:id`. */
  readonly path: string;
  /** How long the work may take, where that is longer than usual. The gateway and every client wait for it. */
  readonly timeoutMs?: number;
  /** The reply is not JSON. */
  readonly isText?: boolean;
}

/** A first sync, a large import or a long report can take minutes. */
export const SLOW = { timeoutMs: 10 * 60_000 } as const;

/** The id of a mandate or a task, as against a mandate's name. */
export const MANDATE_ID = /^(man-[0-9a-f]{40}|task-[0-9A-Z]{26})$/;

/** Of an upload, and of what a zip or workbook unpacks to. */
export const STATEMENT_BYTES: number = 200 * 1024 * 1024;

export const DOCUMENT_BYTES: number = 10 * 1024 * 1024;

/** Each entry of `ROUTES` is joined with the one of the same name here. */
export const ENDPOINTS = {
  proposals: {
    pay: { method: 'POST', path: '/v1/payments' },
    check: { method: 'POST', path: '/v1/checks' },
  },
  payments: {
    list: { method: 'GET', path: '/v1/payments' },
    get: { method: 'GET', path: '/v1/payments/:id' },
    approve: { method: 'POST', path: '/v1/payments/:id/approve' },
    reject: { method: 'POST', path: '/v1/payments/:id/reject' },
    cancel: { method: 'POST', path: '/v1/payments/:id/cancel' },
    waiting: { method: 'GET', path: '/v1/approvals' },
    capture: { method: 'GET', path: '/v1/captures/:id' },
    events: { method: 'GET', path: '/v1/events' },
    text: { method: 'GET', path: '/v1/payments/:id/text' },
    erase: { method: 'POST', path: '/v1/payments/:id/erase' },
    summary: { method: 'GET', path: '/v1/summary' },
  },
  resolutions: {
    resolve: { method: 'POST', path: '/v1/payments/:id/resolve' },
  },
  runs: {
    create: { method: 'POST', path: '/v1/runs', ...SLOW },
    list: { method: 'GET', path: '/v1/runs' },
    get: { method: 'GET', path: '/v1/runs/:id' },
    items: { method: 'GET', path: '/v1/runs/:id/items' },
    results: { method: 'GET', path: '/v1/runs/:id/results', isText: true, ...SLOW },
    strike: { method: 'POST', path: '/v1/runs/:id/strike' },
    approve: { method: 'POST', path: '/v1/runs/:id/approve', ...SLOW },
    reject: { method: 'POST', path: '/v1/runs/:id/reject', ...SLOW },
    stop: { method: 'POST', path: '/v1/runs/:id/stop', ...SLOW },
    retry: { method: 'POST', path: '/v1/runs/:id/retry', ...SLOW },
    takeBack: { method: 'POST', path: '/v1/runs/:id/take-back', ...SLOW },
  },
  documents: {
    add: { method: 'POST', path: '/v1/documents', timeoutMs: 60_000 },
    get: { method: 'GET', path: '/v1/documents/:id' },
    file: { method: 'GET', path: '/v1/documents/:id/file', isText: true },
    erase: { method: 'POST', path: '/v1/documents/:id/erase' },
  },
  balance: {
    read: { method: 'GET', path: '/v1/balance' },
  },
  mandates: {
    register: { method: 'POST', path: '/v1/mandates' },
    list: { method: 'GET', path: '/v1/mandates' },
    get: { method: 'GET', path: '/v1/mandates/:id' },
    openTask: { method: 'POST', path: '/v1/mandates/:id/tasks' },
    revoke: { method: 'POST', path: '/v1/mandates/:id/revoke' },
    pause: { method: 'POST', path: '/v1/mandates/:id/pause' },
    resume: { method: 'POST', path: '/v1/mandates/:id/resume' },
  },
  backtests: {
    run: { method: 'POST', path: '/v1/backtests', ...SLOW },
  },
  payees: {
    ask: { method: 'POST', path: '/v1/payees' },
    import: { method: 'POST', path: '/v1/payees/import' },
    list: { method: 'GET', path: '/v1/payees' },
    get: { method: 'GET', path: '/v1/payees/:id' },
    approve: { method: 'POST', path: '/v1/payees/:id/approve' },
    approveMany: { method: 'POST', path: '/v1/payees/approve' },
    reject: { method: 'POST', path: '/v1/payees/:id/reject' },
    suspend: { method: 'POST', path: '/v1/payees/:id/suspend' },
    erase: { method: 'POST', path: '/v1/payees/:id/erase' },
  },
  budgets: {
    set: { method: 'POST', path: '/v1/budgets' },
    list: { method: 'GET', path: '/v1/budgets' },
    get: { method: 'GET', path: '/v1/budgets/:name' },
  },
  rates: {
    set: { method: 'POST', path: '/v1/rates' },
    list: { method: 'GET', path: '/v1/rates' },
  },
  spend: {
    report: { method: 'GET', path: '/v1/spend', ...SLOW },
  },
  freeze: {
    read: { method: 'GET', path: '/v1/freeze' },
    freeze: { method: 'POST', path: '/v1/freeze' },
    unfreeze: { method: 'POST', path: '/v1/unfreeze' },
  },
  issuers: {
    add: { method: 'POST', path: '/v1/issuers' },
    list: { method: 'GET', path: '/v1/issuers' },
    retire: { method: 'POST', path: '/v1/issuers/:id/retire' },
  },
  ap2: {
    receipt: { method: 'GET', path: '/v1/payments/:id/ap2-receipt' },
    get: { method: 'GET', path: '/v1/ap2/mandates/:id' },
    revoke: { method: 'POST', path: '/v1/ap2/mandates/:id/revoke' },
  },
  keys: {
    create: { method: 'POST', path: '/v1/keys' },
    list: { method: 'GET', path: '/v1/keys' },
    revoke: { method: 'POST', path: '/v1/keys/:id/revoke' },
    expire: { method: 'POST', path: '/v1/keys/:id/expire' },
    me: { method: 'GET', path: '/v1/me' },
    signIn: { method: 'GET', path: '/v1/sign-in' },
    receiptKeys: { method: 'GET', path: '/.well-known/jwks.json' },
  },
  notifications: {
    register: { method: 'POST', path: '/v1/notifications/receivers' },
    list: { method: 'GET', path: '/v1/notifications/receivers' },
    remove: { method: 'POST', path: '/v1/notifications/receivers/:id/remove' },
    test: { method: 'POST', path: '/v1/notifications/receivers/:id/test' },
    listDeliveries: { method: 'GET', path: '/v1/notifications/deliveries' },
  },
  mcp: {
    exchange: { method: 'POST', path: '/mcp', ...SLOW },
    noStream: { method: 'GET', path: '/mcp' },
    metadata: { method: 'GET', path: '/.well-known/oauth-protected-resource/mcp' },
  },
  trace: {
    trace: { method: 'GET', path: '/v1/trace/:reference' },
    bundle: { method: 'GET', path: '/v1/trace/:reference/bundle', isText: true },
  },
  ledger: {
    verify: { method: 'GET', path: '/v1/ledger/verify' },
    checkpoint: { method: 'GET', path: '/v1/ledger/checkpoint', isText: true },
    cosigned: { method: 'GET', path: '/v1/ledger/cosigned' },
    export: { method: 'GET', path: '/v1/ledger/export', ...SLOW, isText: true },
    proof: { method: 'GET', path: '/v1/ledger/proof/:index', isText: true },
    record: { method: 'GET', path: '/v1/ledger/records/:index' },
    consistency: { method: 'GET', path: '/v1/ledger/consistency' },
  },
  reconciliation: {
    report: { method: 'GET', path: '/v1/reconciliation', ...SLOW },
    sync: { method: 'POST', path: '/v1/reconciliation/sync', ...SLOW },
    journal: { method: 'GET', path: '/v1/reconciliation/journal', ...SLOW },
    setup: { method: 'GET', path: '/v1/reconciliation/settings' },
  },
  accounts: {
    read: { method: 'GET', path: '/v1/reconciliation/accounts' },
    set: { method: 'POST', path: '/v1/reconciliation/accounts' },
  },
  findings: {
    list: { method: 'GET', path: '/v1/reconciliation/findings' },
    read: { method: 'GET', path: '/v1/reconciliation/findings/:id' },
    explain: { method: 'POST', path: '/v1/reconciliation/findings/:id/explain' },
    accept: { method: 'POST', path: '/v1/reconciliation/findings/accept', ...SLOW },
    unaccept: { method: 'POST', path: '/v1/reconciliation/findings/unaccept', ...SLOW },
  },
  expectedPayments: {
    state: { method: 'POST', path: '/v1/expected-payments', ...SLOW },
    list: { method: 'GET', path: '/v1/expected-payments' },
    read: { method: 'GET', path: '/v1/expected-payments/:id' },
    confirm: { method: 'POST', path: '/v1/expected-payments/:id/confirm', ...SLOW },
    end: { method: 'POST', path: '/v1/expected-payments/:id/end', ...SLOW },
    withdraw: { method: 'POST', path: '/v1/expected-payments/:id/withdraw', ...SLOW },
  },
  closes: {
    close: { method: 'POST', path: '/v1/reconciliation/closes', ...SLOW },
    list: { method: 'GET', path: '/v1/reconciliation/closes', ...SLOW },
    report: { method: 'GET', path: '/v1/reconciliation/closes/:id/report', ...SLOW },
  },
  statements: {
    import: { method: 'POST', path: '/v1/statements', ...SLOW },
    preview: { method: 'POST', path: '/v1/statements/preview', ...SLOW },
    list: { method: 'GET', path: '/v1/statements' },
    read: { method: 'GET', path: '/v1/statements/:id' },
    withdraw: { method: 'POST', path: '/v1/statements/:id/withdraw', ...SLOW },
  },
  types: {
    list: { method: 'GET', path: '/v1/reconciliation/types' },
    class: { method: 'POST', path: '/v1/reconciliation/types', ...SLOW },
  },
  webhooks: {
    receive: { method: 'POST', path: '/webhooks/paypal' },
  },
} as const satisfies Record<string, Record<string, Endpoint>>;
