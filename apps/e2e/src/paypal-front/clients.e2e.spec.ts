import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  canMakeNamespace,
  Child,
  describeWith,
  environmentWith,
  freePort,
  mustRun,
  NetworkNamespace,
  npmEnvironment,
  OUTLAY_BIN,
  PROJECT_ROOT,
  sharedOutlay,
} from '#testing';
import { newSale } from './front.fixture.js';

const CLIENTS = join(PROJECT_ROOT, 'apps/e2e/paypal-clients');
const TERMS = { approvalAbove: '20.00', repeatWindow: undefined };

describeWith({ 'a network namespace': canMakeNamespace() })("PayPal's own clients, with no way out", () => {
  let outlay, namespace, proxy, told, receivers;

  beforeAll(async () => {
    const installed = mustRun(
      'npm',
      ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'],
      {
        cwd: CLIENTS,
        env: npmEnvironment(),
      },
    );
    [outlay] = await Promise.all([sharedOutlay(), installed]);
    const { url: gateway, adminKey } = outlay.access;
    namespace = await NetworkNamespace.start(await freePort(), [Number(new URL(gateway).port)]);
    const [enter, ...inside] = [...namespace.prefix, process.execPath];
    const command = [
      OUTLAY_BIN,
      'paypal-proxy',
      '--url',
      gateway,
      '--dir',
      join(outlay.folder, 'clients-proxy'),
    ];
    proxy = new Child(enter, [...inside, ...command], { env: environmentWith({}) }, () =>
      proxy.output.includes('Answering'),
    );
    await proxy.start();
    const printed = [...proxy.output.matchAll(/^export (\w+)=(.*)$/gm)].map(([, name, value]) => [
      name,
      value,
    ]);

    const credentialsOf = ({ mandate, api }) => ({
      clientId: `${mandate.id}/office/purchase`,
      secret: api.key,
    });
    const refunder = async () => {
      const { id, payer } = await newSale(outlay, '100.00');
      const payees = [{ id: 'customers', name: 'Customers', rail: 'refund', captures: [id] }];
      return {
        ...credentialsOf(await outlay.newAgent({ ...TERMS, payees })),
        captureId: id,
        receiver: payer,
      };
    };
    const payer = await outlay.newAgent(TERMS);
    const payouts = { ...credentialsOf(payer), receiver: payer.receiver };
    receivers = { payouts, toolkit: await refunder(), server: await refunder() };
    const output = await mustRun(enter, [...inside, '--input-type=module'], {
      cwd: CLIENTS,
      env: {
        PATH: process.env.PATH,
        ...Object.fromEntries(printed),
        DO_NOT_TRACK: '1',
        SETUP: JSON.stringify({ gateway, adminKey, ...receivers }),
      },
      input: readFileSync(join(PROJECT_ROOT, 'apps/e2e/src/paypal-front/clients.fixture.ts'), 'utf8'),
      timeout: 90_000,
    });
    told = JSON.parse(output);
  }, 400_000);

  afterAll(async () => {
    await proxy?.stop();
    await namespace?.stop();
  });

  async function expectStory(story, { receiver }, paid) {
    expect(story).toMatchObject({
      firstEnd: paid,
      refused: { status: 422, error: expect.stringMatching(/Not paid.*Do not retry or split it.*40\.00/) },
      held: { status: 'PENDING' },
      whileHeld: 'PENDING',
      heldEnd: paid,
    });
    expect((await outlay.transfersTo(receiver)).map(({ amount }) => amount)).toEqual(['6.40', '30.00']);
  }

  it('@paypal/payouts-sdk spends by its base URL', async () => {
    const { first, retry } = told.byPayouts;
    await expectStory(told.byPayouts, receivers.payouts, 'SUCCESS');
    expect(retry).toEqual({
      status: 400,
      error: expect.stringContaining(`/v1/payments/payouts/${first.id}`),
    });
    expect(told.cancel).toContain('Outlay does not allow');
  });

  it('@paypal/agent-toolkit spends by the proxy, and cannot accept a dispute', async () => {
    const { first, retry } = told.byToolkit;
    await expectStory(told.byToolkit, receivers.toolkit, 'COMPLETED');
    expect(retry).toEqual({ status: 422, error: expect.stringContaining(`already made, as ${first.id}`) });
    expect(told.dispute).toMatchObject({
      status: 403,
      message: expect.stringMatching(/^Outlay does not allow/),
    });
  });

  it('@paypal/paypal-server-sdk spends by the proxy', async () => {
    await expectStory(told.byServer, receivers.server, 'COMPLETED');
    expect(told.byServer.retry).toEqual(told.byServer.first);
    expect(told.capture).toBe('PARTIALLY_REFUNDED');
  });
});
