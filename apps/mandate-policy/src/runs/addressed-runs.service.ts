import { Injectable } from '@nestjs/common';
import type { AddressedRun, AddressedRunResult, Caller, KeyUse } from '#contracts';
import { Database } from '#eventing';
import { Problem } from '#service';
import { canonicalJson, sha256Hex } from '#signing';
import { AddressingService } from '../decisions/addressing.service.js';
import { paymentKeyHashOf, readKeyUses, runKeyHashOf } from '../decisions/idempotency.js';
import { isVisibleTo, MandateRepository } from '../mandates/mandate.repository.js';
import { slicer } from '../slices.js';
import { IntakeService } from './intake.service.js';
import type { DraftItem } from './run-body.js';
import { RunQueryService } from './run-query.service.js';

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
    const usedFor = async (table: 'payments' | 'runs', hash: string): Promise<KeyUse | undefined> =>
      (await readKeyUses(this.database, table, [hash])).get(hash);
    const [payment, earlierRun] = await Promise.all([
      usedFor('payments', paymentKeyHashOf(caller, idempotencyKey)),
      usedFor('runs', keyHash),
    ]);
    // A run that was not denied may have been cut off, and is then finished below.
    const settled = payment ?? (earlierRun?.isDenied ? earlierRun : undefined);
    if (settled) return { earlier: settled };
    const named = (await this.mandates.resolve([header.mandateId])).get(header.mandateId);
    const mandate = named && isVisibleTo(caller, named) ? named : undefined;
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
      });
      return replayed
        ? { earlier: { id: run.runId, isDenied: run.status === 'denied', isSameRequest: true } }
        : { run: await this.runs.get(run.runId, caller) };
    } catch (error) {
      const isReused = error instanceof Problem && error.code === 'idempotency-key-reused';
      const earlier = isReused && (await usedFor('runs', keyHash));
      if (!earlier) throw error;
      return { earlier };
    }
  }
}
