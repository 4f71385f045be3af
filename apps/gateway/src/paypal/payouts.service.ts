import { Injectable } from '@nestjs/common';
import { API } from '#api';
import {
  INTERNAL_ROUTES,
  RUN_ID,
  type AddressedRun,
  type AddressedRunResult,
  type Caller,
  type Payment,
  type Run,
} from '#contracts';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { attemptUnder, type Attempt } from './attempts.js';
import { batchExists, refusal, requestIdReused, type PayPalReply } from './errors.js';
import { FrontService, type Reader, type Spender } from './front.service.js';
import type { Batch, PageQuery } from './requests.js';
import { batchOf, batchPageOf, batchUrl, itemOf } from './resources.js';

const NAME_CHARS = 150;
const NOT_ALLOWED = 'PAYOUT_NOT_ALLOWED';

/** A batch of one item is a payment, and a batch of several is a run. */
@Injectable()
export class PayoutsService {
  constructor(
    private readonly front: FrontService,
    private readonly upstreams: UpstreamsService,
  ) {}

  async create(batch: Batch, spender: Spender): Promise<PayPalReply> {
    const { senderBatchId } = batch;
    const { requestId, caller, base } = spender;
    const id =
      senderBatchId === undefined ? requestId && `payout request ${requestId}` : `batch ${senderBatchId}`;
    const result = await attemptUnder(id, (key) => this.submit(batch, spender, key));
    if ('earlier' in result && senderBatchId !== undefined && !result.earlier.isByRequestId)
      return batchExists(result.earlier.id, batchUrl(base, result.earlier.id));
    const made = 'made' in result ? result.made : await this.find(result.earlier.id, caller);
    if ('earlier' in result && !result.earlier.isSameRequest)
      return requestIdReused(made, 'batch', NOT_ALLOWED);
    return made.status === 'denied'
      ? refusal(made, NOT_ALLOWED)
      : { status: 201, body: batchOf(made, senderBatchId, base) };
  }

  async readBatch(id: string, query: PageQuery, { caller, base }: Reader): Promise<object> {
    const batch = await this.find(id, caller);
    const range = { offset: (query.page - 1) * query.page_size, limit: query.page_size };
    const items =
      'itemCount' in batch
        ? await this.upstreams.ask<Payment[]>('mandate-policy', INTERNAL_ROUTES.runItemsFrom, {
            parameters: { id },
            query: range,
            caller,
          })
        : [batch].slice(range.offset);
    return batchPageOf(batch, items, query, base);
  }

  async readItem(id: string, { caller, base }: Reader): Promise<object> {
    return itemOf(await this.front.read(id, 'payout', caller), base);
  }

  private find(id: string, caller: Caller): Promise<Payment | Run> {
    return RUN_ID.test(id)
      ? this.upstreams.askPolicy(API.runs.get({ id, query: { review: 'false' } }), { caller })
      : this.front.read(id, 'payout', caller);
  }

  private async submit(
    { senderBatchId = '', currency, items }: Batch,
    spender: Spender,
    idempotencyKey: string,
  ): Promise<Attempt<Payment | Run>> {
    const [only] = items;
    if (only && items.length === 1) {
      const { amount, metadata, receiver, note } = only;
      return this.front.propose(spender, { amount, currency, metadata }, { receiver, note }, idempotencyKey);
    }
    const name =
      `PayPal batch ${senderBatchId.replace(/\p{C}/gu, ' ').slice(0, NAME_CHARS).toWellFormed()}`.trim();
    const body: AddressedRun = { ...spender.client, name, currency, items, idempotencyKey };
    const result = await this.upstreams.ask<AddressedRunResult>(
      'mandate-policy',
      INTERNAL_ROUTES.createAddressedRun,
      { body, caller: spender.caller },
    );
    return 'run' in result ? { made: result.run } : result;
  }
}
