import { hash } from 'node:crypto';
import { open } from 'node:fs/promises';

// The least that any verifier must do with an export.
const file = await open(process.argv[2] ?? '');
for await (const line of file.readLines()) {
  JSON.parse(line);
  hash('sha256', line);
}
