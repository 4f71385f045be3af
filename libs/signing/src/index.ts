export * from './canonical-json.js';
export * from './hash.js';
export * from './keys.js';
export * from './signature.js';
export * from './strict-json.js';
