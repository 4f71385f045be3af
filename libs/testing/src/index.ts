export * from './shared-data.js';
export * from './needs.js';
