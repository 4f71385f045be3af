import {
  CHROMIUM,
  Agent,
  describeWith,
  launchBrowser,
  officeTerms,
  startOutlay,
  until,
  type Api,
  type Outlay,
} from '#testing';
import { Visitor } from './console.fixture.js';
import { IdentityProvider } from './identity-provider.fixture.js';
import { activityFile, Books } from './reconciliation.fixture.js';
import { sendRun } from './runs/runs.fixture.js';

const PUBLIC_URL = 'https://outlay.example.com';
const MCP_SCOPE = `${PUBLIC_URL}/mcp/pay`;
const CHAT = 'https://chat.example.com';
let provider: IdentityProvider, outlay: Outlay;
let ada: Api, ben: Api, root: Api;

beforeAll(async () => {
  provider = await IdentityProvider.listen();
  outlay = await startOutlay({
    settings: {
      ...provider.settings,
      OUTLAY_SEPARATE_DUTIES: 'true',
      OUTLAY_PUBLIC_URL: PUBLIC_URL,
      OUTLAY_MCP_SCOPE: MCP_SCOPE,
      OUTLAY_MCP_ORIGINS: `${CHAT}/`,
    },
  });
  await provider.serve(outlay.access.url);
  [ada, ben, root] = await Promise.all(['ada', 'ben', 'root'].map((person) => signedIn(person)));
});
afterAll(async () => {
  await outlay?.stop();
  provider?.stop();
});

const signedIn = async (person, claims?) => outlay.admin.withKey(await provider.tokenFor(person, claims));
const keyBy = async (maker: Api, name, role) =>
  maker.withKey((await maker.must('POST', '/v1/keys', { name, role })).key);
const payeeNamed = (id) => ({
  id,
  name: id,
  rail: 'payout',
  account: `${id}@example.com`,
  groups: ['suppliers'],
});
const refusal = (words) => ({ status: 403, detail: expect.stringContaining(words) });

it('knows a person by name, subject, roles and groups, and records the role that they acted in', async () => {
  expect(await ada.must('GET', '/v1/me')).toEqual({
    id: 'oidc:ada',
    name: 'Ada Lovelace',
    role: 'finance',
    roles: ['finance', 'approver'],
    groups: ['staff', 'finance'],
  });
  const { body: held } = await (await outlay.newAgent({ approvalAbove: '1.00' })).pay('2.00');
  const { review } = await ada.must('POST', `/v1/payments/${held.id}/approve`);
  expect(review.by).toEqual({ id: 'oidc:ada', name: 'Ada Lovelace', role: 'approver' });
});

it('lets a page of a listed origin find its scope and call /mcp, and nothing else', async () => {
  const from = (origin, path, method, headers = {}, body?) =>
    fetch(outlay.access.url + path, { method, headers: { origin, ...headers }, body });
  const asking = {
    'access-control-request-method': 'POST',
    'access-control-request-headers': 'authorization,content-type,mcp-protocol-version,mcp-method',
  };
  const allowed = ({ status, headers }) => [status, headers.get('access-control-allow-origin')];

  const preflight = await from(CHAT, '/mcp?tools=all', 'OPTIONS', asking);
  expect(allowed(preflight)).toEqual([204, CHAT]);
  expect(preflight.headers.get('access-control-allow-headers')).toBe(
    asking['access-control-request-headers'],
  );
  const challenge = await from(CHAT, '/mcp', 'POST', {}, '{}');
  expect(allowed(challenge)).toEqual([401, CHAT]);
  expect(challenge.headers.get('access-control-expose-headers')).toContain('www-authenticate');
  expect(challenge.headers.get('www-authenticate')).toContain(`scope="${MCP_SCOPE}"`);
  const metadata = await from(CHAT, '/.well-known/oauth-protected-resource/mcp', 'GET');
  expect(allowed(metadata)).toEqual([200, CHAT]);
  expect((await metadata.json()).scopes_supported).toEqual([MCP_SCOPE]);

  const key = { authorization: `Bearer ${outlay.admin.key}` };
  const list = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
  expect(allowed(await from(CHAT, '/mcp', 'POST', key, list))).toEqual([200, CHAT]);
  expect(allowed(await from('https://other.example.com', '/mcp', 'OPTIONS', asking))).toEqual([204, null]);
  expect(allowed(await from('https://other.example.com', '/mcp', 'POST', key, list))).toEqual([403, null]);
  expect(allowed(await from(CHAT, '/v1/payments', 'OPTIONS', asking))).toEqual([404, null]);
  expect(allowed(await from(CHAT, '/v1/me', 'GET', key))).toEqual([200, null]);
});

