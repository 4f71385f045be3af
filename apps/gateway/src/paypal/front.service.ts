import { Inject, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { API } from '#api';
import {
  INTERNAL_ROUTES,
  PAYMENT_ID,
  PAYPAL_API_HOSTS,
  PAYPAL_FRONT_PATH,
  PAYPAL_HOST_HEADER,
  type Addressing,
  type Caller,
  type KeyUse,
  type Payment,
  type Proposal,
} from '#contracts';
import { callerOf, Problem, SETTINGS } from '#service';
import { PayPalTokens, type PayPalClient } from '../access/paypal-tokens.js';
import { baseUrlOf } from '../access/protected-resource.js';
import { ProposalsService } from '../payments/proposals.service.js';
import type { GatewaySettings } from '../settings.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import type { Attempt } from './attempts.js';
import { requestIdIn } from './requests.js';

export interface Reader {
  readonly caller: Caller;
  /** What links begin with, so that a client which follows one comes back here. */
  readonly base: string;
}

export interface Spender extends Reader {
  readonly client: PayPalClient;
  readonly requestId: string | undefined;
  readonly traceparent: string | undefined;
}

const proxiedHostOf = ({ headers }: FastifyRequest): string | undefined =>
  PAYPAL_API_HOSTS.find((host) => host === headers[PAYPAL_HOST_HEADER]);

/** What payouts and refunds through the front have in common. */
@Injectable()
export class FrontService {
  constructor(
    private readonly tokens: PayPalTokens,
    private readonly proposals: ProposalsService,
    private readonly upstreams: UpstreamsService,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  readerOf(request: FastifyRequest): Reader {
    const host = proxiedHostOf(request);
    const base = host ? `https://${host}` : baseUrlOf(request, this.settings) + PAYPAL_FRONT_PATH;
    return { caller: callerOf(request), base };
  }

  async spenderOf(request: FastifyRequest): Promise<Spender> {
    const { headers } = request;
    if (headers['paypal-auth-assertion'])
      throw Problem.forbidden(
        'Outlay does not allow acting for another merchant. Leave out PayPal-Auth-Assertion.',
      );
    if (proxiedHostOf(request)?.includes('.sandbox.') && (await this.isLive()))
      throw Problem.forbidden(
        "Not paid: this program calls PayPal's sandbox, and this Outlay moves real money. Tell a person.",
      );
    const { caller, base } = this.readerOf(request);
    return {
      caller,
      base,
      client: (await this.tokens.credentialsIn(request)).client,
      requestId: requestIdIn(request),
      traceparent: headers.traceparent?.toString(),
    };
  }

  async propose(
    { caller, client, traceparent }: Spender,
    asked: Omit<Proposal, keyof PayPalClient>,
    addressing: Addressing,
    idempotencyKey: string,
  ): Promise<Attempt<Payment>> {
    const proposal = { ...client, ...asked };
    try {
      const result = await this.proposals.submit<
        { payment: Payment; replayed: boolean } | { earlier: KeyUse }
      >({ caller, proposal, addressing, idempotencyKey, traceparent });
      if ('earlier' in result) return result;
      const { payment, replayed } = result;
      return replayed
        ? { earlier: { id: payment.id, isDenied: payment.status === 'denied', isSameRequest: true } }
        : { made: payment };
    } catch (error) {
      const { paymentId, paymentStatus } = error instanceof Problem ? error.extras : {};
      if (paymentId === undefined) throw error;
      return { earlier: { id: paymentId, isDenied: paymentStatus === 'denied' } };
    }
  }

  /** A payment of another rail is as unknown here as another agent's. */
  async read(id: string, rail: 'payout' | 'refund', caller: Caller): Promise<Payment> {
    const notFound = Problem.notFound(`This key has made no ${rail} with this id through Outlay.`);
    if (!PAYMENT_ID.test(id)) throw notFound;
    const payment = await this.upstreams
      .askPolicy(API.payments.get({ id }), { caller })
      .catch((error: unknown) => {
        throw error instanceof Problem && error.status === 404 ? notFound : error;
      });
    if ((payment.rail ?? (payment.captureId === undefined ? 'payout' : 'refund')) !== rail) throw notFound;
    return payment;
  }

  /** Asked each time, since the executor can go live while the gateway keeps running. */
  private async isLive(): Promise<boolean> {
    const route = INTERNAL_ROUTES.paypalEnvironment;
    return (
      (await this.upstreams.ask<{ environment: string }>('payment-executor', route)).environment === 'live'
    );
  }
}
