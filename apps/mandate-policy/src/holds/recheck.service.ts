import { Inject, Injectable } from '@nestjs/common';
import {
  charge,
  chargeOf,
  feeAllowanceOf,
  feeBreaches,
  recheck,
  ruleInputOf,
  type MandateRecord,
  type Resolved,
  type RuleContext,
} from '#spending';
import type { Transaction } from '#eventing';
import { formatAmount } from '#money';
import { SETTINGS } from '#service';
import { InForceService } from '../mandates/in-force.service.js';
import type { PolicySettings } from '../settings.js';
import type { StoredState } from '../state/stored-state.js';
import type { EndedHold } from './ending.js';
import type { OpenHold } from './open-hold.js';

export interface Rechecked extends EndedHold {
  readonly context: RuleContext;
}

export interface Release extends Rechecked {
  readonly feeAllowance: string | undefined;
}

export type HoldSubject = Resolved & { readonly hold: OpenHold };

/** Judges holds again, under their roots' locks. */
@Injectable()
export class RecheckService {
  constructor(
    private readonly inForce: InForceService,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {}

  async all(tx: Transaction, holds: readonly OpenHold[], guardsRecipients: boolean): Promise<Rechecked[]> {
    const { subjects, state } = await this.read(tx, holds, guardsRecipients);
    return subjects.map((subject) => rechecked(subject, state));
  }

  /** A hold from an earlier release has no allowance for its fee, and must find room for one now. */
  async forApproval(tx: Transaction, hold: OpenHold): Promise<Release> {
    const { subjects, state } = await this.read(tx, [hold], true);
    const [subject] = subjects as [HoldSubject];
    const result = {
      ...rechecked(subject, state),
      feeAllowance: hold.held.data.feeAllowance,
    };
    const feeAllowance = feeAllowanceOf(hold.instruction, this.settings);
    if (result.feeAllowance !== undefined || feeAllowance === undefined) return result;
    charge(state, chargeOf(hold.row), -1);
    const { links, context } = ruleInputOf(state, subject, state.nowMs);
    const lacking = feeBreaches(links, hold, { ...context, feeAllowance });
    return {
      ...result,
      breaches: [...result.breaches, ...lacking],
      feeAllowance: formatAmount(feeAllowance, hold.instruction.currency),
    };
  }

  async read(
    tx: Transaction,
    holds: readonly OpenHold[],
    guardsRecipients: boolean,
  ): Promise<{ subjects: HoldSubject[]; state: StoredState }> {
    const payments = holds.map(({ row }) => row);
    const { state, mandates } = await this.inForce.readFor(tx, payments);
    const subjects = holds.map((hold, index) => ({
      hold,
      mandate: mandates[index] as MandateRecord,
      facts: hold.proposal,
      documents: hold.held.data.documents,
      paymentId: hold.row.id,
      factors: hold.row.factors,
    }));
    const ap2 = holds.flatMap((hold) => hold.ap2?.verified ?? []);
    return { state, subjects: await state.readSubjects(tx, subjects, { payments, ap2, guardsRecipients }) };
  }
}

export function rechecked(subject: HoldSubject, state: StoredState): Rechecked {
  const { links, context } = ruleInputOf(state, subject, state.nowMs);
  const { hold } = subject;
  const isAp2Revoked = state.openMandates.get(hold.ap2?.verified?.openMandateId ?? '')?.isRevoked === true;
  return { hold, context, breaches: recheck(links, { ...hold, isAp2Revoked }, context) };
}