it('takes a token that was made out to /mcp there, and nowhere else', async () => {
  const { resource } = await outlay.admin.must('GET', '/.well-known/oauth-protected-resource/mcp');
  expect(resource).toBe(`${PUBLIC_URL}/mcp`);
  const client = await signedIn('ben', { aud: resource });
  expect((await client.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' })).status).toBe(200);
  expect((await client.get('/v1/me')).status).toBe(401);
});

describe('while duties are separated', () => {
  async function holdOf(name, { issuer = outlay.admin, keyMaker = outlay.admin, viaTask = false }) {
    const mandate = await issuer.must('POST', '/v1/mandates', officeTerms(name, { approvalAbove: '1.00' }));
    const agent = new Agent(await keyBy(keyMaker, name, 'agent'), mandate);
    return (await (viaTask ? await agent.openTask() : agent).pay('2.00')).body.id;
  }
  const approve = async (api: Api, id) => (await api.post(`/v1/payments/${id}/approve`)).body;
  const waitingFor = async (api: Api) => (await api.must('GET', '/v1/approvals')).items.map(({ id }) => id);

  it('no key approves, and an admin who had no hand in the payment does', async () => {
    const id = await holdOf('plain', {});
    for (const key of [outlay.admin, await outlay.keyFor('approver')])
      expect(await approve(key, id)).toMatchObject(refusal('A key cannot'));
    expect((await approve(root, id)).review.by.id).toBe('oidc:root');
  });

  const deputyOf = async (name) => keyBy(await keyBy(root, `${name}-1`, 'admin'), `${name}-2`, 'admin');
  const MADE = 'You made the key that proposed';
  it.each([
    ['issued the mandate', 'You issued its mandate', () => ({ issuer: root })],
    [
      'made the key that issued it',
      'You made the key that issued',
      async () => ({ issuer: await deputyOf('clerk') }),
    ],
    ['made the proposing key', MADE, () => ({ keyMaker: root })],
    ['made it through other keys', MADE, async () => ({ keyMaker: await deputyOf('deputy') })],
    ["made the key that opened the proposer's task", MADE, () => ({ keyMaker: root, viaTask: true })],
  ])('nobody approves who %s', async (name, reason, parts) => {
    const id = await holdOf(name.replace(/\W/g, '-'), await parts());
    expect(await approve(root, id)).toMatchObject(refusal(reason));
    expect(await waitingFor(root)).not.toContain(id);
    expect(await waitingFor(ben)).toContain(id);
    expect((await approve(ben, id)).review.by.id).toBe('oidc:ben');
  });

  it('a run is approved by nobody who asked for one of its payees, or had a hand in it otherwise', async () => {
    await ada.must('POST', '/v1/payees', payeeNamed('tutor'));
    await ben.must('POST', '/v1/payees/tutor/approve');
    const terms = officeTerms('payroll', {
      name: 'payroll',
      approvalAbove: '3.00',
      payeeGroups: ['suppliers'],
    });
    const agent = new Agent(
      await keyBy(root, 'payroll', 'agent'),
      await outlay.admin.must('POST', '/v1/mandates', terms),
    );
    const { id } = (
      await sendRun(
        agent,
        ['bookshop', 'tutor'].map((payee) => ({ payee, amount: '2.00' })),
      )
    ).body;
    const answerTo = async (api: Api) => (await api.post(`/v1/runs/${id}/approve`)).body;
    expect(await answerTo(outlay.admin)).toMatchObject(refusal('A key cannot'));
    expect(await answerTo(root)).toMatchObject(refusal(MADE));
    expect(await answerTo(ada)).toMatchObject(refusal('You asked for its payee'));
    expect(await answerTo(ben)).toMatchObject({ approvals: { given: 1 } });
  });

  it('revoking the keys, or taking another name, clears nobody', async () => {
    const deputy = await keyBy(root, 'gone', 'admin');
    const { id: keyId } = await deputy.must('GET', '/v1/me');
    const id = await holdOf('orphan', { keyMaker: deputy });
    await root.must('POST', `/v1/keys/${keyId}/revoke`);
    expect(await approve(await signedIn('root', { name: 'Someone Else' }), id)).toMatchObject(refusal(MADE));
  });

  it("someone with more keys than a header can name approves no key's payment", async () => {
    const hoarder = await signedIn('root', { sub: 'hoarder' });
    for (let nth = 0; nth < 31; nth++) await keyBy(hoarder, String(nth).padEnd(200, 'x'), 'auditor');
    expect(await approve(hoarder, await holdOf('unrelated', {}))).toMatchObject(refusal(MADE));
  });

  it('whoever asked for a payee approves neither it nor a payment to it', async () => {
    await (await keyBy(root, 'asker', 'finance')).must('POST', '/v1/payees', payeeNamed('printer'));
    expect((await root.post('/v1/payees/printer/approve')).body).toMatchObject(
      refusal('You made the key that asked'),
    );
    expect((await outlay.admin.post('/v1/payees/printer/approve')).body).toMatchObject(
      refusal('A key cannot'),
    );
    await ada.must('POST', '/v1/payees', payeeNamed('binder'));
    expect((await ada.post('/v1/payees/binder/approve')).body).toMatchObject(refusal('You asked'));
    await ben.must('POST', '/v1/payees/binder/approve');
    const agent = await outlay.newAgent({ payeeGroups: ['suppliers'], approvalAbove: '1.00' });
    const { body: held } = await agent.pay('2.00', { payee: 'binder' });
    expect(await approve(ada, held.id)).toMatchObject(refusal('You asked for its payee'));
  });

  it('the names of their keys stay out of answers, the ledger and the log', async () => {
    const ledger = await root.must('GET', '/v1/ledger/export');
    expect(JSON.stringify([await root.must('GET', '/v1/me'), ledger, outlay.logs()])).not.toContain(
      'madeKeys',
    );
  });
});

describeWith({ Chromium: CHROMIUM })('the console and the identity provider', () => {
  let browser;
  const visitors: Visitor[] = [];
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterEach(async () => {
    provider.faults = {};
    const done = visitors.splice(0);
    await Promise.all(done.map(({ page }) => page.close()));
    const mishaps = done.flatMap((visitor) => visitor.mishaps);
    expect(mishaps.filter((mishap) => !mishap.startsWith(`Asked for ${provider.url}/`))).toEqual([]);
  });
  afterAll(() => browser?.close());

  async function signIn(person, address = 'approvals', prepare?): Promise<Visitor> {
    const visitor = await Visitor.arrive(browser, outlay.access.url);
    visitors.push(visitor);
    await prepare?.(visitor);
    await visitor.open(address);
    await visitor.button('Sign in with your organisation').click();
    await visitor.page.getByRole('link', { name: person, exact: true }).click();
    return visitor;
  }
  const fact = ({ page }: Visitor, name) => page.locator(`dt:text-is("${name}") + dd`).innerText();
  const storedBy = ({ page }: Visitor) => page.evaluate(() => Object.keys(sessionStorage));

  it('let two people sign in and approve one payment', async () => {
    await outlay.admin.must('POST', '/v1/payees', payeeNamed('framer'));
    await root.must('POST', '/v1/payees/framer/approve');
    const approvals = ['finance', 'directors'].map((group) => ({
      above: '10.00',
      count: 1,
      groups: [group],
    }));
    const agent = await outlay.newAgent({ payeeGroups: ['suppliers'], approvals });
    const { body: held } = await agent.pay('31.00', { payee: 'framer' });

    const outsider = await signIn('cy', `approvals/${held.id}`);
    await outsider.button('Approve').click();
    await outsider.answer('Approve');
    await outsider.sees('You are not in a group that approves this payment');

    const first = await signIn('ada', `approvals/${held.id}`);
    await first.sees('framer@example.com');
    expect(first.page.url()).toBe(`${outlay.access.url}/#/approvals/${held.id}`);
    await first.sees('Finance, approver');
    await first.button('Approve').click();
    await first.sees('Besides you, it needs 1 person from directors.');
    await first.button('Cancel').click();
    await first.confirm('Approve');
    await first.sees('It stays held, and still needs 1 person from directors.');
    expect(await first.violations()).toEqual([]);
    expect(await outlay.transfersTo('framer@example.com')).toEqual([]);

    const second = await signIn('ben');
    const card = second.page.getByRole('article').filter({ hasText: '31.00' });
    await card.waitFor();
    expect([await fact(second, 'Approvals'), await fact(second, 'Approved by')]).toEqual([
      '1 of 2',
      'Ada Lovelace',
    ]);
    await card.getByRole('button', { name: 'Approve' }).click();
    await second.sees('It goes to PayPal at once');
    await second.page.getByRole('dialog').getByRole('button', { name: 'Approve' }).click();
    await second.sees('You approved 31.00 EUR');
    const paid = await agent.api.must('GET', `/v1/payments/${held.id}?wait=30`);
    expect(paid.approvals.by.map(({ by }) => by.id)).toEqual(['oidc:ada', 'oidc:ben']);
    expect(await outlay.transfersTo('framer@example.com')).toMatchObject([{ amount: '31.00' }]);
  });

  it.each([
    ['a wrong state', { state: 'another' }, /"state"/],
    ['another audience', { claims: { aud: 'payroll' } }, /"aud"/],
    ['an expired token', { claims: { exp: 1_000 } }, /"exp"/],
  ])('refuse %s', async (_name, faults, reason) => {
    provider.faults = faults;
    const visitor = await signIn('ada');
    await visitor.sees('You were not signed in');
    await visitor.sees(reason);
    expect(await storedBy(visitor)).toEqual([]);
  });

  it('refuse a code that was used, even with its own state and verifier', async () => {
    const keepAttempt = () => void (window.attempt = sessionStorage.getItem('outlay.sign-in'));
    const visitor = await signIn('ada', 'approvals', async ({ page }) => {
      await page.addInitScript(keepAttempt);
    });
    const { page } = visitor;
    await visitor.button('Sign out').waitFor();
    const answer = visitor.requests.find(({ searchParams }) => searchParams.has('code')).href;
    await page.evaluate(() => {
      sessionStorage.clear();
      sessionStorage.setItem('outlay.sign-in', window.attempt);
    });
    await page.goto(answer);
    await visitor.sees('The identity provider answered invalid_grant');
    await page.goto(answer);
    await visitor.sees('This tab did not begin that sign-in');
    expect(await storedBy(visitor)).toEqual([]);
  });

  it('renew a session, and end it on both sides', async () => {
    provider.faults = { tokenSeconds: 2 };
    provider.log.length = 0;
    const visitor = await signIn('ben');
    await until(() => provider.log.filter((entry) => entry === 'refresh_token').length >= 2, {
      what: 'two renewals',
    });
    expect(provider.log).not.toContain('revoked');
    await visitor.button('Sign out').click();
    await visitor.button('Yes').click();
    await visitor.button('Sign in with your organisation').waitFor();
    expect([await storedBy(visitor), provider.log.includes('revoked')]).toEqual([[], true]);

    // The provider asks again who this is.
    await visitor.button('Sign in with your organisation').click();
    await visitor.page.getByRole('link', { name: 'ada' }).click();
    await visitor.sees('Ada Lovelace');
    provider.faults = { claims: { exp: 1_000 } };
    await visitor.sees('Your session has ended');
  });
});

it('takes a second person to expect a payment, and to accept one', async () => {
  const books = new Books(outlay);
  const june = { from: '2025-06-01', to: '2025-06-30' };
  const at = '2025-06-20T10:00:00Z';
  const rows = [
    { id: 'HOSTING0000000001', at, gross: '-5.00', to: 'host@example.com' },
    { id: 'TAXI0000000000001', at, gross: '-6.00' },
  ];
  await books.upload(activityFile(...rows), { ...june, complete: 'true' });
  const adasKey = await keyBy(root, 'Ada Lovelace', 'finance');

  const { id, ...stated } = await ada.must('POST', '/v1/expected-payments', {
    ...{ name: 'Hosting', counterparty: 'host@example.com', currency: 'EUR', maxPerPayment: '5.00' },
    ...{ validFrom: june.from, validUntil: june.to, reason: 'Contract' },
  });
  expect(stated).toMatchObject({ status: 'awaiting_confirmation', use: { count: 0 } });
  const confirm = `/v1/expected-payments/${id}/confirm`;
  const accept = '/v1/reconciliation/findings/accept';
  const acceptance = {
    ids: [(await books.findingsOn(rows[1].id))[0].id],
    category: 'travel',
    note: 'A taxi',
  };
  expect((await ada.must('POST', accept, acceptance)).items).toMatchObject([
    { status: 'open', proposedAcceptance: {} },
  ]);
  for (const [path, body] of [[confirm], [accept, acceptance]])
    for (const [caller, words] of [
      [ada, 'someone else'],
      [adasKey, 'someone else'],
      [outlay.admin, 'A key cannot'],
    ])
      expect((await caller.post(path, body)).body).toMatchObject(refusal(words));
  expect((await books.report(june)).counts).toMatchObject({ unaccounted: 2 });

  await root.must('POST', confirm);
  await root.must('POST', accept, acceptance);
  const accountedFor = { by: { id: 'oidc:ada' }, confirmedBy: { id: 'oidc:root' } };
  expect(await books.report(june)).toMatchObject({
    verdict: 'accounted_for',
    outOfRegister: [{ accountedFor }, { accountedFor }],
  });
});

describeWith({ Chromium: CHROMIUM })('two people accounting for payments in the console', () => {
  let browser, first: Visitor, second: Visitor;
  beforeAll(async () => {
    browser = await launchBrowser();
    [first, second] = await Promise.all(
      [ada, root].map(({ key }) => Visitor.arrive(browser, outlay.access.url, key)),
    );
  });
  afterEach(() => expect([...first.mishaps, ...second.mishaps]).toEqual([]));
  afterAll(() => browser?.close());

  it('says what each has proposed, accepted and taken back, though replies are lost', async () => {
    const rows = [1, 2].map((nth) => ({
      id: `MEAL000000000000${nth}`,
      at: '2025-04-20T10:00:00Z',
      gross: `-${nth}.00`,
    }));
    await new Books(outlay).upload(activityFile(...rows));
    const april = 'reconciliation?from=2025-04-01&to=2025-04-30';
    await first.open(april);
    await first.page.getByLabel('Select 1.00').check();
    await first.button('Accept 1 finding').click();
    await first.fill({ Category: 'meals', Reason: 'Lunch' });
    await first.loseReplyTo('/accept');
    await first.answer('Accept');
    await first.sees('You proposed to accept 1 finding of 1.00 EUR');
    await first.sees(/Proposed by Ada Lovelace, .*: Lunch/);
    expect(await first.page.getByLabel('Select 1.00').count()).toBe(0);

    await second.open(april);
    await second.button('Select all that can be accepted').click();
    await second.button('Accept 2 findings').click();
    await second.sees('You are the second person for 1 finding of 1.00 EUR, proposed by Ada Lovelace.');
    await second.fill({ Reason: 'Receipts seen' });
    await second.answer('Accept');
    await second.sees('You accepted 1 finding of 1.00 EUR. You proposed to accept 1 finding of 2.00 EUR');

    for (const visitor of [first, second]) {
      await visitor.field('Show').selectOption('accepted');
      await visitor.sees(/Accepted by Rosa Admin, .*: Receipts seen/);
      await visitor.button('Take back').click();
      await visitor.fill({ Reason: 'It was private' });
    }
    await first.loseReplyTo('/unaccept');
    await first.answer('Take back');
    await first.sees('You took back the acceptance of 1.00 EUR');
    await second.answer('Take back');
    await second.sees('Ada Lovelace had taken back the acceptance of 1.00 EUR');
    await second.field('Show').selectOption('open');
    await second.sees(/Taken back by Ada Lovelace, .*: It was private/);
  });

  it('has the other confirm an expected payment, and says who ended it', async () => {
    await ada.must('POST', '/v1/expected-payments', {
      ...{ name: 'Rent', counterparty: 'rent@example.com', currency: 'EUR', maxPerPayment: '900' },
      ...{
        validFrom: '2026-01-01',
        validUntil: new Date(Date.now() + 30 * 86_400_000).toISOString(),
        reason: 'Lease',
      },
    });
    for (const visitor of [first, second]) await visitor.open('expected');
    await first.sees('Waits for a second person');
    expect(await first.button('Confirm').count()).toBe(0);
    await second.loseReplyTo('/confirm');
    await second.confirm('Confirm');
    await second.sees('You confirmed Rent');
    await first.button('End').click();
    await second.loseReplyTo('/end');
    await second.confirm('End');
    await second.sees('You ended Rent');
    await first.answer('End');
    await first.sees('Rosa Admin had ended Rent already');
  });
});
