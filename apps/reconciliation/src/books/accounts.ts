import type { AccountMapping, AccountRule, Layout } from '#contracts';
import { isRefundType, nameOfType } from '#statements';
import type { StoredMovement } from '../journal/journal-queries.js';

/** The payees in each group that a rule names. */
export type Groups = ReadonlyMap<string, ReadonlySet<string>>;

/** Until finance sets a mapping. DATEV's are from the chart SKR 03. */
export const defaultMappingFor = (layout: Layout): AccountMapping =>
  layout === 'datev'
    ? { paypal: '1210', fees: '4970', refunds: '8700', suspense: '1590' }
    : { paypal: 'assets:paypal', fees: 'expenses:fees', refunds: 'income:refunds', suspense: 'suspense' };

/** What reverses a refund of Outlay's is booked where the refund was. */
export const isRefund = ({ refundedCapture, gross, description }: StoredMovement): boolean =>
  refundedCapture !== null || (gross.startsWith('-') && isRefundType(description ?? ''));

const TRANSFER_REVERSALS = ['T1101', 'T1104'].map(nameOfType);

function fits(
  rule: AccountRule,
  { payeeId, intent, finding, metadata }: StoredMovement,
  groups: Groups,
): boolean {
  const conditions = [
    [rule.payee, payeeId],
    [rule.intent, intent],
    [rule.category, finding?.accountedFor?.category],
    ...Object.entries(rule.metadata ?? {}).map(([key, value]) => [value, metadata?.[key]]),
  ];
  return (
    conditions.every(([wanted, given]) => wanted === undefined || wanted === given) &&
    (rule.group === undefined || groups.get(rule.group)?.has(payeeId ?? '') === true)
  );
}

/** The other side of a movement's gross amount. Undefined where it goes to the suspense account. */
export function accountFor(
  movement: StoredMovement,
  mapping: AccountMapping,
  groups: Groups,
): string | undefined {
  const { kind, gross, description } = movement;
  if (kind === 'fee') return mapping.fees;
  if (isRefund(movement)) return mapping.refunds;
  const rule = mapping.rules?.find((each) => fits(each, movement, groups));
  if (rule) return rule.account;
  if (kind === 'conversion') return mapping.conversions;
  if (
    kind === 'withdrawal' ||
    kind === 'funding' ||
    TRANSFER_REVERSALS.includes(nameOfType(description ?? ''))
  )
    return mapping.transfers;
  return kind === 'payment' && !gross.startsWith('-') ? mapping.sales : undefined;
}
