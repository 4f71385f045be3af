export * from './task.js';
export * from './task-thread.js';
