export * from './canonical-json.js';
export * from './check-ahead.js';
export * from './hash.js';
export * from './keys.js';
export { fromCompactJws, isSignedBy, signText, toCompactJws, type SignedText } from './signature.js';
export * from './strict-json.js';
