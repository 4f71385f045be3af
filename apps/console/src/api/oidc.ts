import * as oidc from 'openid-client';
import type { OidcClient } from '#contracts';
import type { Session } from './key-store.js';

/** A sign-in that this tab began. */
interface Attempt {
  readonly client: OidcClient;
  readonly verifier: string;
  readonly state: string;
  readonly nonce: string;
  readonly page: string;
}

const ATTEMPT_NAME = 'outlay.sign-in';
const RENEW_EARLY_SECONDS = 30;

const consoleUrl = (): string => location.origin + location.pathname;

/** RFC 8707 wants it at the token endpoint too. */
const resourceOf = ({ parameters: { resource } }: OidcClient): Record<string, string> =>
  resource ? { resource } : {};

/** The gateway takes a plain-HTTP issuer only on loopback. */
function discover({ issuer, clientId }: OidcClient): Promise<oidc.Configuration> {
  const execute = issuer.startsWith('http:') ? [oidc.allowInsecureRequests] : [];
  return oidc.discovery(new URL(issuer), clientId, undefined, oidc.None(), { execute, timeout: 10 });
}

function sessionOf(client: OidcClient, tokens: oidc.TokenEndpointResponse, before?: Session): Session {
  const { expires_in: seconds = 2 * RENEW_EARLY_SECONDS } = tokens;
  return {
    client,
    accessToken: tokens.access_token,
    refreshToken: tokens.refresh_token ?? before?.refreshToken,
    idToken: tokens.id_token ?? before?.idToken,
    renewAtMs: Date.now() + Math.max(seconds - RENEW_EARLY_SECONDS, seconds / 2) * 1_000,
  };
}

/** Leaves for the identity provider. */
export async function beginSignIn(client: OidcClient): Promise<void> {
  if (!isSecureContext) throw new Error('The console must be opened over HTTPS');
  const configuration = await discover(client);
  const [verifier, state, nonce] = [oidc.randomPKCECodeVerifier(), oidc.randomState(), oidc.randomNonce()];
  const attempt: Attempt = { client, verifier, state, nonce, page: location.hash };
  sessionStorage.setItem(ATTEMPT_NAME, JSON.stringify(attempt));
  location.assign(
    oidc.buildAuthorizationUrl(configuration, {
      ...client.parameters,
      redirect_uri: consoleUrl(),
      scope: client.scope,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      state,
      nonce,
    }),
  );
}

/** Takes the provider's answer out of the address. An attempt serves once. */
export async function finishSignIn(): Promise<Session> {
  const answer = new URL(location.href);
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT_NAME) ?? 'null') as Attempt | null;
  sessionStorage.removeItem(ATTEMPT_NAME);
  history.replaceState(null, '', location.pathname + (attempt?.page ?? ''));
  if (!attempt) throw new Error('This tab did not begin that sign-in, or has used it already');
  const { client, verifier: pkceCodeVerifier, state: expectedState, nonce: expectedNonce } = attempt;
  const checks = { pkceCodeVerifier, expectedState, expectedNonce };
  return sessionOf(
    client,
    await oidc.authorizationCodeGrant(await discover(client), answer, checks, resourceOf(client)),
  );
}

/** Null if the provider has ended the session. It throws if the provider cannot be reached. */
export async function renew(session: Session, refreshToken: string): Promise<Session | null> {
  const { client } = session;
  try {
    return sessionOf(
      client,
      await oidc.refreshTokenGrant(await discover(client), refreshToken, resourceOf(client)),
      session,
    );
  } catch (error) {
    if (error instanceof oidc.ResponseBodyError && error.status !== 429) return null;
    throw error;
  }
}

/** Or the next person at this browser would be signed in again without being asked. */
export async function endSession({ client, refreshToken, idToken }: Session): Promise<void> {
  const configuration = await discover(client);
  const { revocation_endpoint: revokes, end_session_endpoint: ends } = configuration.serverMetadata();
  // Some providers let no browser revoke, and ending the session matters more.
  if (revokes && refreshToken) await oidc.tokenRevocation(configuration, refreshToken).catch(() => undefined);
  const parameters = { post_logout_redirect_uri: consoleUrl(), ...(idToken && { id_token_hint: idToken }) };
  if (ends) location.assign(oidc.buildEndSessionUrl(configuration, parameters));
}
