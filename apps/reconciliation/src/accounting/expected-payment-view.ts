import type { ExpectedPayment, Page, QueryOf, ROUTES } from '#contracts';
import type { Sql } from '#eventing';
import { centsRoundedUp, formatAmount } from '#money';
import { Problem } from '#service';
import { IS_STATED_AFTER } from '../findings/finding-view.js';
import { LimitMeter } from '../matching/allocation.js';
import { readUses } from '../matching/debit-queries.js';
import { instant, itemsWithIds, newestFirst, type Filter } from '../store/lists.js';

const STATUS = `CASE WHEN ends_at <= valid_from OR (in_force_since IS NULL AND ending IS NOT NULL) THEN 'ended'
  WHEN in_force_since IS NULL THEN 'awaiting_confirmation' WHEN ends_at <= now() THEN 'ended'
  WHEN now() < valid_from THEN 'scheduled' ELSE 'active' END`;

const VIEW = `
  SELECT jsonb_strip_nulls(terms || jsonb_build_object('id', id, 'status', ${STATUS}, 'by', stated_by,
    'statedAt', ${instant('stated_at')}, 'confirmation', confirmation, 'ending', ending, 'isWithdrawn', ends_at <= valid_from,
    'use', (SELECT jsonb_build_object('count', count(*), 'amount', coalesce(sum(amount::numeric), 0)::text,
        'statedAfter', count(*) FILTER (WHERE ${IS_STATED_AFTER}))
      FROM findings WHERE status = 'expected' AND expected_id = expected_payments.id))) AS item
  FROM expected_payments`;

async function readExpectedPayments(sql: Sql, ids: readonly string[]): Promise<ExpectedPayment[]> {
  const now = Date.now();
  const items = await itemsWithIds<ExpectedPayment>(sql, VIEW, ids);
  const uses = await readUses(
    sql,
    items.map((terms) => ({ id: terms.id, terms })),
    now,
  );
  return items.map((item) => {
    const { id, currency, limits = [], timeZone, validUntil, ending, use } = item;
    const at = Math.min(now, Date.parse(ending?.endsAt ?? validUntil) - 1);
    const usage = limits.map((limit) => {
      const meter = new LimitMeter(limit, timeZone);
      for (const each of uses.get(id) ?? []) meter.add(each);
      const { cents, count } = meter.usedAt(at);
      return { ...limit, usedAmount: formatAmount(cents, currency), usedCount: count };
    });
    return {
      ...item,
      use: { ...use, amount: formatAmount(centsRoundedUp(use.amount), currency), limits: usage },
    };
  });
}

export async function findExpectedPayment(sql: Sql, id: string): Promise<ExpectedPayment> {
  const [found] = await readExpectedPayments(sql, [id]);
  if (!found) throw Problem.notFound('There is no expected payment with this id.');
  return found;
}

export async function listExpectedPayments(
  sql: Sql,
  { status, ...page }: QueryOf<typeof ROUTES.expectedPayments.list>,
): Promise<Page<ExpectedPayment>> {
  const filters: Filter[] = status ? [[`${STATUS} = $?`, status]] : [];
  const list = { rows: 'expected_payments', time: 'stated_at', filters };
  const { items, next } = await newestFirst(sql, list, page);
  return { items: await readExpectedPayments(sql, items), next };
}
