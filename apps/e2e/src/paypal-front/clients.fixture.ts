// Runs in a network namespace, with `apps/e2e/paypal-clients` as its folder. It prints what each client was told.
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';

const require = createRequire(`${process.cwd()}/`);
const { gateway, adminKey, payouts, toolkit, server } = JSON.parse(process.env.SETUP);

async function approve(id) {
  const headers = { authorization: `Bearer ${adminKey}` };
  await fetch(`${gateway}/v1/payments/${id}/approve`, { method: 'POST', headers });
}

/** Each client gives `spend(amount, key)` and `read(id)`, which answer with an id and a status, or with an error's text. */
async function play({ spend, read }) {
  const endOf = async ({ id }) => {
    for (let status; ; await sleep(100))
      if (!/PENDING|PROCESSING/.test((status = await read(id)))) return status;
  };
  const [first, retry, refused, held] = [
    await spend('6.4', 'first'),
    await spend('6.4', 'first'),
    await spend('41.00', 'second'),
    await spend('30.00', 'third'),
  ];
  const whileHeld = await read(held.id);
  await approve(held.id);
  return { first, firstEnd: await endOf(first), retry, refused, held, whileHeld, heldEnd: await endOf(held) };
}

function payoutsSdk({ clientId, secret, receiver }) {
  const { core, payouts: requests } = require('@paypal/payouts-sdk');
  const client = new core.PayPalHttpClient(new core.PayPalEnvironment(clientId, secret, `${gateway}/paypal`));
  return {
    cancel: (id) => client.execute(new requests.PayoutsItemCancelRequest(id)).catch(({ message }) => message),
    async spend(value, key) {
      const items = [{ recipient_type: 'EMAIL', receiver, amount: { currency: 'EUR', value } }];
      const request = new requests.PayoutsPostRequest();
      request.requestBody({ sender_batch_header: { sender_batch_id: key }, items });
      return client.execute(request).then(
        ({ result: { batch_header: header } }) => ({
          id: header.payout_batch_id,
          status: header.batch_status,
        }),
        ({ statusCode, message }) => ({ status: statusCode, error: message }),
      );
    },
    read: async (id) =>
      (await client.execute(new requests.PayoutsGetRequest(id))).result.items[0].transaction_status,
  };
}

function agentToolkit({ clientId, secret, captureId }) {
  const { PayPalAgentToolkit } = require('@paypal/agent-toolkit/ai-sdk');
  const actions = { payments: { createRefund: true, getRefunds: true }, disputes: { create: true } };
  const configuration = { actions, context: { sandbox: true } };
  const tools = new PayPalAgentToolkit({ clientId, clientSecret: secret, configuration }).getTools();
  // Through the tool's own schema, as a model's call goes.
  const call = async (name, input) =>
    JSON.parse(await tools[name].execute(tools[name].parameters.parse(input)));
  return {
    call,
    async spend(value) {
      const amount = { currency_code: 'EUR', value };
      const { id, status, message } = await call('create_refund', { capture_id: captureId, amount });
      return { id, status, error: message };
    },
    read: async (id) => (await call('get_refund', { refund_id: id })).status,
  };
}

function serverSdk({ clientId, secret, captureId }) {
  const { Client, PaymentsController } = require('@paypal/paypal-server-sdk');
  const credentials = { oAuthClientId: clientId, oAuthClientSecret: secret };
  const payments = new PaymentsController(
    new Client({ clientCredentialsAuthCredentials: credentials, environment: 'Production' }),
  );
  return {
    capture: async () => (await payments.getCapturedPayment({ captureId })).result.status,
    spend: (value, paypalRequestId) =>
      payments
        .refundCapturedPayment({
          captureId,
          paypalRequestId,
          body: { amount: { currencyCode: 'EUR', value } },
        })
        .then(
          ({ result: { id, status } }) => ({ id, status }),
          (error) => ({ status: error.statusCode, error: error.result?.message ?? error.message }),
        ),
    read: async (refundId) => (await payments.getRefund({ refundId })).result.status,
  };
}

const clients = [payoutsSdk(payouts), agentToolkit(toolkit), serverSdk(server)];
const [byPayouts, byToolkit, byServer] = await Promise.all(clients.map(play));
const dispute = await clients[1].call('accept_dispute_claim', { dispute_id: 'PP-D-1', note: 'ok' });
const cancel = await clients[0].cancel(byPayouts.first.id);
console.log(
  JSON.stringify({ byPayouts, byToolkit, byServer, cancel, dispute, capture: await clients[2].capture() }),
);
