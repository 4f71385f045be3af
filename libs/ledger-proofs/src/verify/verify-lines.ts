import type { LedgerReport } from '#contracts';
import { isBundleHead, verifyBundle } from '../bundle.js';
import { FormatError } from '../note.js';
import { ExportVerifier, type VerifyOptions } from './export-verifier.js';

const MAX_BUNDLE_CHARS = 64 * 1024 * 1024;

/** Verifies an export or a trace bundle, whichever the lines are. Throws `FormatError` when they are neither. */
export async function verifyLines(
  batches: AsyncIterable<readonly string[]> | Iterable<readonly string[]>,
  options: VerifyOptions,
): Promise<LedgerReport> {
  const verifier = new ExportVerifier(options);
  const bundle: string[] = [];
  let bundleChars = 0;
  let isBundle: boolean | undefined;
  for await (const lines of batches) {
    for (const line of lines) {
      if (line !== '') isBundle ??= isBundleHead(line);
      if (!isBundle) verifier.add(line);
      if (isBundle === false) continue;
      bundle.push(line);
      if ((bundleChars += line.length + 8) > MAX_BUNDLE_CHARS)
        throw new FormatError('is too large for a bundle');
    }
  }
  if (!isBundle) return verifier.finish();
  if (options.anchor || options.kept?.length)
    throw new FormatError(
      'is a trace bundle; only an export can be compared with a kept checkpoint or an anchor',
    );
  return verifyBundle(bundle, options.keys);
}
