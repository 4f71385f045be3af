import type { DocumentContent } from '#contracts';
import { readDocument, Unreadable } from '#documents';
import { serveTask } from '#threads';

export type Reading = (DocumentContent & { text: string }) | Pick<Unreadable, 'reason' | 'message'>;

serveTask<Uint8Array, never, Reading>(async ({ buffer, byteOffset, length }) => {
  try {
    return await readDocument(Buffer.from(buffer, byteOffset, length));
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return { reason: error.reason, message: error.message };
  }
});
