import type { PayPalIds } from '#contracts';
import type {
  Movement,
  Order,
  PayoutBatch,
  PayPalClient,
  PayPalRequest,
  Refused,
  Reply,
} from '#paypal-client';
import type { Approval } from './rules/progress.js';
import type { Report, Step } from './rules/steps.js';

function ofBatch({ id, status, items }: PayoutBatch, isAdopted: boolean): Report {
  const [item, ...others] = items;
  if (others.length > 0)
    return { kind: 'unexplained', detail: `Batch ${id} has ${items.length} items, and ours has one.` };
  if (item)
    return { kind: 'movement', movement: { ...item, ids: { ...item.ids, payoutBatchId: id } }, isAdopted };
  if (status === 'DENIED' || status === 'CANCELED')
    return { kind: 'unexplained', detail: `Batch ${id} is ${status}, and shows no item.` };
  return isAdopted
    ? { kind: 'unknown', detail: `Batch ${id} has our batch id, and shows no item yet.` }
    : { kind: 'accepted', ids: { payoutBatchId: id } };
}

function ofOrder(order: Order, isAdopted = false): Report {
  const [capture, ...others] = order.captures;
  if (others.length > 0)
    return { kind: 'unexplained', detail: `Order ${order.id} has ${order.captures.length} captures.` };
  return capture ? { kind: 'movement', movement: capture, isAdopted } : { kind: 'uncaptured_order', order };
}

const ofMovement = (movement: Movement): Report => ({ kind: 'movement', movement });

function reportOf<Value>(reply: Reply<Value>, read: (value: Value) => Report): Report {
  if (reply.kind === 'ok') return read(reply.value);
  // Something was paid under our invoice id, and PayPal has no call that finds it.
  return reply.kind === 'refused' && reply.code === 'DUPLICATE_INVOICE_ID'
    ? { kind: 'unexplained', detail: reply.detail }
    : reply;
}

/** "Already done" is never a failure. If what was done cannot be read, the outcome is unknown. */
function adopt<Value>(refusal: Refused, reply: Reply<Value>, read: (value: Value) => Report): Report {
  return reply.kind === 'ok'
    ? read(reply.value)
    : { kind: 'unknown', detail: `${refusal.detail}. Reading the result failed: ${reply.detail}` };
}

/** Carries steps out at PayPal. */
export class Rails {
  constructor(private readonly paypal: PayPalClient) {}

  /** A request that is not on the wire by `notAfter` is not sent. */
  async perform(step: Step, approval: Approval, ids: PayPalIds, notAfter: number): Promise<Report> {
    if (step.kind === 'read') return this.read(approval, ids);
    return {
      ...(await this.send(step, ids, Math.min(notAfter, step.notAfter ?? Infinity))),
      attempt: step.attempt,
    };
  }

  private async send(
    { operation, request }: Extract<Step, { kind: 'send' }>,
    ids: PayPalIds,
    notAfter: number,
  ): Promise<Report> {
    switch (operation) {
      case 'payout':
        return this.payOut(request, notAfter);
      case 'create_order':
        return reportOf(await this.paypal.sendOrder(request, notAfter), ofOrder);
      case 'capture':
        return this.capture(request, ids.orderId ?? '', notAfter);
      case 'refund':
        return reportOf(await this.paypal.sendRefund(request, notAfter), ofMovement);
    }
  }

  private async payOut(request: PayPalRequest, notAfter: number): Promise<Report> {
    const sent = await this.paypal.sendPayout(request, notAfter);
    if (sent.kind === 'ok') {
      const read = await this.paypal.readPayoutBatch(sent.value.id);
      return read.kind === 'ok'
        ? ofBatch(read.value, false)
        : { kind: 'accepted', ids: { payoutBatchId: sent.value.id } };
    }
    if (sent.kind !== 'refused' || sent.code !== 'SENDER_BATCH_ID_USED') return sent;
    if (sent.existingBatchId === undefined)
      return { kind: 'unexplained', detail: `${sent.detail}. It did not say by which batch.` };
    return adopt(sent, await this.paypal.readPayoutBatch(sent.existingBatchId), (batch) =>
      ofBatch(batch, true),
    );
  }

  private async capture(request: PayPalRequest, orderId: string, notAfter: number): Promise<Report> {
    const sent = await this.paypal.sendOrder(request, notAfter);
    const captureIn = (order: Order, isAdopted: boolean, otherwise: Report): Report =>
      order.captures.length > 0 ? ofOrder(order, isAdopted) : otherwise;
    const uncaptured: Report = {
      kind: 'unknown',
      detail: `PayPal took the capture of order ${orderId}, and shows none.`,
    };
    if (sent.kind === 'ok') return captureIn(sent.value, false, uncaptured);
    if (sent.kind !== 'refused' || !['ORDER_ALREADY_CAPTURED', 'DUPLICATE_INVOICE_ID'].includes(sent.code))
      return sent;
    return adopt(sent, await this.paypal.readOrder(orderId), (order) =>
      captureIn(order, true, { kind: 'unexplained', detail: sent.detail }),
    );
  }

  private async read(
    { terms }: Approval,
    { payoutBatchId = '', refundId = '', orderId = '', captureId }: PayPalIds,
  ): Promise<Report> {
    switch (terms.rail) {
      case 'payout':
        return reportOf(await this.paypal.readPayoutBatch(payoutBatchId), (batch) => ofBatch(batch, false));
      case 'refund':
        return reportOf(await this.paypal.readRefund(refundId), ofMovement);
      case 'order': {
        const order = await this.paypal.readOrder(orderId);
        // An order may be forgotten while its capture is still pending.
        if (order.kind !== 'refused' || captureId === undefined) return reportOf(order, ofOrder);
        return reportOf(await this.paypal.readCapture(captureId), ofMovement);
      }
    }
  }
}
