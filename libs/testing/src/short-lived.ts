// Preloaded into the suites' processes. They end before most of what V8 optimises has paid for its compiling.
import { setFlagsFromString } from 'node:v8';
import { isMainThread } from 'node:worker_threads';

// The flags hold for the whole process.
if (isMainThread) {
  // Optimising PGlite takes a third of its start.
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');
  // Later versions have a cheaper tier in between, and lack this flag.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=600000');
}
