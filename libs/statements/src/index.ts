export * from './balance-check.js';
export { isCode, kindOfCode, stateOfLetter, type MovementKind } from './codes.js';
export * from './held-period.js';
export { STATEMENT_LIMITS } from './limits.js';
export * from './read.js';
export { isKnownType, isRefundType, kindOfRow } from './rows/types.js';
export * from './statement.js';
export { withTables } from './files/open.js';
export type { Line, Table } from './files/table.js';
