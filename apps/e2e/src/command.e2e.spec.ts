import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, officeTerms, runOutlay, SingleProcessOutlay } from '#testing';

let outlay: SingleProcessOutlay;
beforeAll(async () => {
  outlay = await SingleProcessOutlay.start(undefined);
});
afterAll(() => outlay?.stop());

const inFolder = (name) => join(outlay.folder, name);
function saved(name, content) {
  writeFileSync(inFolder(name), content);
  return inFolder(name);
}

describe('starting', () => {
  it('keeps access.json private', () => {
    expect(statSync(inFolder('data/access.json')).mode & 0o777).toBe(0o600);
  });

  it('refuses a second outlay up on the same folder, and leaves the first alone', async () => {
    const { status, stderr } = await runOutlay(['up', '--data', inFolder('data'), '--port', '0']);
    expect([status, stderr]).toEqual([
      1,
      expect.stringContaining(`in use by another outlay, process ${outlay.process.pid}`),
    ]);
    expect((await runOutlay(['mandate', 'list', '--data', inFolder('data')])).status).toBe(0);
  });

  it('names every missing or wrong setting, without quoting a secret', async () => {
    const { status, stderr } = await runOutlay(['serve', 'payment-executor'], {
      OUTLAY_PORT: 'eighty',
      OUTLAY_SIGNING_KEY: 'hunter2',
    });
    expect(status).toBe(2);
    for (const name of ['DATABASE_URL', 'KAFKA_BROKERS', 'PORT', 'SIGNING_KEY', 'PAYPAL_CLIENT_SECRET'])
      expect(stderr).toContain(`OUTLAY_${name} `);
    expect(stderr).not.toContain('hunter2');
  });

  it('refuses live PayPal on PGlite', async () => {
    const { status, stderr } = await runOutlay(['up', '--data', inFolder('live')], {
      OUTLAY_PAYPAL_ENVIRONMENT: 'live',
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining('Live PayPal is refused on PGlite')]);
  });
});

describe('signing offline', () => {
  const sign = (file, key = 'treasury.key') => runOutlay(['mandate', 'sign', file, '--key', inFolder(key)]);
  const register = async (file) =>
    JSON.parse((await outlay.run('mandate', 'register', file, '--json')).stdout);
  const payloadOf = ({ stdout }) => JSON.parse(Buffer.from(stdout.split('.')[1], 'base64url').toString());
  const YAML = `agent: buyer
currency: EUR
maxPerPayment: 40.10
maxTotal: 100.00
payees:
  - { id: 007, name: Café Süd, rail: payout, account: shop@example.com }
audiences: [office]
intents: [purchase]
validFrom: 2020-01-01T00:00:00Z
validUntil: 2100-01-01T00:00:00Z
requireEvidence: no
`;

  beforeAll(() => runOutlay(['keygen', '--out', inFolder('treasury.key'), '--algorithm', 'ES256']));

  it('registers only from an added issuer, never revives, and outlives the issuer', async () => {
    const terms = saved('terms.json', JSON.stringify(officeTerms('signed-buyer')));
    const [first, second] = [
      saved('1.jws', (await sign(terms)).stdout),
      saved('2.jws', (await sign(terms)).stdout),
    ];
    expect(readFileSync(first, 'utf8')).not.toBe(readFileSync(second, 'utf8'));
    expect((await outlay.run('mandate', 'register', first)).stderr).toContain(
      'not signed by a trusted issuer',
    );

    const issuer = JSON.parse(
      (await outlay.run('issuer', 'add', 'treasury', inFolder('treasury.key.pub'), '--json')).stdout,
    );
    const mandate = await register(first);
    const kept = await register(
      saved('3.jws', (await sign(saved('kept.json', JSON.stringify(officeTerms('kept'))))).stdout),
    );
    expect((await outlay.run('mandate', 'revoke', mandate.id)).stdout).toContain('is revoked');
    for (const file of [first, second])
      expect(await register(file)).toMatchObject({ id: mandate.id, status: 'revoked', issuer: 'treasury' });

    await outlay.admin.must('POST', `/v1/issuers/${issuer.id}/retire`);
    expect((await outlay.run('mandate', 'register', first)).status).toBe(1);
    expect(
      (await new Agent(await outlay.keyFor('agent', 'kept'), kept).pay('1.00', {}, { wait: 30 })).status,
    ).toBe(201);
    expect((await outlay.run('mandate', 'show', kept.id)).stdout).toContain('98.98 of 100.00 EUR remains');
  });

  it.each(['shopping', 'refunds', 'suppliers'])('has a %s template that registers as it is', async (name) => {
    const file = saved(`${name}.yaml`, (await runOutlay(['mandate', 'template', name])).stdout);
    expect(await register(file)).toMatchObject({ status: 'active' });
  });

  it('reads terms as people save them, and never through a float', async () => {
    const clean = payloadOf(await sign(saved('clean.yaml', YAML)));
    expect(clean).toMatchObject({
      maxPerPayment: '40.10',
      payees: [{ id: '007', name: 'Café Süd' }],
      requireEvidence: false,
    });
    const { deployment: _deployment, ...terms } = clean;
    const forms = [
      `\ufeff---\n${YAML}`.replaceAll('\n', '\r\n'),
      Buffer.from(`\ufeff${YAML}`, 'utf16le'),
      `// Paper\n${JSON.stringify(terms, null, '\t').replace('"40.10"', '40.10').replace(/\n\}$/, ',\n}')}`,
    ];
    for (const form of forms) expect(payloadOf(await sign(saved('form', form)))).toEqual(clean);
  });

  it.each([
    [`${YAML}maxTotal: 900.00\n`, 'maxTotal is given twice, again on line 12'],
    [`${YAML}aprovalAbove: 5\n`, 'aprovalAbove is not a known field'],
    [YAML.replace('40.10', '40,10'), 'maxPerPayment must be a decimal string'],
    [Buffer.from(YAML, 'latin1'), 'Save it as UTF-8'],
    ['', 'is empty'],
  ])('refuses a faulty file and names the cause: %#', async (content, cause) => {
    expect(await sign(saved('faulty.yaml', content))).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  });
});

it("prints a caller's text as text", async () => {
  await outlay.admin.must('POST', '/v1/mandates', officeTerms('x', { agent: 'red\u001b[31m\nline' }));
  expect((await outlay.run('mandate', 'list')).stdout).toContain('red\\u001b[31m\\u000aline');
});

it('rebuilds projections from events, with progress', async () => {
  const agent = await outlay.newAgent();
  const { body } = await agent.pay('6.40', {}, { key: 'k', wait: 30 });
  const person = { name: 'dana', roles: ['approver', 'finance'], groups: ['board'] };
  const { key } = await outlay.admin.must('POST', '/v1/keys', person);
  expect(await outlay.process.stop()).toBe(0);
  for (const service of ['gateway', 'mandate-policy']) {
    expect(await runOutlay(['rebuild', service, '--data', inFolder('data')])).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/Events applied: \d+ of \d+/),
    });
  }
  await outlay.start();
  expect(await outlay.admin.withKey(key).must('GET', '/v1/me')).toMatchObject(person);
  expect((await agent.pay('6.40', {}, { key: 'k' })).body).toEqual(body);
  expect(await agent.budget()).toMatchObject({ spent: '6.40' });
});
