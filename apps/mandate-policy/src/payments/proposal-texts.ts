import { randomUUID } from 'node:crypto';
import type { Evidence, Proposal } from '#contracts';
import { columnsNamed, type Sql } from '#eventing';
import type { Mark } from '#spending';
import { canonicalJson, sha256Hex } from '#signing';

export type FreeText = Pick<Proposal, 'reasoning' | 'ap2'> & { readonly evidence?: Evidence[] | undefined };

export interface SaltedText {
  readonly salt: string;
  /** JSON, on one line. */
  readonly content: string;
}

export interface StoredText extends SaltedText {
  readonly paymentId: string;
  /** Not for a denial, which stops no other payment. */
  readonly evidenceMark: Mark | undefined;
}

export interface HashedText {
  readonly text: SaltedText | undefined;
  readonly textHashes: { readonly reasoningHash?: string; readonly evidenceHash?: string };
  readonly chainHash?: string | undefined;
}

/** What is stored so that it can be erased, and what stands for it in events. */
export function hashText({ reasoning, evidence, ap2 }: FreeText): HashedText {
  const salt = randomUUID();
  const saltedHash = (value: unknown): string | undefined =>
    value === undefined ? undefined : sha256Hex(salt + canonicalJson(value));
  const hasText = reasoning !== undefined || evidence !== undefined || ap2 !== undefined;
  return {
    text: hasText ? { salt, content: JSON.stringify({ reasoning, evidence, ap2 }) } : undefined,
    textHashes: { reasoningHash: saltedHash(reasoning), evidenceHash: saltedHash(evidence) },
    chainHash: saltedHash(ap2),
  };
}

export async function storeProposalTexts(sql: Sql, texts: readonly StoredText[]): Promise<void> {
  if (texts.length === 0) return;
  await sql.query(
    `INSERT INTO proposal_texts (payment_id, salt, evidence_mark, content)
     SELECT * FROM unnest($1::text[], $2::text[], $3::bigint[], string_to_array($4, E'\\n'))`,
    [
      ...columnsNamed(texts, 'paymentId', 'salt', 'evidenceMark'),
      texts.map(({ content }) => content).join('\n'),
    ],
  );
}

export async function readProposalText(sql: Sql, paymentId: string): Promise<FreeText & { salt?: string }> {
  const [text] = await sql.query<SaltedText>(
    'SELECT salt, content FROM proposal_texts WHERE payment_id = $1',
    [paymentId],
  );
  return text ? { ...(JSON.parse(text.content) as FreeText), salt: text.salt } : {};
}

/** Has an entry for each of the payments whose text is kept. */
export async function readEvidenceMarks(
  sql: Sql,
  paymentIds: readonly string[],
): Promise<Map<string, Mark | undefined>> {
  if (paymentIds.length === 0) return new Map();
  const rows = await sql.query<{ id: string; mark: string | null }>(
    'SELECT payment_id AS id, evidence_mark AS mark FROM proposal_texts WHERE payment_id = ANY($1)',
    [paymentIds],
  );
  return new Map(rows.map(({ id, mark }) => [id, mark === null ? undefined : Number(mark)]));
}
