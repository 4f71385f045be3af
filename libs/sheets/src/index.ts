export * from './formats.js';
export * from './sheet.js';
