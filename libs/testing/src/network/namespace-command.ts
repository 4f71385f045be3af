// Runs inside a new network namespace, and keeps it alive. Unix sockets cross namespaces, so they carry its few ports.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { bridgeTo } from './bridge.js';

const [folder = '', ip = '', inward = '', ...outward] = process.argv.slice(2);
execFileSync(ip, ['link', 'set', 'lo', 'up']);
await once(bridgeTo({ host: '127.0.0.1', port: Number(inward) }).listen(join(folder, inward)), 'listening');
for (const port of outward)
  await once(bridgeTo({ path: join(folder, port) }).listen(Number(port), '127.0.0.1'), 'listening');
console.log('ready');
