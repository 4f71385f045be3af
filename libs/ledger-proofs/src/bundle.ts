import { hash } from 'node:crypto';
import { z } from 'zod';
import {
  DocumentReference,
  PaymentText,
  type CloudEvent,
  type LedgerFault,
  type LedgerReport,
  type ProvenRecord,
  type Trace,
} from '#contracts';
import { canonicalJson } from '#signing';
import { tryCheckpoint, type Checkpoint } from './checkpoint.js';
import { witnessedBy, type WitnessPolicy } from './cosignatures.js';
import { parseJsonAs } from './export-format.js';
import { FormatError, type VerifierKey } from './note.js';
import { isTextOf } from './payment-text.js';
import { provesInclusion } from './proofs.js';
import { fromRecord } from './record.js';
import { leafHash } from './tree.js';
import { faultAt } from './verify/faults.js';
import { serviceOf, Writers } from './verify/writers.js';

/** A bundle's first line. The records follow, one a line, in the order of `proofs`. Version 2 has files after them. */
const BundleHead = z.strictObject({
  bundle: z.literal([1, 2]),
  checkpoint: z.string(),
  paymentId: z.string().nullable(),
  proofs: z.array(z.strictObject({ index: z.int(), hashes: z.array(z.string()) })).min(1),
  text: PaymentText.omit({ documents: true }).nullable(),
});
type BundleHead = z.infer<typeof BundleHead>;

