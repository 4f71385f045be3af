export * from './codes.js';
export * from './statement.js';
