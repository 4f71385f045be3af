export * from './client.js';
export * from './replies.js';
export * from './reports.js';
export * from './requests.js';
export * from './resources.js';
export * from './settings.js';
export type { NoteText } from './note.js';
export type { Grant } from './token.js';
export * from './search-window.js';
