import type { Actor, Tier } from '#contracts';
import { describeTier, isSamePerson, unmetTiers, type Approval } from '#spending';

export const isPerson = ({ role }: Actor): boolean => role !== 'agent' && role !== 'system';

export const ONE_APPROVER: Tier = { above: '0', count: 1 };

/** Counts the approvals of each hold, or held run, again, from the records. */
export class ApprovalAudit {
  private readonly holds = new Map<string, { tiers: Tier[]; given: Approval[] }>();

  require(paymentId: string, tiers: readonly Tier[]): void {
    const hold = this.holds.get(paymentId) ?? { tiers: [], given: [] };
    this.holds.set(paymentId, { ...hold, tiers: [...hold.tiers, ...tiers] });
  }

  give(paymentId: string, approval: Approval | undefined): void {
    const given = this.holds.get(paymentId)?.given;
    if (!approval || !given || !isPerson(approval.by)) return;
    if (!given.some(({ by }) => isSamePerson(by, approval.by))) given.push(approval);
  }

  /** Ends the hold, and gives what its approvals lack, as phrases. */
  end(paymentId: string): string[] {
    const { tiers = [], given = [] } = this.holds.get(paymentId) ?? {};
    this.holds.delete(paymentId);
    return [
      ...new Set(unmetTiers(tiers, given).map((tier) => `lacks the approval of ${describeTier(tier)}`)),
    ];
  }
}
