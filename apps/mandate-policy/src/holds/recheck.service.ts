import { Inject, Injectable } from '@nestjs/common';
import type { Transaction } from '#eventing';
import { feeAllowanceOf, feeBreaches, recheck, type RuleContext } from '#spending';
import { formatAmount } from '#money';
import { SETTINGS } from '#service';
import { OpenMandates } from '../budgets/open-mandates.js';
import { InForceService } from '../mandates/in-force.service.js';
import type { MandateState } from '../mandates/mandate-state.js';
import { MandateRepository, type MandateRecord } from '../mandates/mandate.repository.js';
import { RuleInputs, type Subject } from '../mandates/rule-inputs.js';
import type { PolicySettings } from '../settings.js';
import type { EndedHold } from './ending.js';
import type { OpenHold } from './open-hold.js';

export interface Rechecked extends EndedHold {
  readonly context: RuleContext;
}

export interface Release extends Rechecked {
  readonly feeAllowance: string | undefined;
}

type HoldSubject = Subject & { readonly hold: OpenHold };

/** Judges holds again, under their roots' locks. A hold under a named mandate is judged by the version in force. */
@Injectable()
export class RecheckService {
  constructor(
    private readonly mandates: MandateRepository,
    private readonly inForce: InForceService,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {}

  async all(tx: Transaction, holds: readonly OpenHold[], guardsRecipients: boolean): Promise<Rechecked[]> {
    const { subjects, inputs } = await this.read(tx, holds, guardsRecipients);
    return subjects.map((subject) => rechecked(subject, inputs));
  }

  /** A hold from an earlier release has no allowance for its fee, and must find room for one now. */
  async forApproval(tx: Transaction, hold: OpenHold): Promise<Release> {
    const { subjects, inputs, state } = await this.read(tx, [hold], true);
    const [subject] = subjects as [HoldSubject];
    const result = {
      ...rechecked(subject, inputs),
      feeAllowance: hold.held.data.feeAllowance,
    };
    const feeAllowance = feeAllowanceOf(hold.instruction, this.settings);
    if (result.feeAllowance !== undefined || feeAllowance === undefined) return result;
    state.budgets.suppose(hold.row, -1);
    inputs.count(hold.row, -1);
    const lacking = feeBreaches(inputs.links(subject), hold, { ...inputs.context(subject), feeAllowance });
    return {
      ...result,
      breaches: [...result.breaches, ...lacking],
      feeAllowance: formatAmount(feeAllowance, hold.instruction.currency),
    };
  }

  private async read(
    tx: Transaction,
    holds: readonly OpenHold[],
    guardsRecipients: boolean,
  ): Promise<{ subjects: HoldSubject[]; inputs: RuleInputs; state: MandateState }> {
    const found = await this.mandates.find(
      holds.map(({ row }) => row.mandate_id),
      tx,
    );
    const records = holds.map(({ row }) => {
      const mandate = found.get(row.mandate_id) as MandateRecord;
      return { ...mandate, isByName: mandate.terms.name !== undefined };
    });
    const { state, of } = await this.inForce.read(tx, records);
    const openMandates = await OpenMandates.lock(
      tx,
      holds.flatMap(({ ap2 }) => ap2?.verified ?? []),
    );
    const subjects = holds.map((hold, index) => ({
      hold: { ...hold, isAp2Revoked: openMandates.standingOf(hold.ap2?.verified).isRevoked },
      mandate: of(records[index] as MandateRecord),
      facts: hold.proposal,
      paymentId: hold.row.id,
    }));
    const payments = holds.map(({ row }) => row);
    return {
      subjects,
      state,
      inputs: await RuleInputs.read(tx, state, subjects, { payments, guardsRecipients }),
    };
  }
}

function rechecked(subject: HoldSubject, inputs: RuleInputs): Rechecked {
  const context = inputs.context(subject);
  return { hold: subject.hold, context, breaches: recheck(inputs.links(subject), subject.hold, context) };
}
