export * from './codes.js';
export { STATEMENT_LIMITS } from './limits.js';
export * from './read.js';
export * from './statement.js';
