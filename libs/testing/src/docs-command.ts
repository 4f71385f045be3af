import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun } from './child.js';
import { OUTLAY_BIN } from './outlay/command.js';
import { PROJECT_ROOT } from './scratch.js';

const GENERATED = /(?<=<!-- prettier-ignore-start -->\n)[^]*(?=<!-- prettier-ignore-end -->)/;

const file = join(PROJECT_ROOT, 'docs/settings.md');
const settings = await mustRun(process.execPath, [OUTLAY_BIN, 'settings']);
writeFileSync(
  file,
  readFileSync(file, 'utf8').replace(GENERATED, () => `\n${settings}`),
);
