import { Injectable } from '@nestjs/common';
import type { Addressing } from '#contracts';
import { Database } from '#eventing';
import { address, recipientOfAccount, rootOf, type Addressed, type MandateRecord } from '#spending';
import { readPayeesWith } from '../directory/payee-accounts.js';
import { MandateRepository } from '../mandates/mandate.repository.js';

export interface ToAddress {
  /** Undefined when it is unknown or another's. */
  readonly mandate: MandateRecord | undefined;
  readonly addressing: Addressing;
  readonly captureId?: string | undefined;
}

/** Finds the payees that PayPal's clients mean. It only names them: the decision judges each as if its agent had. */
@Injectable()
export class AddressingService {
  constructor(
    private readonly database: Database,
    private readonly mandates: MandateRepository,
  ) {}

  /** Reads what all of them need at once, and gives the step that addresses one. */
  async prepare(wanted: readonly ToAddress[]): Promise<(one: ToAddress) => Addressed> {
    // A task outlives the amendments of a named mandate, which may have changed an account.
    const names = wanted.flatMap(({ mandate }) => (mandate?.parent && rootOf(mandate).terms.name) ?? []);
    const named = await this.mandates.resolve(names);
    const rootInForce = (mandate: MandateRecord): MandateRecord => {
      const newest = mandate.parent && named.get(rootOf(mandate).terms.name ?? '');
      return newest?.rootId === mandate.rootId ? newest : rootOf(mandate);
    };
    const entries = await readPayeesWith(
      this.database,
      wanted.flatMap(({ mandate, addressing: { receiver } }) =>
        mandate && receiver && rootInForce(mandate).terms.payeeGroups?.length
          ? recipientOfAccount(receiver)
          : [],
      ),
    );
    return ({ mandate, addressing, captureId }) => {
      const book = mandate && {
        root: rootInForce(mandate).terms,
        own: mandate.terms,
        entries: entries.get(recipientOfAccount(addressing.receiver ?? '')) ?? [],
      };
      return address(book, addressing, captureId);
    };
  }
}
