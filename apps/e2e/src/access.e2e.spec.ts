import { once } from 'node:events';
import { createServer } from 'node:http';
import {
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
} from '@modelcontextprotocol/sdk/client/auth.js';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { officeTerms, startOutlay, type Outlay } from '#testing';
import { runReaches } from './runs/runs.fixture.js';

const PEOPLE = 'admin approver auditor finance';
const ALL = `${PEOPLE} agent`;

/** Written out here, and not read from the document, so that a changed role fails a test. */
const ROLES_OF = {
  'GET /healthz': 'public',
  'GET /readyz': 'public',
  'GET /.well-known/jwks.json': 'public',
  'GET /mcp': 'public',
  'POST /mcp': 'admin approver agent',
  'GET /.well-known/oauth-protected-resource/mcp': 'public',
  'GET /v1/sign-in': 'public',
  'GET /v1/me': ALL,
  'POST /v1/keys': 'admin',
  'GET /v1/keys': 'admin auditor',
  'POST /v1/keys/{id}/revoke': 'admin',
  'POST /v1/keys/{id}/expire': 'admin',
  'POST /v1/notifications/receivers': 'admin',
  'GET /v1/notifications/receivers': 'admin auditor',
  'POST /v1/notifications/receivers/{id}/remove': 'admin',
  'POST /v1/notifications/receivers/{id}/test': 'admin',
  'GET /v1/notifications/deliveries': 'admin auditor',
  'POST /v1/issuers': 'admin',
  'GET /v1/issuers': PEOPLE,
  'POST /v1/issuers/{id}/retire': 'admin',
  'POST /v1/mandates': 'admin',
  'GET /v1/mandates': ALL,
  'GET /v1/mandates/{id}': ALL,
  'POST /v1/mandates/{id}/tasks': 'admin agent',
  'POST /v1/mandates/{id}/revoke': 'admin',
  'POST /v1/mandates/{id}/pause': 'admin',
  'POST /v1/mandates/{id}/resume': 'admin',
  'POST /v1/backtests': PEOPLE,
  'POST /v1/payees': 'admin approver finance agent',
  'POST /v1/payees/import': 'admin approver finance',
  'GET /v1/payees': ALL,
  'GET /v1/payees/{id}': ALL,
  'POST /v1/payees/{id}/approve': 'admin approver',
  'POST /v1/payees/approve': 'admin approver',
  'POST /v1/payees/{id}/reject': 'admin approver',
  'POST /v1/payees/{id}/suspend': 'admin approver finance',
  'POST /v1/payees/{id}/erase': 'admin',
  'POST /v1/budgets': 'admin finance',
  'POST /v1/rates': 'admin finance',
  'GET /v1/rates': PEOPLE,
  'GET /v1/spend': PEOPLE,
  'GET /v1/budgets': PEOPLE,
  'GET /v1/budgets/{name}': PEOPLE,
  'GET /v1/freeze': PEOPLE,
  'POST /v1/freeze': 'admin finance',
  'POST /v1/unfreeze': 'admin',
  'POST /v1/payments': 'agent',
  'POST /v1/checks': 'admin approver agent',
  'GET /v1/payments': ALL,
  'GET /v1/payments/{id}': ALL,
  'GET /v1/payments/{id}/text': ALL,
  'POST /v1/payments/{id}/approve': 'admin approver',
  'POST /v1/payments/{id}/reject': 'admin approver',
  'POST /v1/payments/{id}/cancel': 'admin agent approver finance',
  'POST /v1/documents': 'admin agent approver finance',
  'GET /v1/documents/{id}': ALL,
  'GET /v1/documents/{id}/file': ALL,
  'POST /v1/documents/{id}/erase': 'admin',
  'POST /v1/runs': 'admin agent approver finance',
  'GET /v1/runs': ALL,
  'GET /v1/runs/{id}': ALL,
  'GET /v1/runs/{id}/items': ALL,
  'GET /v1/runs/{id}/results': ALL,
  'POST /v1/runs/{id}/strike': 'admin approver',
  'POST /v1/runs/{id}/approve': 'admin approver',
  'POST /v1/runs/{id}/reject': 'admin approver',
  'POST /v1/runs/{id}/stop': 'admin agent approver finance',
  'POST /v1/runs/{id}/retry': 'admin agent finance',
  'POST /v1/runs/{id}/take-back': 'admin finance',
  'GET /v1/balance': PEOPLE,
  'GET /v1/approvals': 'admin approver',
  'GET /v1/events': ALL,
  'POST /v1/payments/{id}/resolve': 'admin',
  'POST /v1/payments/{id}/erase': 'admin',
  'GET /v1/payments/{id}/ap2-receipt': ALL,
  'GET /v1/ap2/mandates/{id}': PEOPLE,
  'POST /v1/ap2/mandates/{id}/revoke': 'admin',
  'GET /v1/ledger/cosigned': PEOPLE,
  'GET /v1/summary': PEOPLE,
  'GET /v1/trace/{reference}': ALL,
  'GET /v1/trace/{reference}/bundle': ALL,
  'GET /v1/ledger/verify': PEOPLE,
  'GET /v1/ledger/checkpoint': PEOPLE,
  'GET /v1/ledger/export': PEOPLE,
  'GET /v1/ledger/proof/{index}': PEOPLE,
  'GET /v1/ledger/records/{index}': PEOPLE,
  'GET /v1/ledger/consistency': PEOPLE,
  'GET /v1/reconciliation': PEOPLE,
  'POST /v1/reconciliation/sync': 'admin finance',
  'GET /v1/reconciliation/findings': PEOPLE,
  'GET /v1/reconciliation/findings/{id}': PEOPLE,
  'POST /v1/reconciliation/findings/{id}/explain': 'admin finance',
  'POST /v1/reconciliation/findings/accept': 'admin finance',
  'POST /v1/reconciliation/findings/unaccept': 'admin finance',
  'GET /v1/reconciliation/journal': PEOPLE,
  'GET /v1/reconciliation/accounts': PEOPLE,
  'POST /v1/reconciliation/accounts': 'admin finance',
  'GET /v1/reconciliation/settings': PEOPLE,
  'POST /v1/expected-payments': 'admin finance',
  'GET /v1/expected-payments': PEOPLE,
  'GET /v1/expected-payments/{id}': PEOPLE,
  'POST /v1/expected-payments/{id}/confirm': 'admin finance',
  'POST /v1/expected-payments/{id}/end': 'admin finance',
  'POST /v1/expected-payments/{id}/withdraw': 'admin finance',
  'POST /v1/reconciliation/closes': 'admin finance',
  'GET /v1/reconciliation/closes': PEOPLE,
  'GET /v1/reconciliation/closes/{id}/report': PEOPLE,
  'GET /v1/reconciliation/types': PEOPLE,
  'POST /v1/reconciliation/types': 'admin finance',
  'GET /v1/captures/{id}': ALL,
  'POST /v1/statements': 'admin finance',
  'POST /v1/statements/preview': 'admin finance',
  'GET /v1/statements': PEOPLE,
  'GET /v1/statements/{id}': PEOPLE,
  'POST /v1/statements/{id}/withdraw': 'admin finance',
  'POST /webhooks/paypal': 'public',
};

