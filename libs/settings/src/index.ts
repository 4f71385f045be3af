export * from './checks.js';
export * from './read.js';
export * from './validators.js';
