import { Readable } from 'node:stream';
import { Controller, Param, Query, StreamableFile } from '@nestjs/common';
import {
  ROUTES,
  type ConsistencyProof,
  type CosignedCheckpoints,
  type QueryOf,
  type StoredRecord,
} from '#contracts';
import { Database } from '#eventing';
import { planConsistency, planInclusion, toTlogProof, type Hash, type ProofPlan } from '#ledger-proofs';
import { Problem, Route } from '#service';
import { CheckpointWorker } from '../checkpoints/checkpoint.worker.js';
import { exportEndOf, type StoredCheckpoint } from '../checkpoints/stored-checkpoints.js';
import { readRecords } from '../chain/stored-records.js';
import { MissingHash, readProof, treeSize } from '../chain/stored-tree.js';
import { WitnessWorker } from '../witnesses/witness.worker.js';

const EARLIER_CHECKPOINTS = 32;

function wholeNumber(field: string, text: string, min: number): number {
  if (/^\d{1,15}$/.test(text) && Number(text) >= min) return Number(text);
  throw Problem.invalid([{ field, message: `must be a whole number from ${min}` }]);
}

function signed(checkpoint: StoredCheckpoint | undefined): StoredCheckpoint {
  if (!checkpoint)
    throw Problem.unavailable('The ledger has not signed its first checkpoint yet. Ask again.');
  return checkpoint;
}

@Controller()
export class ProofsController {
  constructor(
    private readonly database: Database,
    private readonly checkpoints: CheckpointWorker,
    private readonly witnesses: WitnessWorker,
  ) {}

  @Route(ROUTES.ledger.checkpoint)
  async checkpoint(@Query() { cosigned }: QueryOf<typeof ROUTES.ledger.checkpoint>): Promise<string> {
    const covering =
      cosigned === 'true' ? this.witnesses.cosignedCovering() : this.checkpoints.checkpointCovering();
    return signed(await covering).note;
  }

  @Route(ROUTES.ledger.cosigned)
  async cosigned(): Promise<CosignedCheckpoints> {
    await this.witnesses.cosignedCovering();
    return { items: (await this.witnesses.newest()).map(({ note }) => note) };
  }

  @Route(ROUTES.ledger.proof)
  async proof(@Param('index') text: string): Promise<string> {
    const index = wholeNumber('index', text, 0);
    const size = await treeSize(this.database);
    if (index >= size) throw Problem.notFound(`The ledger has ${size} records, counted from 0.`);
    const checkpoint = signed(await this.witnesses.cosignedCovering(index + 1));
    if (index >= checkpoint.size) throw Problem.unavailable(`No checkpoint covers record ${index} yet.`);
    return toTlogProof(index, await this.prove(planInclusion(index, checkpoint.size)), checkpoint.note);
  }

  @Route(ROUTES.ledger.record)
  async record(@Param('index') text: string): Promise<StoredRecord> {
    const index = wholeNumber('index', text, 0);
    for await (const [row] of readRecords(this.database, index, index + 1)) {
      if (row?.record === '') throw Problem.conflict(`Record ${index} is damaged. Verify the ledger.`);
      if (row) return { index, record: row.record };
    }
    throw Problem.notFound(`The ledger holds no record ${index}.`);
  }

  @Route(ROUTES.ledger.consistency)
  async consistency(@Query() query: QueryOf<typeof ROUTES.ledger.consistency>): Promise<ConsistencyProof> {
    const from = Number(query.from);
    const { size } = signed(await this.checkpoints.checkpointCovering(1));
    const to = query.to === undefined ? size : wholeNumber('to', query.to, from);
    if (Math.max(from, to) > size)
      throw Problem.notFound(`The newest checkpoint covers only ${size} records.`);
    return { from, to, proof: await this.prove(planConsistency(from, to)) };
  }

  @Route(ROUTES.ledger.export)
  async export(): Promise<StreamableFile> {
    const checkpoint = signed(await this.witnesses.cosignedCovering());
    const lines = Readable.from(this.exportLines(checkpoint), { objectMode: false });
    return new StreamableFile(lines, {
      type: 'application/jsonl; charset=utf-8',
      disposition: 'attachment; filename="ledger.jsonl"',
    });
  }

  private async *exportLines(checkpoint: StoredCheckpoint): AsyncGenerator<string> {
    for await (const page of readRecords(this.database, 0, checkpoint.size))
      yield page.map(({ record }) => `${record}\n`).join('');
    yield `${await exportEndOf(this.database, checkpoint, EARLIER_CHECKPOINTS, this.witnesses.urls)}\n`;
  }

  private prove(plan: ProofPlan): Promise<Hash[]> {
    return readProof(this.database, plan).catch((error: unknown) => {
      throw error instanceof MissingHash ? Problem.conflict(`${error.message} Verify the ledger.`) : error;
    });
  }
}
