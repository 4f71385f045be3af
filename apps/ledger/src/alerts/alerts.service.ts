import { Injectable } from '@nestjs/common';
import type { LedgerFault } from '#contracts';
import { Database, EventStore, type Transaction } from '#eventing';
import { Logger } from '#service';
import { sha256Hex } from '#signing';

const streamOf = ({ kind, message }: LedgerFault): string =>
  `fault-${sha256Hex(`${kind} ${message}`).slice(0, 32)}`;

/** Tells people of a fault, through the log and the `alerts` topic. */
@Injectable()
export class AlertsService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly logger: Logger,
  ) {}

  async raise(tx: Transaction, fault: LedgerFault): Promise<void> {
    const { kind, message, first, last } = fault;
    const data = { kind, message, first, last };
    tx.afterCommit(() => this.logger.error(data, 'The ledger has a fault'));
    await this.eventStore.record(tx, [{ type: 'ledger.fault-found', stream: streamOf(fault), data }]);
  }

  /** For a fault that every later pass, on every replica, will find again. */
  raiseOnce(fault: LedgerFault): Promise<void> {
    return this.once(streamOf(fault), (tx) => this.raise(tx, fault));
  }

  /** At most once a day for each witness. */
  witnessFailed(witness: string, message: string): Promise<void> {
    const stream = `witness-${sha256Hex(witness).slice(0, 16)}-${new Date().toISOString().slice(0, 10)}`;
    return this.once(stream, (tx) =>
      this.eventStore.record(tx, [{ type: 'ledger.witness-failed', stream, data: { witness, message } }]),
    );
  }

  private once(stream: string, record: (tx: Transaction) => Promise<unknown>): Promise<void> {
    return this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [stream]);
      const raised = await tx.query('SELECT FROM streams WHERE id = $1 AND position > 0', [stream]);
      if (raised.length === 0) await record(tx);
    });
  }
}
