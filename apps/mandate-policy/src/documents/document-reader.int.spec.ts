import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { pdfOf } from '#documents/sample';
import { PROJECT_ROOT, swollen } from '#testing';
import { TaskThread } from '#threads';
import { READING_LIMITS } from './document-reader.js';

const TASK = pathToFileURL(join(PROJECT_ROOT, 'apps/mandate-policy/dist/documents/reading.task.js'));
const AMPLE_MS = 120_000;

it(
  'stops reading a PDF that swells at the limit of memory, however slow the machine is',
  async () => {
    const thread = new TaskThread(TASK, { ...READING_LIMITS, timeMs: AMPLE_MS });
    await expect(thread.run(swollen(pdfOf([])), { signal: new AbortController().signal })).rejects.toThrow(
      'more than the limit of 320 MiB of memory',
    );
  },
  2 * AMPLE_MS,
);
