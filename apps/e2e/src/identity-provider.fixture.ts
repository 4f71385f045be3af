import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import Provider from 'oidc-provider';

const RESOURCE = 'urn:outlay:api';

/** As Keycloak and others put them in an access token. */
const PEOPLE = {
  ada: { name: 'Ada Lovelace', realm_access: { roles: ['books', 'approve'] }, teams: 'staff finance' },
  ben: { name: 'Ben Okri', realm_access: { roles: ['approve'] }, teams: 'staff directors' },
  cy: { name: 'Cy Twombly', realm_access: { roles: ['approve'] }, teams: 'staff' },
  root: { name: 'Rosa Admin', realm_access: { roles: ['operate'] }, teams: 'finance directors' },
};

/** A real OpenID provider on loopback. Its pages are ours, because its stock ones load a font from the web. */
export class IdentityProvider {
  /** Set by a test, to make the provider misbehave. */
  faults: { state?: string; claims?: object; tokenSeconds?: number } = {};
  /** The type of each grant that succeeded, and `revoked` for each that was withdrawn. */
  readonly log: string[] = [];

  private constructor(
    private readonly server,
    private readonly key,
    readonly url: string,
  ) {}

  static async listen(): Promise<IdentityProvider> {
    const server = createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { privateKey } = await generateKeyPair('RS256', { extractable: true });
    return new IdentityProvider(server, privateKey, `http://127.0.0.1:${server.address().port}`);
  }

  get settings(): Record<string, string> {
    const rule = (value, role) => ({ claim: 'realm_access.roles', value, role });
    return {
      OUTLAY_OIDC_ISSUER: this.url,
      OUTLAY_OIDC_AUDIENCE: 'outlay',
      OUTLAY_OIDC_CLIENT_ID: 'console',
      OUTLAY_OIDC_PARAMETERS: `resource=${RESOURCE}`,
      OUTLAY_OIDC_ROLES: JSON.stringify([
        rule('books', 'finance'),
        rule('approve', 'approver'),
        rule('operate', 'admin'),
      ]),
      OUTLAY_OIDC_ADD_ROLES: 'true',
      OUTLAY_OIDC_NAME_CLAIM: 'name',
      OUTLAY_OIDC_GROUPS_CLAIM: 'teams',
      OUTLAY_OIDC_SPACE_SEPARATED_CLAIMS: 'teams',
    };
  }

  /** What signing in would give, without a browser. */
  tokenFor(person: keyof typeof PEOPLE, claims: object = {}): Promise<string> {
    return new SignJWT({ iss: this.url, aud: 'outlay', sub: person, ...PEOPLE[person], ...claims })
      .setExpirationTime('1h')
      .setProtectedHeader({ alg: 'RS256' })
      .sign(this.key);
  }

  /** The console's address is known only once Outlay runs. */
  async serve(consoleUrl: string): Promise<void> {
    const provider = new Provider(this.url, {
      jwks: { keys: [await exportJWK(this.key)] },
      cookies: { keys: ['for this test only'], long: { sameSite: 'lax' } },
      clients: [
        {
          client_id: 'console',
          token_endpoint_auth_method: 'none',
          grant_types: ['authorization_code', 'refresh_token'],
          redirect_uris: [`${consoleUrl}/`],
          post_logout_redirect_uris: [`${consoleUrl}/`],
        },
      ],
      clientBasedCORS: (_context, origin) => origin === consoleUrl,
      pkce: { required: () => true },
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
      issueRefreshToken: () => true,
      extraTokenClaims: (_context, { accountId }) => PEOPLE[accountId],
      formats: {
        customizers: {
          jwt: (_context, _token, { payload }) => void Object.assign(payload, this.faults.claims),
        },
      },
      ttl: {
        ...Object.fromEntries(
          ['Grant', 'IdToken', 'Interaction', 'RefreshToken', 'Session'].map((name) => [name, 3_600]),
        ),
        AccessToken: () => this.faults.tokenSeconds ?? 3_600,
      },
      renderError: (context, out) => void (context.body = out),
      features: {
        devInteractions: { enabled: false },
        revocation: { enabled: true },
        resourceIndicators: {
          getResourceServerInfo: () => ({ scope: '', audience: 'outlay', accessTokenFormat: 'jwt' }),
        },
        rpInitiatedLogout: {
          logoutSource: (context, form) =>
            void (context.body = `${form}<button form="op.logoutForm" name="logout" value="yes">Yes</button>`),
        },
      },
    });
    provider.on('grant.success', (context) => this.log.push(context.oidc.params.grant_type));
    provider.on('grant.revoked', () => this.log.push('revoked'));
    provider.use(async (context, next) => {
      if (context.path.startsWith('/interaction/')) return logIn(provider, context);
      await next();
      const { state } = this.faults;
      const location = context.response.get('location');
      if (state && location) context.set('location', location.replace(/state=[^&]+/, `state=${state}`));
    });
    this.server.on('request', provider.callback());
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}

async function logIn(provider, context): Promise<void> {
  const { person: accountId } = context.query;
  if (!accountId) {
    context.body = Object.keys(PEOPLE)
      .map((person) => `<a href="?person=${person}">${person}</a>`)
      .join(' ');
    return;
  }
  const grant = new provider.Grant({ accountId, clientId: 'console' });
  grant.addOIDCScope('openid profile email');
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  context.redirect(await provider.interactionResult(context.req, context.res, result));
}
