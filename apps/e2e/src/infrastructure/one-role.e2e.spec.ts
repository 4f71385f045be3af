import { describeWith, eventually, TEST_POSTGRES } from '#testing';
import { startMockAws, WORKLOAD_TOKEN, type MockAws } from './aws.fixture.js';
import { objectionsIn, ServeAll } from './serve-all.fixture.js';

describeWith({ Postgres: TEST_POSTGRES })('one process with one database role', () => {
  let outlay: ServeAll;
  let aws: MockAws;

  beforeAll(async () => {
    [outlay, aws] = await Promise.all([
      ServeAll.install({ OUTLAY_SIMULATOR_WEBHOOK_EVENTS: 'PAYMENT.PAYOUTS-ITEM.*,CUSTOMER.DISPUTE.*' }),
      startMockAws(),
    ]);
    Object.assign(outlay.settings, {
      OUTLAY_LEDGER_ANCHOR: `${aws.url}/anchors/test`,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_WEB_IDENTITY_TOKEN_FILE: undefined,
      AWS_CONTAINER_CREDENTIALS_RELATIVE_URI: undefined,
      AWS_CONTAINER_CREDENTIALS_FULL_URI: `${aws.url}/credentials`,
      AWS_CONTAINER_AUTHORIZATION_TOKEN: WORKLOAD_TOKEN,
    });
    await outlay.start();
  });

  afterAll(async () => {
    await outlay?.stop();
    aws?.close();
  });

  it("migrates by itself, survives a kill, and anchors with a container's credentials, which it renews", async () => {
    const agent = await outlay.newAgent();
    await eventually(() => expect(aws.writtenWith.size).toBeGreaterThan(0));
    expect((await agent.pay('6.40', {}, { wait: 60 })).body.status).toBe('paid');
    await eventually(() => expect(new Set(aws.writtenWith.values()).size).toBeGreaterThan(1));
    await outlay.crashAndRestart();
    expect(await agent.budget()).toMatchObject({ spent: '6.40' });
    expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true });
  });

  it('has the doctor name missing events, and a webhook that the spending app lacks', async () => {
    const [subscribed, misnamed] = await Promise.all([
      outlay.doctor(['payment-executor']),
      outlay.doctor(['payment-executor'], { OUTLAY_PAYPAL_WEBHOOK_ID: 'ANOTHER' }),
    ]);
    expect(objectionsIn(subscribed)).toEqual([
      expect.stringMatching(/^warning webhook: \w+ is not subscribed to PAYMENT.CAPTURE.COMPLETED/),
    ]);
    expect(objectionsIn(misnamed)).toEqual(['failed webhook: The spending app has no webhook ANOTHER.']);
  });

  it('names every wrong setting at once, and takes no bucket without credentials', async () => {
    const { status, stderr } = await outlay.beside(['serve', 'all'], {
      OUTLAY_HOLD_SECONDS: 'long',
      AWS_CONTAINER_CREDENTIALS_FULL_URI: undefined,
    });
    expect(status).toBe(2);
    expect(stderr).toMatch(/OUTLAY_HOLD_SECONDS[^]*workload identity/);
  });
});
