import { exportJWK, generateKeyPair, SignJWT, type JWTPayload } from 'jose';
import { startHttpServer, type HttpServer } from '#testing';

export interface Issuer extends HttpServer {
  /** The client of each token that it gave out. */
  readonly issuedTo: string[];
  sign(claims: JWTPayload): Promise<string>;
}

export const CLIENT_SECRET = 'client-secret';

/** Discovery, keys and the client credentials grant. `name` is its public address, where that is not its own. */
export async function startIssuer(audience: string, name?: string): Promise<Issuer> {
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const keys = [{ ...(await exportJWK(publicKey)), kid: 'one', alg: 'RS256', use: 'sig' }];
  const issuedTo: string[] = [];
  const sign = (claims: JWTPayload): Promise<string> =>
    new SignJWT({ iss: name ?? server.url, aud: audience, ...claims })
      .setProtectedHeader({ alg: 'RS256', kid: 'one' })
      .setIssuedAt()
      .setExpirationTime('1h')
      .sign(privateKey);
  const server = await startHttpServer(async ({ url, headers }, body, response) => {
    if (url !== '/token')
      return response.end(
        JSON.stringify(url === '/keys' ? { keys } : { jwks_uri: `${name ?? server.url}/keys` }),
      );
    const [sub = '', secret] = atob(headers.authorization?.replace('Basic ', '') ?? '').split(':');
    if (secret !== CLIENT_SECRET || !body.includes('grant_type=client_credentials'))
      return response.writeHead(401).end();
    issuedTo.push(sub);
    return response.end(JSON.stringify({ access_token: await sign({ sub }), expires_in: 3_600 }));
  });
  return { ...server, issuedTo, sign };
}
