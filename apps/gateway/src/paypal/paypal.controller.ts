import { All, Controller, Param, Query, Req, Res, SetMetadata } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { pathsOf, paypalPathOf } from '#contracts';
import { bytesOf, callerOf, Problem, Route, ROUTE_DEFINITION } from '#service';
import { PayPalTokens } from '../access/paypal-tokens.js';
import { CapturesService } from '../payments/captures.service.js';
import { ProposalsService } from '../payments/proposals.service.js';
import type { PayPalReply } from './errors.js';
import { FrontService } from './front.service.js';
import { PayoutsService } from './payouts.service.js';
import { RefundsService } from './refunds.service.js';
import { readBatch, readRefund, requestIdIn, type PageQuery } from './requests.js';
import { captureOf, refundOf } from './resources.js';
import { PAYPAL_ROUTES } from './routes.js';

/** As PayPal's. A token outlives it, because the agent toolkit never asks for another. */
const TOKEN_SECONDS = 9 * 3_600;
const SCOPE = 'https://uri.paypal.com/payments/payouts https://uri.paypal.com/services/payments/refund';

const send = (reply: FastifyReply, { status, body }: PayPalReply): void => void reply.code(status).send(body);

@Controller()
export class PayPalController {
  constructor(
    private readonly tokens: PayPalTokens,
    private readonly front: FrontService,
    private readonly payouts: PayoutsService,
    private readonly refunds: RefundsService,
    private readonly captures: CapturesService,
    private readonly proposals: ProposalsService,
  ) {}

  @Route(PAYPAL_ROUTES.token)
  async token(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    if (new URLSearchParams(bytesOf(request).toString()).get('grant_type') !== 'client_credentials')
      throw Problem.invalidField('grant_type', 'must be client_credentials');
    const token = await this.tokens.seal(await this.tokens.credentialsIn(request));
    void reply.header('cache-control', 'no-store').send({
      scope: SCOPE,
      access_token: token,
      token_type: 'Bearer',
      app_id: 'outlay',
      expires_in: TOKEN_SECONDS,
    });
  }

  @Route(PAYPAL_ROUTES.createBatch)
  async createBatch(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const batch = await this.proposals.read(bytesOf(request), callerOf(request), 'paypal payouts', (body) =>
      readBatch(body, requestIdIn(request)),
    );
    send(reply, await this.payouts.create(batch, await this.front.spenderOf(request)));
  }

  @Route(PAYPAL_ROUTES.batch)
  batch(@Param('id') id: string, @Query() query: PageQuery, @Req() request: FastifyRequest): Promise<object> {
    return this.payouts.readBatch(id, query, this.front.readerOf(request));
  }

  @Route(PAYPAL_ROUTES.item)
  item(@Param('id') id: string, @Req() request: FastifyRequest): Promise<object> {
    return this.payouts.readItem(id, this.front.readerOf(request));
  }

  @Route(PAYPAL_ROUTES.createRefund)
  async createRefund(
    @Param('id') id: string,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const order = await this.proposals.read(bytesOf(request), callerOf(request), 'paypal refunds', (body) =>
      readRefund(id, body),
    );
    send(reply, await this.refunds.create(order, await this.front.spenderOf(request)));
  }

  @Route(PAYPAL_ROUTES.capture)
  async capture(@Param('id') id: string, @Req() request: FastifyRequest): Promise<object> {
    const { caller, base } = this.front.readerOf(request);
    return captureOf(await this.captures.read(id, caller), base);
  }

  @Route(PAYPAL_ROUTES.refund)
  async refund(@Param('id') id: string, @Req() request: FastifyRequest): Promise<object> {
    const { caller, base } = this.front.readerOf(request);
    return refundOf(await this.front.read(id, 'refund', caller), base);
  }

  /** What would have changed something at PayPal, such as accepting a dispute, is on the record. */
  @All(pathsOf(PAYPAL_ROUTES.other))
  @SetMetadata(ROUTE_DEFINITION, PAYPAL_ROUTES.other)
  async other(@Req() request: FastifyRequest): Promise<never> {
    const refuse = (): never => {
      throw Problem.forbidden(
        'Outlay does not allow this call, and nothing was sent to PayPal. Do not retry; tell a person. It allows only payouts and refunds.',
      );
    };
    if (request.method === 'GET' || request.method === 'HEAD') refuse();
    // The rest of the path is the caller's own text, which stays out of events.
    const api =
      /^\/v\d\/[a-z-]{1,30}\/[a-z-]{1,30}(?=[/?]|$)/.exec(paypalPathOf(request.url) ?? '')?.[0] ?? '';
    return this.proposals.read(
      bytesOf(request),
      callerOf(request),
      `paypal ${request.method} ${api}`.trim(),
      refuse,
    );
  }
}
