import type { LedgerReport } from '#contracts';
import { isBundleHead, isNewerBundle, verifyBundle } from '../bundle.js';
import { FormatError } from '../note.js';
import { ExportVerifier, type VerifyOptions } from './export-verifier.js';

const MAX_BUNDLE_CHARS = 64 * 1024 * 1024;
const MAX_UNRECOGNISED_LINES = 1_000;
const NOT_AN_EXPORT = 'is not a ledger export or a trace bundle: it has no record on a line of its own';

interface Reader {
  add(lines: readonly string[]): Promise<void> | void;
  finish(): Promise<LedgerReport> | LedgerReport;
}

/** Verifies an export or a trace bundle, whichever the lines are. Throws `FormatError` when they are neither. */
export async function verifyLines(
  batches: AsyncIterable<readonly string[]> | Iterable<readonly string[]>,
  options: VerifyOptions,
): Promise<LedgerReport> {
  let reader: Reader | undefined;
  let blankLines = 0;
  for await (const lines of batches) {
    const head = lines.find((line) => line !== '');
    if (head !== undefined)
      reader ??= isBundleHead(head) ? bundleReader(head, options) : exportReader(options);
    if (!reader) blankLines += lines.length;
    for (; reader && blankLines > 0; blankLines--) await reader.add(['']);
    await reader?.add(lines);
  }
  if (!reader) throw new FormatError('is empty');
  return reader.finish();
}

function exportReader(options: VerifyOptions): Reader {
  const verifier = new ExportVerifier(options);
  let unrecognised = 0;
  return {
    async add(lines) {
      await verifier.add(lines);
      if (!verifier.recognises && (unrecognised += lines.filter(Boolean).length) >= MAX_UNRECOGNISED_LINES)
        throw new FormatError(NOT_AN_EXPORT);
    },
    finish() {
      if (!verifier.recognises) throw new FormatError(NOT_AN_EXPORT);
      return verifier.finish();
    },
  };
}

function bundleReader(head: string, { keys, anchor, kept, witnesses }: VerifyOptions): Reader {
  if (isNewerBundle(head))
    throw new FormatError(
      'is a trace bundle that was written by a newer release of Outlay; verify it with that release',
    );
  if (anchor || kept?.length)
    throw new FormatError(
      'is a trace bundle; only an export can be compared with a kept checkpoint or an anchor',
    );
  const lines: string[] = [];
  let chars = 0;
  return {
    add(more) {
      for (const line of more) {
        lines.push(line);
        // Each line counts for more than its text, so that blank ones fill the limit too.
        if ((chars += line.length + 64) > MAX_BUNDLE_CHARS)
          throw new FormatError('is too large for a trace bundle');
      }
    },
    finish: () => verifyBundle(lines, keys, witnesses),
  };
}
