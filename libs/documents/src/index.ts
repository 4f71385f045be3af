export * from './read.js';
export * from './unreadable.js';
