import { createHash } from 'node:crypto';
import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { RECONCILIATION_LIMITS, STATEMENT_TOO_LARGE } from '#contracts';
import { Problem } from '#service';

export interface Upload {
  readonly path: string;
  /** Holds the file, and is removed with whatever else is put there. */
  readonly folder: string;
  readonly sha256: string;
}

async function save(body: Readable, path: string): Promise<string> {
  const hash = createHash('sha256');
  let size = 0;
  const file = await open(path, 'wx', 0o600);
  try {
    // Destroying the request would close the connection that the refusal needs.
    for await (const chunk of body.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > RECONCILIATION_LIMITS.statementBytes) throw Problem.tooLarge(STATEMENT_TOO_LARGE);
      hash.update(chunk);
      await file.appendFile(chunk);
    }
  } catch (error) {
    throw body.errored ? Problem.invalidField('body', 'was cut off') : error;
  } finally {
    body.resume();
    await file.close();
  }
  if (size === 0) throw Problem.invalidField('body', "is empty; send the file's bytes");
  return hash.digest('hex');
}

/** Keeps the body in a temporary file for as long as `use` runs. A zip can only be read from its end. */
export async function withUpload<Result>(
  body: Readable,
  use: (upload: Upload) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'outlay-statement-'));
  const path = join(folder, 'upload');
  try {
    return await use({ path, folder, sha256: await save(body, path) });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
