import { checkGatewaySettings } from './settings.js';

const issuer = (oidcIssuer) => ({ oidcIssuer, oidcAudience: 'outlay', oidcRoles: [], oidcScope: 'openid' });
const signIn = (url) => ({ ...issuer(url), oidcClientId: 'console' });

it.each([
  [{ separateDuties: true }, 'nobody could approve'],
  [{ oidcClientId: 'console' }, 'needs an OUTLAY_OIDC_ISSUER'],
  [signIn('http://id.example.com'), 'https://'],
  [signIn('http://localhost.example.com'), 'https://'],
  [signIn('http://localhost:x@id.example.com'), 'https://'],
  [{ ...signIn('https://id.example.com'), oidcScope: 'profile' }, 'must include openid'],
])('refuses to start with %j', (settings, reason) => {
  expect(checkGatewaySettings(settings)).toEqual([expect.stringContaining(reason)]);
});

it.each([
  issuer('kubernetes/serviceaccount'),
  signIn('https://id.example.com/acme'),
  signIn('http://127.0.0.1:8080'),
])('starts with %j', (settings) => expect(checkGatewaySettings(settings)).toEqual([]));
