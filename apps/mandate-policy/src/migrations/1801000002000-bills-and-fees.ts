import type { Evidence, Instruction } from '#contracts';
import { columnsNamed, columnsOf, OneWayMigration, type Sql } from '#eventing';
import { digestOfEvidence, evidenceMarkOf, recipientOf, type BillRow } from '#spending';
import { fileBills } from '../bills/bill-rows.js';

const PAGE_ROWS = 2_000;
/** A text may take 256 KiB. */
const PAGE_TEXTS = 100;
const COUNTED = `status IN ('held', 'approved', 'awaiting_payer', 'pending', 'unknown', 'paid')`;

/** Earlier payments count from now on, by the account that they went to and with the fees that PayPal reported. */
export class BillsAndFees1801000002000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ALTER TABLE accounts RENAME TO budgets;
      ALTER TABLE payments RENAME COLUMN accounts TO budget_ids;
      DROP TRIGGER fill_from_decision ON payments;
      DROP FUNCTION fill_from_decision();
      DROP INDEX payments_by_invoice, payments_by_folded_invoice;
      DROP FUNCTION without_dashes(text);
      ALTER TABLE payments DROP COLUMN invoice_key,
        ADD COLUMN key_id text, ADD COLUMN recipient text COLLATE "C", ADD COLUMN repeats text,
        ADD COLUMN fee_allowance bigint, ADD COLUMN fee_cents bigint NOT NULL DEFAULT 0 CHECK (fee_cents >= 0);
      ALTER TABLE proposal_texts ADD COLUMN evidence_mark bigint;
      ALTER TABLE budgets DROP CONSTRAINT within_cap, DROP COLUMN meters, ADD COLUMN fees bigint NOT NULL DEFAULT 0 CHECK (fees >= 0);

      CREATE TABLE bill_marks (mark bigint NOT NULL, payment_id text COLLATE "C" NOT NULL);
    `);
    await fillPayments(sql);
    await markEvidence(sql);
    await sql.query(`
      UPDATE budgets SET reserved = reserved + taken.open, fees = taken.paid,
        allowance = greatest(cap, reserved + spent + taken.open + taken.paid)
      FROM (
        SELECT budget_id, coalesce(sum(fee_cents) FILTER (WHERE status <> 'paid'), 0) AS open,
          coalesce(sum(fee_cents) FILTER (WHERE status = 'paid'), 0) AS paid
        FROM payments, unnest(budget_ids) AS budget_id WHERE fee_cents > 0 AND ${COUNTED} GROUP BY 1
      ) AS taken WHERE id = budget_id;
      ALTER TABLE budgets ADD CONSTRAINT within_cap CHECK (reserved + spent + fees <= allowance);

      ALTER TABLE bill_marks ADD PRIMARY KEY (mark, payment_id);
      CREATE INDEX payments_by_recipient ON payments (recipient, id) WHERE recipient IS NOT NULL;
      CREATE INDEX payments_by_key ON payments (key_id, id);
      CREATE INDEX texts_by_evidence ON proposal_texts (evidence_mark) WHERE evidence_mark IS NOT NULL;
    `);
  }
}

async function fillPayments(sql: Sql): Promise<void> {
  for (let after: string | undefined = ''; after !== undefined;) {
    const decided: (BillRow & { data: { keyId: string; instruction: Instruction | null } })[] =
      await sql.query(
        `SELECT id, stream, agent, status, status_detail, review, cents, payee, invoice, (
         SELECT jsonb_build_object('keyId', data -> 'keyId', 'instruction', data -> 'instruction') FROM (
           SELECT message::jsonb #> '{event,data}' AS data FROM events
           WHERE events.stream = payments.stream AND position = decision_position OFFSET 0
         ) AS decision
       ) AS data FROM payments WHERE id > $1 ORDER BY id LIMIT ${PAGE_ROWS}`,
        [after],
      );
    const rows = decided.map(({ data: { keyId, instruction }, ...row }) => ({
      ...row,
      key_id: keyId,
      recipient: instruction && recipientOf(instruction),
    }));
    await sql.query(
      `UPDATE payments SET key_id = new.key_id, recipient = new.recipient, fee_cents = CASE
         WHEN outcome #>> '{fee,currency}' = currency THEN greatest(0, ceil((outcome #>> '{fee,amount}')::numeric * 100)) ELSE 0 END
       FROM unnest($1::text[], $2::text[], $3::text[]) AS new (id, key_id, recipient) WHERE payments.id = new.id AND payments.id = ANY($1)`,
      columnsNamed(rows, 'id', 'key_id', 'recipient'),
    );
    await fileBills(
      sql,
      rows.map((row) => ({ before: undefined, after: row })),
    );
    after = rows.at(-1)?.id;
  }
}

async function markEvidence(sql: Sql): Promise<void> {
  for (let after: string | undefined = ''; after !== undefined;) {
    const rows: { id: string; content: string; recipient: string; cents: string }[] = await sql.query(
      `SELECT id, content, recipient, cents FROM proposal_texts JOIN payments ON id = payment_id
       WHERE payment_id > $1 AND id > $1 AND recipient IS NOT NULL ORDER BY payment_id LIMIT ${PAGE_TEXTS}`,
      [after],
    );
    await sql.query(
      `UPDATE proposal_texts SET evidence_mark = new.mark FROM unnest($1::text[], $2::bigint[]) AS new (id, mark)
       WHERE payment_id = new.id AND payment_id = ANY($1) AND new.mark IS NOT NULL`,
      columnsOf(
        rows,
        ({ id }) => id,
        ({ content, recipient, cents }) => {
          const { evidence } = JSON.parse(content) as { evidence?: Evidence[] };
          return evidenceMarkOf(recipient, BigInt(cents), digestOfEvidence(evidence));
        },
      ),
    );
    after = rows.at(-1)?.id;
  }
}