const FileLine = z.strictObject({ document: z.string(), base64: z.string() });
const isFileLine = (line: string): boolean => /^\{\s*"(base64|document)"/.test(line);

const Decision = z.object({
  paymentId: z.string(),
  standings: z.array(z.unknown()),
  reasoningHash: z.string().optional(),
  evidenceHash: z.string().optional(),
  documents: z.array(DocumentReference).optional(),
  ap2: z.object({ chainHash: z.string().optional() }).optional(),
});

export interface Bundle extends Pick<BundleHead, 'checkpoint' | 'paymentId' | 'text'> {
  readonly records: readonly ProvenRecord[];
  /** By their documents' ids. */
  readonly files?: ReadonlyMap<string, Buffer> | undefined;
}

export function toBundleLines({ checkpoint, paymentId, text, records, files }: Bundle): string[] {
  const proofs = records.map(({ index, proof }) => ({ index, hashes: proof }));
  const head: BundleHead = { bundle: files?.size ? 2 : 1, checkpoint, paymentId, proofs, text };
  const ofFiles = [...(files ?? [])].map(([document, bytes]) =>
    JSON.stringify({ document, base64: bytes.toString('base64') }),
  );
  return [canonicalJson(head), ...records.map(({ record }) => record), ...ofFiles];
}

/** The file's text, unless a record lacks its proof. */
export function bundleOf(trace: Trace, files?: Bundle['files']): string | undefined {
  const { paymentId, proof, reasoning, evidence, ap2, salt, erased, textVerified } = trace;
  const { checkpoint, records, complete } = proof;
  if (checkpoint === null || !complete) return undefined;
  const text = textVerified === null && !erased ? null : { reasoning, evidence, ap2, salt, erased };
  return `${toBundleLines({ checkpoint, records, paymentId, text, files }).join('\n')}\n`;
}

export function isBundleHead(line: string): boolean {
  return /^\{\s*"bundle"\s*:/.test(line);
}

export function isNewerBundle(head: string): boolean {
  return parseJsonAs(z.object({ bundle: z.int().min(3) }), head) !== undefined;
}

const UNCHECKED =
  'A bundle shows that its records are in the ledger. Only an export shows that there are no others, and audits the money.';

const onLine = (line: number) => ({ line, lastLine: line });

export function verifyBundle(
  lines: readonly string[],
  keys: readonly VerifierKey[],
  witnesses?: WitnessPolicy,
): LedgerReport {
  const [first, ...others] = lines
    .map((text, at) => ({ text, line: at + 1 }))
    .filter(({ text }) => text !== '');
  const head = first && parseJsonAs(BundleHead, first.text);
  const files = head?.bundle === 2 ? others.filter(({ text }) => isFileLine(text)) : [];
  const rest = others.filter((line) => !files.includes(line));
  const atHead = onLine(first?.line ?? 1);
  const opened = head && tryCheckpoint(head.checkpoint, keys);
  const checkpoint = opened instanceof FormatError ? undefined : opened;
  const writers = new Writers();
  const faults: LedgerFault[] = [];
  let documents: LedgerReport['documents'];
  if (head && checkpoint) {
    const events = checkRecords(head, checkpoint, rest, writers, faults);
    const decision = decisionIn(events, head.paymentId);
    const message = faults.length === 0 ? textProblem(head, decision) : undefined;
    if (message) faults.push({ kind: 'text', message, ...atHead });
    if (faults.length === 0) documents = checkFiles(decision?.documents ?? [], files, faults);
  } else {
    const message =
      opened instanceof FormatError ? `The checkpoint ${opened.message}.` : "The bundle's head is damaged.";
    faults.push({ kind: 'checkpoint', message, ...atHead });
  }
  const cosigned = head && checkpoint && witnesses && witnessedBy([head.checkpoint], witnesses);
  faults.push(...(cosigned?.faults ?? []).map((fault) => ({ ...fault, ...atHead })));
  const lacksText = head?.paymentId && (!head.text || head.text.erased);
  return {
    intact: faults.length === 0,
    records: rest.length,
    faults,
    faultCount: faults.length,
    pending: [],
    unchecked: [
      UNCHECKED,
      ...(lacksText ? ['The reasoning and evidence were erased or left out.'] : []),
      ...(documents
        ?.filter(({ isCarried }) => !isCarried)
        .map(({ id }) => `The bundle has only the hash of the document ${id}.`) ?? []),
    ],
    ...(documents?.length && { documents }),
    checkpoint: checkpoint ?? null,
    writers: writers.list(),
    ...(cosigned && { witnessed: cosigned.witnessed }),
  };
}

function checkRecords(
  head: BundleHead,
  checkpoint: Checkpoint,
  lines: readonly { text: string; line: number }[],
  writers: Writers,
  faults: LedgerFault[],
): CloudEvent[] {
  const proofs = new Map(head.proofs.map(({ index, hashes }) => [index, hashes]));
  const events: CloudEvent[] = [];
  for (const { text, line } of lines) {
    const record = fromRecord(text);
    const proof = record && proofs.get(record.index);
    if (!record || !proof) {
      faults.push({ kind: 'inserted', message: 'This line is not a record of the bundle.', ...onLine(line) });
      continue;
    }
    const place = { index: record.index, line };
    const authorship = writers.check(record);
    proofs.delete(record.index);
    if (!provesInclusion(proof, record.index, leafHash(text), checkpoint))
      faults.push(faultAt(place, 'edited', `Record ${record.index}, or its proof, was edited.`));
    else if (authorship.kind === 'signed') events.push(authorship.event);
    else if (authorship.kind !== 'unknown-key' || faults.length === 0)
      faults.push(faultAt(place, 'signature', `Record ${record.index} lacks its writer's signature.`));
  }
  for (const index of proofs.keys())
    faults.push({ kind: 'removed', message: `Record ${index} was removed.`, first: index, last: index });
  return events;
}

const decisionIn = (
  events: readonly CloudEvent[],
  paymentId: string | null,
): z.infer<typeof Decision> | undefined =>
  events
    .filter((event) => serviceOf(event) === 'mandate-policy')
    .map((event) => Decision.safeParse(event.data).data)
    .find((data) => data?.paymentId === paymentId);

function checkFiles(
  decided: readonly DocumentReference[],
  lines: readonly { text: string; line: number }[],
  faults: LedgerFault[],
): LedgerReport['documents'] {
  const carried = new Set<string>();
  for (const { text, line } of lines) {
    const file = parseJsonAs(FileLine, text);
    const sha256 = file && hash('sha256', Buffer.from(file.base64, 'base64'));
    if (file && decided.some((each) => each.id === file.document && each.sha256 === sha256))
      carried.add(file.document);
    else
      faults.push({
        kind: 'text',
        message: 'This file is not one that the decision was made on.',
        ...onLine(line),
      });
  }
  return decided.map((each) => ({ ...each, isCarried: carried.has(each.id) }));
}

function textProblem(
  { text }: BundleHead,
  decision: z.infer<typeof Decision> | undefined,
): string | undefined {
  if (
    !text ||
    (text.reasoning === null && text.evidence.length === 0 && text.ap2 === undefined && text.erased)
  )
    return undefined;
  if (!decision) return 'The bundle holds no decision that its reasoning and evidence belong to.';
  return isTextOf(decision, text)
    ? undefined
    : 'The reasoning, evidence or AP2 chain is not what the decision was made on.';
}
