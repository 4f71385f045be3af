import { parentPort } from 'node:worker_threads';
import type { Claim } from './check-ahead.js';
import { verifies } from './signature.js';

parentPort?.on('message', (claims: Claim[]) =>
  parentPort?.postMessage(
    claims.map(([text, kid, signature, key]) =>
      verifies({ text, kid, signature }, Buffer.from(key, 'base64')),
    ),
  ),
);
