import { Injectable } from '@nestjs/common';
import type { Caller } from '#contracts';
import { DocumentTools } from './document-tools.js';
import { DriftTools } from './drift-tools.js';
import { MandateTools } from './mandate-tools.js';
import { PayeeTools } from './payee-tools.js';
import { PaymentTools } from './payment-tools.js';
import { RunTools } from './run-tools.js';
import type { Tool } from './tool.js';

export interface ToolSet {
  readonly listed: readonly Tool[];
  /** The drift checker's clients call its tools without listing any, and a model has no use for them. */
  readonly unlisted: readonly Tool[];
}

@Injectable()
export class ToolSets {
  private readonly ofAgents: readonly Tool[];

  constructor(
    mandates: MandateTools,
    payments: PaymentTools,
    payees: PayeeTools,
    runs: RunTools,
    documents: DocumentTools,
    private readonly drift: DriftTools,
  ) {
    this.ofAgents = [mandates, payments, payees, runs, documents].flatMap(({ tools }) => tools);
  }

  of({ role }: Caller, wantsAll: boolean): ToolSet {
    const own = role === 'agent' ? this.ofAgents : [];
    return wantsAll
      ? { listed: [...own.map((tool) => tool.whole ?? tool), ...this.drift.tools], unlisted: [] }
      : { listed: own, unlisted: this.drift.tools };
  }
}
