import { AwsV4Signer } from 'aws4fetch';
import { startHttpServer, type HttpServer } from '#testing';

export interface MockAws extends HttpServer {
  /** The session token that each object was written with, by its path. */
  readonly writtenWith: Map<string, string>;
}

export const WORKLOAD_TOKEN = 'token-of-the-workload';
const secretOf = (sessionToken: string): string => `secret-of-${sessionToken}`;

/**
 * Stands in for STS (`POST /`), a container's credential agent (`GET /credentials`), and a bucket that takes only what is
 * signed with their credentials. Those last so briefly that they are always due for renewal.
 */
export async function startMockAws(): Promise<MockAws> {
  const objects = new Map<string, string>();
  const writtenWith = new Map<string, string>();
  let issued = 0;
  const issue = (): Record<string, string> => {
    const token = `session-${++issued}`;
    return {
      AccessKeyId: 'TEMPORARY',
      SecretAccessKey: secretOf(token),
      SessionToken: token,
      Token: token,
      Expiration: new Date(Date.now() + 30_000).toISOString(),
    };
  };
  const server = await startHttpServer(async ({ method, url = '', headers }, body, response) => {
    if (url === '/' && new URLSearchParams(body).get('WebIdentityToken') === WORKLOAD_TOKEN) {
      const fields = Object.entries(issue()).map(([name, value]) => `<${name}>${value}</${name}>`);
      const result = `<AssumeRoleWithWebIdentityResult><Credentials>${fields.join('')}</Credentials></AssumeRoleWithWebIdentityResult>`;
      return response.end(`<AssumeRoleWithWebIdentityResponse>${result}</AssumeRoleWithWebIdentityResponse>`);
    }
    if (url === '/credentials' && headers.authorization === WORKLOAD_TOKEN)
      return response.end(JSON.stringify(issue()));
    const sessionToken = String(headers['x-amz-security-token']);
    const signed = /SignedHeaders=([^,]+)/.exec(headers.authorization ?? '')?.[1]?.split(';') ?? [];
    const signer = new AwsV4Signer({
      method,
      url: `http://${headers.host}${url}`,
      headers: signed
        .filter((name) => name !== 'host')
        .map((name): [string, string] => [name, String(headers[name])]),
      datetime: String(headers['x-amz-date']),
      ...{
        accessKeyId: 'TEMPORARY',
        secretAccessKey: secretOf(sessionToken),
        sessionToken,
        service: 's3',
        region: 'us-east-1',
      },
    });
    if ((await signer.authHeader()) !== headers.authorization) return response.writeHead(403).end();
    if (method === 'GET')
      return objects.has(url)
        ? response.end(objects.get(url))
        : response.writeHead(404).end('<Code>NoSuchKey</Code>');
    if (objects.has(url)) return response.writeHead(412).end();
    objects.set(url, body);
    writtenWith.set(url, sessionToken);
    return response.end();
  });
  return { ...server, writtenWith };
}
