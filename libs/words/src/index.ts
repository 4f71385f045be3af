export * from './events.js';
export * from './figures.js';
export * from './holds.js';
export * from './labels.js';
export * from './limits.js';
export * from './proof.js';
export * from './standing.js';
export * from './terms.js';
