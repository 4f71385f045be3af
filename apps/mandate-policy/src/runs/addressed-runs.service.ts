import { Injectable } from '@nestjs/common';
import {
  REQUEST_ID_KEY,
  type AddressedRun,
  type AddressedRunResult,
  type Caller,
  type KeyUse,
} from '#contracts';
import { Database, type Sql } from '#eventing';
import { Problem } from '#service';
import { canonicalJson, sha256Hex } from '#signing';
import { AddressingService } from '../decisions/addressing.service.js';
import {
  paymentKeyHashOf,
  readKeyUses,
  readRequested,
  runKeyHashOf,
  useOfRequestId,
} from '../decisions/idempotency.js';
import { ifVisibleTo, MandateRepository } from '../mandates/mandate.repository.js';
import { slicer } from '../slices.js';
import { IntakeService } from './intake.service.js';
import type { DraftItem } from './run-body.js';
import { RunQueryService } from './run-query.service.js';

class Repeated extends Error {
  constructor(readonly earlier: KeyUse) {
    super('The batch repeats an earlier request');
  }
}

/** Makes an ordinary run of a batch that came through the PayPal front. */
@Injectable()
export class AddressedRunsService {
  constructor(
    private readonly database: Database,
    private readonly mandates: MandateRepository,
    private readonly addressing: AddressingService,
    private readonly intake: IntakeService,
    private readonly runs: RunQueryService,
  ) {}

  async submit(batch: AddressedRun, caller: Caller): Promise<AddressedRunResult> {
    const { idempotencyKey, items: given, ...header } = batch;
    const keyHash = runKeyHashOf(caller, idempotencyKey);
    const runUnderKey = async (): Promise<KeyUse | undefined> =>
      (await readKeyUses(this.database, 'runs', [keyHash])).get(keyHash);
    // One that was not denied may have been cut off, and is then finished below.
    const before = await runUnderKey();
    if (before?.isDenied) return { earlier: before };
    // Under the root's lock, which a single payout's decision respects too.
    const check = async (tx: Sql): Promise<void> => {
      const requestId = given[0]?.metadata?.[REQUEST_ID_KEY];
      const [payment] = (
        await readKeyUses(tx, 'payments', [paymentKeyHashOf(caller, idempotencyKey)])
      ).values();
      const earlier =
        payment ?? useOfRequestId(await readRequested(tx, requestId ? [requestId] : []), caller, requestId);
      if (earlier) throw new Repeated(earlier);
    };
    const named = (await this.mandates.resolve([header.mandateId])).get(header.mandateId);
    const mandate = ifVisibleTo(caller, named);
    const address = await this.addressing.prepare(given.map((addressing) => ({ mandate, addressing })));
    const items: DraftItem[] = [];
    const pause = slicer();
    for (const { amount, metadata, ...addressing } of given) {
      items.push({ line: items.length + 1, amount, metadata, ...address({ mandate, addressing }) });
      await pause();
    }
    // As for one payment, the hash leaves out the notes.
    const bodyHash = sha256Hex(
      canonicalJson([header, given.map(({ amount, receiver }) => [amount, receiver])]),
    );
    // Batch ids may differ only in case, or be those of two tasks, and a run's name is used once under a mandate.
    const draft = { ...header, name: `${header.name} (${keyHash.slice(0, 8)})`, items };
    try {
      const { run, replayed } = await this.intake.submit({
        draft,
        caller,
        idempotency: { keyHash, bodyHash },
        check,
      });
      return replayed
        ? { earlier: { id: run.runId, isDenied: run.status === 'denied', isSameRequest: true } }
        : { run: await this.runs.get(run.runId, caller) };
    } catch (error) {
      if (error instanceof Repeated) return { earlier: error.earlier };
      const isReused = error instanceof Problem && error.code === 'idempotency-key-reused';
      const earlier = isReused && (await runUnderKey());
      if (!earlier) throw error;
      return { earlier };
    }
  }
}
