import { Inject, Injectable } from '@nestjs/common';
import { SignJWT } from 'jose';
import { BUDGET_USE, type Ap2ReceiptKey, type Ap2Record, type Caller, type Payment } from '#contracts';
import { Database, EventStore, hasRows, readValues, type Sql } from '#eventing';
import { Problem, SETTINGS } from '#service';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { paymentView } from '../payments/payment-view.js';
import type { PolicySettings } from '../settings.js';
import { DEPLOYMENT_STREAM } from '../streams.js';
import { deriveReceiptKey, type ReceiptKey } from './receipt-key.js';

function resultOf({ id, status, paypalIds, message, statusMessage }: Payment, { error }: Ap2Record): object {
  if (status !== 'paid')
    return {
      status: 'Error',
      error: error ?? 'invalid_mandate',
      error_description: status === 'denied' ? message : statusMessage,
    };
  const { payoutItemId, refundId, captureId, transactionId } = paypalIds;
  // A payment that a person resolved as paid may have no id of PayPal's.
  const confirmation = payoutItemId ?? refundId ?? captureId ?? transactionId ?? id;
  return {
    status: 'Success',
    psp_confirmation_id: confirmation,
    network_confirmation_id: transactionId ?? confirmation,
  };
}

@Injectable()
export class ReceiptsService {
  private readonly key: ReceiptKey;

  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly payments: PaymentQueryService,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {
    this.key = deriveReceiptKey(settings.signingKey.privateKey);
  }

  async of(id: string, caller: Caller): Promise<string> {
    const decided = await this.payments.require(id, caller);
    const { ap2 } = decided.decision.event.data;
    if (!ap2) throw Problem.notFound('This payment came with no AP2 chain, so it has no AP2 receipt.');
    const payment = paymentView(decided);
    if (BUDGET_USE[payment.status] === 'reserved')
      throw Problem.conflict(
        `The payment is ${payment.status}, and AP2 has receipts only for what has ended. Ask again then.`,
      );
    await this.recordKey();
    return new SignJWT({ ...resultOf(payment, ap2), reference: ap2.reference, payment_id: payment.id })
      .setProtectedHeader({ alg: 'ES256', typ: 'JWT', kid: this.key.publicKey.kid })
      .setIssuer(this.settings.deployment)
      .setIssuedAt()
      .sign(this.key.privateKey);
  }

  /** All that have signed a receipt, and this replica's once terms ask for AP2. Until then the JWKS is as older programs know it. */
  async keys(): Promise<Ap2ReceiptKey[]> {
    return readValues(
      this.database,
      `SELECT public_key::jsonb AS key FROM ap2_keys
       UNION SELECT $1::jsonb WHERE EXISTS (SELECT FROM mandates WHERE terms -> 'requireAp2' IS NOT NULL) ORDER BY 1`,
      [this.key.publicKey],
    );
  }

  private async recordKey(): Promise<void> {
    const { publicKey } = this.key;
    const isRecorded = async (sql: Sql): Promise<boolean> =>
      await hasRows(sql, 'SELECT FROM ap2_keys WHERE kid = $1', [publicKey.kid]);
    if (await isRecorded(this.database)) return;
    await this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [DEPLOYMENT_STREAM]);
      if (await isRecorded(tx)) return;
      await this.eventStore.record(tx, [
        { type: 'ap2.key-recorded', stream: DEPLOYMENT_STREAM, data: { publicKey } },
      ]);
    });
  }
}