const RATE = 40;
let outlay: Outlay;
let issuer, issuerUrl, issuerKeys;

beforeAll(async () => {
  issuerKeys = await generateKeyPair('RS256');
  const keys = [await exportJWK(issuerKeys.publicKey)];
  issuer = createServer((request, response) =>
    response.end(JSON.stringify(request.url === '/keys' ? { keys } : { jwks_uri: `${issuerUrl}/keys` })),
  );
  await once(issuer.listen(0, '127.0.0.1'), 'listening');
  issuerUrl = `http://127.0.0.1:${issuer.address().port}`;
  const roles = [
    { claim: 'sub', value: 'system:serviceaccount:agents:buyer', role: 'agent', name: 'office-buyer' },
    { claim: 'groups', value: 'controllers', role: 'finance' },
  ];
  outlay = await startOutlay({
    settings: {
      OUTLAY_RATE_PER_SECOND: String(RATE),
      OUTLAY_OIDC_ISSUER: issuerUrl,
      OUTLAY_OIDC_AUDIENCE: 'outlay',
      OUTLAY_OIDC_ROLES: JSON.stringify(roles),
    },
  });
});
afterAll(async () => {
  await outlay?.stop();
  issuer.close().closeAllConnections();
});

it("holds every route to its roles, and an agent's things to that agent", async () => {
  const owner = await outlay.newAgent();
  const payment = (await owner.pay('6.40', { reasoning: 'private' }, { wait: 30 })).body;
  const { mandateId, currency, audience, intent, payee } = owner.proposal('1.00');
  const items = [{ payee, amount: '1.00' }];
  const request = { mandateId, currency, audience, intent, name: 'Own', items };
  const run = (await owner.api.post('/v1/runs', request, { 'idempotency-key': 'own' })).body;
  await runReaches(outlay, run, { status: 'completed' });
  const callers = {
    nobody: outlay.admin.withKey(undefined),
    agent: owner.api,
    task: (await owner.openTask()).api,
    'approver finance': outlay.admin.withKey(
      (await outlay.admin.must('POST', '/v1/keys', { name: 'both', roles: ['approver', 'finance'] })).key,
    ),
    stranger: (await outlay.newAgent()).api,
    ...Object.fromEntries(
      await Promise.all(PEOPLE.split(' ').map(async (role) => [role, await outlay.keyFor(role)])),
    ),
  };
  const { paths } = await outlay.admin.must('GET', '/openapi.json');
  const routes = Object.entries(paths).flatMap(([path, operations]) =>
    Object.keys(operations).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(routes.toSorted()).toEqual(Object.keys(ROLES_OF).sort());

  const wrong = [];
  for (const route of routes) {
    const [method, template] = route.split(' ');
    const owned = {
      mandates: owner.mandate.id,
      payments: payment.id,
      runs: run.id,
      trace: payment.references[0],
    }[template.split('/')[2]];
    const path =
      template.replace(/\{\w+\}/, owned ?? '0') + (route === 'POST /v1/runs' ? '?dryRun=true' : '');
    for (const [who, api] of Object.entries(callers)) {
      const outsider = who === 'task' || who === 'stranger';
      // The body is invalid everywhere, so that a caller who is let in changes nothing. A payment that was never
      // held cannot be cancelled, so that route gets a valid one and goes on to ask whose it is. So does a run's stop.
      const { status, bytes } = await api.send(
        method,
        path,
        method === 'POST' && !/\/(cancel|stop)$/.test(path) ? { invalid: true } : undefined,
      );
      const allowed = (outsider ? ['agent'] : who.split(' ')).some((role) =>
        ROLES_OF[route].split(' ').includes(role),
      );
      const hidden = outsider && owned && template.includes('{');
      const refusal =
        ROLES_OF[route] === 'public'
          ? undefined
          : who === 'nobody'
            ? 401
            : !allowed
              ? 403
              : hidden
                ? 404
                : undefined;
      const right = refusal
        ? status === refusal
        : status < 500 && status !== 403 && (status !== 401 || ROLES_OF[route] === 'public');
      if (!right || (outsider && bytes.includes(payment.id))) wrong.push(`${route} as ${who}: ${status}`);
    }
  }
  expect(wrong).toEqual([]);
});

it('expires keys, lists them without their secret, and never extends one', async () => {
  const key = (await outlay.run('key', 'create', 'temp', 'auditor')).stdout.trim();
  const { id } = await outlay.admin.withKey(key).must('GET', '/v1/me');
  expect((await outlay.run('key', 'expire', id)).status).toBe(0);
  expect((await outlay.admin.withKey(key).get('/v1/me')).body).toMatchObject({
    status: 401,
    detail: expect.stringContaining('expired'),
  });
  expect((await outlay.run('key', 'expire', id, '2100-01-01T00:00:00Z')).stderr).toContain(
    'cannot be extended',
  );
  const { stdout } = await outlay.run('key', 'list');
  expect([stdout.includes(id), stdout.includes(key)]).toEqual([true, false]);
});

it('gives a key several roles and groups', async () => {
  const { stdout } = await outlay.run(
    'key',
    'create',
    'dana',
    'auditor,finance',
    '--group',
    'board',
    '--group',
    'New York',
  );
  const dana = outlay.admin.withKey(stdout.trim());
  const me = await dana.must('GET', '/v1/me');
  expect(me).toMatchObject({ role: 'auditor', roles: ['auditor', 'finance'], groups: ['board', 'New York'] });
  expect((await outlay.run('key', 'list')).stdout).toMatch(/dana +auditor,finance +active +board, New York/);
  expect((await dana.must('GET', '/v1/keys?role=finance&name=dana')).items).toMatchObject([me]);
});

it.each([
  [{}, 'role'],
  [{ roles: [] }, 'roles'],
  [{ role: 'agent', roles: ['approver'] }, 'roles'],
  [{ roles: ['admin', 'agent'] }, 'roles'],
  [{ role: 'agent', groups: ['board'] }, 'groups'],
  [{ role: 'approver', groups: [' board'] }, 'groups[0]'],
])('makes no key from %j', async (body, field) => {
  expect((await outlay.admin.post('/v1/keys', { name: 'x', ...body })).body).toMatchObject({
    status: 400,
    errors: [{ field }],
  });
});

it('leads the MCP SDK from a 401 to the issuer', async () => {
  const url = `${outlay.access.url}/mcp`;
  const expected = {
    resource: url,
    authorization_servers: [issuerUrl],
    scopes_supported: ['openid', 'profile', 'email'],
  };
  // A large body is refused before it is read, by other code.
  for (const body of ['{}', ' '.repeat(70_000)]) {
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(
      await fetch(url, { method: 'POST', body }),
    );
    expect(scope).toBe('openid profile email');
    expect(resourceMetadataUrl.href).toBe(`${outlay.access.url}/.well-known/oauth-protected-resource/mcp`);
  }
  expect(await discoverOAuthProtectedResourceMetadata(url)).toMatchObject(expected);
  expect((await outlay.admin.withKey(undefined).get('/v1/me')).headers['www-authenticate']).toBe('Bearer');
});

it("maps an OIDC issuer's tokens to roles", async () => {
  const tokenFor = async (claims, key = issuerKeys.privateKey) => {
    const payload = {
      iss: issuerUrl,
      aud: 'outlay',
      sub: 'system:serviceaccount:agents:buyer',
      exp: Date.now() / 1000 + 60,
      ...claims,
    };
    return outlay.admin.withKey(await new SignJWT(payload).setProtectedHeader({ alg: 'RS256' }).sign(key));
  };
  const mandate = await outlay.admin.must('POST', '/v1/mandates', officeTerms('office-buyer'));
  const task = await (await tokenFor({})).must('POST', `/v1/mandates/${mandate.id}/tasks`, { task: 't' });
  expect(await outlay.admin.withKey(task.key).must('GET', '/v1/me')).toMatchObject({
    name: 'office-buyer',
    taskId: task.id,
  });
  expect(
    await (await tokenFor({ sub: 'u1', groups: ['staff', 'controllers'] })).must('GET', '/v1/me'),
  ).toMatchObject({ name: 'u1', role: 'finance' });
  const refused = [
    await tokenFor({ aud: 'other' }),
    await tokenFor({ iss: 'https://other.example' }),
    await tokenFor({ exp: 1 }),
    await tokenFor({}, (await generateKeyPair('RS256')).privateKey),
    await tokenFor({ sub: 'unmapped' }),
  ];
  expect(await Promise.all(refused.map(async (api) => (await api.get('/v1/me')).status))).toEqual([
    401, 401, 401, 401, 403,
  ]);
});

it('slows a noisy key with 429 and Retry-After, and serves the others', async () => {
  const [noisy, quiet] = [await outlay.newAgent(), await outlay.newAgent()];
  const flood = Promise.all(Array.from({ length: 15 * RATE }, () => noisy.api.get('/v1/me')));
  expect((await quiet.pay('1.00')).status).toBe(201);
  expect((await flood).find(({ status }) => status === 429).headers['retry-after']).toBe('1');
});

it('gives an agent no more requests for opening tasks', async () => {
  const agent = await outlay.newAgent();
  const tasks = [];
  while (tasks.length < 15) tasks.push(await agent.openTask({ task: `errand-${tasks.length}` }));
  const answers = await Promise.all(
    tasks.flatMap(({ api }) => Array.from({ length: RATE }, () => api.get('/v1/me'))),
  );
  expect(answers.map(({ status }) => status)).toContain(429);
});

it('serves a docs page', async () => {
  expect((await outlay.admin.get('/docs')).body).toContain('swagger-ui');
});
