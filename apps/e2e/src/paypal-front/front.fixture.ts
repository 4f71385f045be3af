import { randomUUID } from 'node:crypto';
import { PayPalOpenApi, sharedData, until } from '#testing';

const folder = sharedData('paypal-openapi');
const openApi = folder && new PayPalOpenApi(folder);

const PAYPALS_422 =
  'The requested action could not be performed, semantically incorrect, or failed business validation.';

/** The files fix a refund's 422 to one sentence, where Outlay says what to do. All else must fit them as it is. */
function faultsOf(method, path, status, body) {
  const isPayouts = path.startsWith('/v1/payments/');
  const judged = !isPayouts && status === 422 ? { ...body, message: PAYPALS_422 } : body;
  // The Payouts file has one schema for every error, and lists it under few statuses.
  const listed = isPayouts && status >= 400 ? 500 : status;
  return openApi ? openApi.faultsOfReply({ method, path }, listed, JSON.stringify(judged)) : [];
}

/** What the agent toolkit shows its model of an error. */
export const forModel = ({ body }) =>
  [body.message, ...(body.details ?? []).map((each) => each.description ?? each.issue)]
    .join(': ')
    .slice(0, 200);

export const basic = (clientId, secret) => `Basic ${Buffer.from(`${clientId}:${secret}`).toString('base64')}`;

export const item = (receiver, value, more = {}) => ({
  recipient_type: 'EMAIL',
  receiver,
  amount: { currency: 'EUR', value },
  ...more,
});

export const euros = (value) => ({ amount: { currency_code: 'EUR', value } });

export const newSale = async (outlay, amount = '30.00') => {
  const payer = `${randomUUID()}@example.com`;
  const { id } = await outlay.simulator.must('POST', '/_sim/captures', { amount, currency: 'EUR', payer });
  return { id, payer };
};

/** A PayPal client of the front. Every reply is checked against PayPal's OpenAPI files. */
export class Front {
  constructor(outlay, authorization) {
    Object.assign(this, { url: `${outlay.access.url}/paypal`, authorization });
  }

  static async of(outlay, { mandate, api }, purpose = 'office/purchase') {
    const { body } = await new Front(outlay, basic(`${mandate.id}/${purpose}`, api.key)).token();
    return new Front(outlay, `Bearer ${body.access_token}`);
  }

  async call(method, path, sent, headers = {}) {
    const response = await fetch(this.url + path, {
      method,
      headers: { authorization: this.authorization, ...headers },
      body: typeof sent === 'object' ? JSON.stringify(sent) : sent,
    });
    const { status } = response;
    const body = await response.json();
    expect(response.headers.get('content-type')).toMatch(/^application\/json/);
    expect(faultsOf(method, path, status, body)).toEqual([]);
    return { status, body };
  }

  token(grant = 'client_credentials') {
    return this.call('POST', '/v1/oauth2/token', `grant_type=${grant}`);
  }

  pay(items, senderBatchId = randomUUID(), headers = {}) {
    const body = { sender_batch_header: { sender_batch_id: senderBatchId }, items };
    return this.call('POST', '/v1/payments/payouts?', body, headers);
  }

  refund(captureId, body, requestId) {
    const headers = requestId && { 'PayPal-Request-Id': requestId };
    return this.call('POST', `/v2/payments/captures/${captureId}/refund`, body, headers);
  }

  async get(path) {
    return (await this.call('GET', path)).body;
  }

  batchWhen({ body }, status) {
    return until(async () => {
      const batch = await this.get(`/v1/payments/payouts/${body.batch_header.payout_batch_id}`);
      return batch.batch_header.batch_status === status && batch;
    });
  }
}
