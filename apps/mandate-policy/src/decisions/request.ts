import {
  documentIdsIn,
  isQuoted,
  type Caller,
  type EventData,
  type Evidence,
  type FieldError,
  type Proposal,
  type ProposalFacts,
  type Submission,
} from '#contracts';
import { parseCents } from '#money';
import { canonicalJson, sha256Hex } from '#signing';
import {
  digestOfEvidence,
  errorIf,
  objectionToPayTime,
  payTimeOf,
  type Sum,
  readChain,
  readInvoiceNumber,
  recordOfDocument,
  termsOfInvoice,
  type Addressed,
  type CitedDocuments,
  type MandateRecord,
  type ReadChain,
} from '#spending';
import { citedAmong, type StoredDocuments } from '../documents/document-rows.js';
import { ifVisibleTo } from '../mandates/mandate.repository.js';
import { hashText, type HashedText } from '../payments/proposal-texts.js';
import { callerStream } from '../streams.js';
import { paymentKeyHashOf } from './idempotency.js';

export interface ItemOfRun {
  readonly id: string;
  readonly line: number;
  readonly retries: string | undefined;
  readonly mustHold: boolean;
  readonly expiresAt: string;
  /** What the items after it are expected to take. It is reserved only if they fit too. */
  readonly rest: Sum;
}

/** A submission with all that can be worked out before any lock is taken. */
export interface DecisionRequest extends Submission, HashedText {
  /** Undefined when the mandate is unknown or another's. */
  readonly mandate: MandateRecord | undefined;
  readonly stream: string;
  /** With what its e-invoice supplies, as is `proposal`. */
  readonly facts: ProposalFacts;
  /** Its date is its e-invoice's, which may be long past. */
  readonly isPaidWhenDue: boolean;
  /** Of all who may read the answer, the one who may read least else. A task's key reads all payments under its task. */
  readonly reader: Caller;
  readonly evidenceDigest: string | undefined;
  readonly cited: CitedDocuments | undefined;
  readonly documents: EventData<'payment.denied'>['documents'];
  readonly ap2: ReadChain | undefined;
  /** The answer unless this is a retry: earlier releases took what is refused today. */
  readonly errors: readonly FieldError[];
  readonly hashAsSent: string | undefined;
  readonly run?: ItemOfRun | undefined;
  /** Undefined for a dry run. */
  readonly idempotency: { readonly keyHash: string; readonly bodyHash: string } | undefined;
}

/** What is wrong with a proposal, beyond its schema and whatever the time. */
export function errorsIn({
  invoice,
  invoiceTotal,
  evidence,
  payAt,
  ap2,
}: Omit<Proposal, 'mandateId' | 'currency'>): FieldError[] {
  return [
    ...errorIf(
      invoice !== undefined && !readInvoiceNumber(invoice),
      'invoice',
      'must be the number of an invoice; leave it out if there is none',
    ),
    ...errorIf(
      invoiceTotal !== undefined && (parseCents(invoiceTotal) ?? 0n) <= 0n,
      'invoiceTotal',
      'must be more than zero, in whole cents',
    ),
    ...errorIf(invoiceTotal !== undefined && invoiceTotal.length > 16, 'invoiceTotal', 'is too large'),
    ...errorIf(
      invoiceTotal !== undefined && invoice === undefined && documentIdsIn(evidence).length === 0,
      'invoiceTotal',
      'needs the number of its invoice, in invoice',
    ),
    ...errorIf(payAt !== undefined && ap2 !== undefined, 'payAt', 'cannot be used with an AP2 mandate'),
  ];
}

/** By the database's clock. */
export function payAtErrors(
  payAt: string | undefined,
  mandate: MandateRecord | undefined,
  nowMs: number,
  mayBePast = false,
): FieldError[] {
  if (payAt === undefined) return [];
  const atMs = payTimeOf(payAt, mandate?.terms.timeZone);
  const message = objectionToPayTime(mayBePast ? Math.max(atMs, nowMs) : atMs, nowMs);
  return message ? [{ field: 'payAt', message }] : [];
}

/** Fills in what a proposal leaves to its e-invoice. */
function withInvoice(proposal: Proposal, cited: CitedDocuments | undefined): Proposal {
  const invoice = cited?.found.find((each) => each.invoice)?.invoice;
  if (!invoice && proposal.payAt !== 'due') return proposal;
  const supplied = invoice ? termsOfInvoice(invoice) : {};
  return {
    ...proposal,
    invoice: proposal.invoice ?? supplied.invoice,
    invoiceTotal: proposal.invoiceTotal ?? supplied.invoiceTotal,
    payAt: proposal.payAt === 'due' ? (invoice?.dueDate ?? undefined) : proposal.payAt,
  };
}

/**
 * `stored` holds the documents that it names, as far as they exist. The body's hash leaves out `addressed`: a retry may be
 * addressed otherwise, and its key is on the record, so it could not salt the note.
 */
export function prepareRequest(
  submission: Submission,
  named: MandateRecord | undefined,
  stored: StoredDocuments,
  addressed?: Addressed,
): DecisionRequest {
  const { caller, proposal, idempotencyKey, asSent } = submission;
  const cited = citedAmong(stored, documentIdsIn(proposal.evidence), caller);
  const filled = withInvoice(addressed ? { ...proposal, ...addressed } : proposal, cited);
  const { reasoning, evidence, ap2, ...facts } = filled;
  const isPaidWhenDue = proposal.payAt === 'due';
  const quotes = cited ? evidence?.filter(isQuoted) : evidence;
  const mandate = ifVisibleTo(caller, named);

  return {
    ...submission,
    proposal: filled,
    isPaidWhenDue,
    cited,
    documents: cited?.found.length ? cited.found.map(recordOfDocument) : undefined,
    mandate,
    stream: mandate?.rootId ?? callerStream(caller.name),
    facts,
    reader:
      mandate?.parent && idempotencyKey !== undefined ? { ...caller, id: '', taskId: mandate.id } : caller,
    evidenceDigest: mandate && digestOfEvidence(evidence),
    errors: [
      ...errorsIn(proposal),
      // A document that is missing gets a denial, which says more.
      ...errorIf(
        isPaidWhenDue && facts.payAt === undefined && !cited?.missing.length,
        'payAt',
        'can be "due" only with an e-invoice that states a due date; give a day, or leave it out to pay now',
      ),
    ],
    ap2: ap2 === undefined ? undefined : readChain(ap2),
    hashAsSent: asSent && sha256Hex(`${idempotencyKey}${canonicalJson(asSent)}`),
    idempotency:
      idempotencyKey === undefined
        ? undefined
        : {
            keyHash: paymentKeyHashOf(caller, idempotencyKey),
            // The key is stored nowhere, so it salts this hash: erased text cannot be confirmed by guessing it.
            bodyHash: sha256Hex(idempotencyKey + canonicalJson(proposal)),
          },
    ...hashText({
      reasoning,
      evidence: cited && quotes?.length === 0 ? undefined : (quotes as Evidence[] | undefined),
      ap2,
    }),
  };
}
