import { EnvHttpProxyAgent, request } from 'undici';

const MAX_BYTES = 64 * 1024;
const TIMEOUT_MS = 5_000;

/** A small file, or undefined if there is none. It follows no redirect. */
export async function download(url: string, mayUseProxy: boolean): Promise<Buffer | undefined> {
  const dispatcher = new EnvHttpProxyAgent({
    maxResponseSize: MAX_BYTES,
    ...(mayUseProxy ? {} : { noProxy: '*' }),
  });
  try {
    const { statusCode, body } = await request(url, { dispatcher, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const bytes = Buffer.from(await body.arrayBuffer());
    if (statusCode === 404) return undefined;
    if (statusCode !== 200) throw new Error(`${new URL(url).host} answered ${statusCode}`);
    return bytes;
  } finally {
    await dispatcher.destroy();
  }
}
