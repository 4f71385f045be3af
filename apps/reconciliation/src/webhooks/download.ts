import { Egress } from '#service';

const MAX_BYTES = 64 * 1024;
export const TIMEOUT_MS = 5_000;

/** A small file, or undefined if there is none. It follows no redirect. */
export async function download(url: string, mayUseProxy: boolean): Promise<Buffer | undefined> {
  const egress = new Egress({ maxResponseSize: MAX_BYTES, isDirect: !mayUseProxy });
  try {
    const { statusCode, body } = await egress.request(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    const bytes = Buffer.from(await body.arrayBuffer());
    if (statusCode === 404) return undefined;
    if (statusCode !== 200) throw new Error(`${new URL(url).host} answered ${statusCode}`);
    return bytes;
  } finally {
    await egress.close();
  }
}
