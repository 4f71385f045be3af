import type { LedgerFault, LedgerReport, Witnessed } from '#contracts';
import type { SignedLeaves } from '../anchor-segment.js';
import { tryCheckpoint, type Checkpoint } from '../checkpoint.js';
import { cosignedAt, witnessedBy, type WitnessPolicy } from '../cosignatures.js';
import { fromExportEnd, type ExportEnd } from '../export-format.js';
import { FormatError, UnknownSigner, type VerifierKey } from '../note.js';
import { fromRecord, type LedgerRecord } from '../record.js';
import { EMPTY_ROOT, Frontier, type Hash } from '../tree.js';
import { ChainScan } from './chain-scan.js';
import { ContentCheck } from './content-check.js';
import { diagnose, type Diagnosis, type Evidence } from './diagnosis.js';
import { FaultList, MAX_LISTED } from './faults.js';

export interface VerifyOptions {
  readonly keys: readonly VerifierKey[];
  /** Checkpoints that were kept outside the ledger, with their signatures checked. */
  readonly kept?: readonly Checkpoint[];
  readonly anchor?: SignedLeaves | undefined;
  readonly witnesses?: WitnessPolicy | undefined;
  /** Skips the writers' signatures, the streams and the money, which take most of the time. */
  readonly chainOnly?: boolean;
}

interface Queued {
  readonly lines: readonly string[];
  readonly records: readonly (LedgerRecord | undefined)[];
  readonly chars: number;
  readonly checked: Promise<void> | undefined;
}

/** Lines that wait longer outlive the young heap, and the verifier takes 100 MB more. */
const AHEAD_CHARS = 400_000;

/** Takes an export some lines at a time. */
export class ExportVerifier {
  /** Whether any line so far was a record or the end of an export. */
  recognises = false;
  private readonly queue: Queued[] = [];
  private queuedChars = 0;
  private records = 0;
  private line = 0;
  private end: (ExportEnd & { readonly line: number; readonly entries: number }) | undefined;
  private readonly scan: ChainScan;
  private readonly content: ContentCheck | undefined;
  private readonly kept: readonly Checkpoint[];
  private readonly rootsAtKept = new Map<number, Hash | undefined>();

  constructor(private readonly options: VerifyOptions) {
    const { anchor, kept = [], chainOnly } = options;
    this.scan = new ChainScan(anchor?.leaves);
    this.content = chainOnly ? undefined : new ContentCheck();
    this.kept = anchor ? [...kept, anchor.checkpoint] : kept;
    for (const { size } of this.kept) this.rootsAtKept.set(size, size === 0 ? EMPTY_ROOT : undefined);
  }

  /** Other threads check these lines' signatures while this one works through earlier lines. */
  async add(lines: readonly string[]): Promise<void> {
    const records = lines.map(fromRecord);
    const signed = records.filter((record) => !!record);
    this.recognises ||= signed.length > 0 || lines.some(fromExportEnd);
    const chars = lines.reduce((sum, line) => sum + line.length + 64, 0);
    this.queue.push({ lines, records, chars, checked: this.content?.writers.checkAhead(signed) });
    this.queuedChars += chars;
    // Until the first key is known, nothing can be checked ahead.
    await this.workDownTo(this.content?.writers.list().length ? AHEAD_CHARS : 0);
  }

  private async workDownTo(chars: number): Promise<void> {
    for (let next; this.queuedChars > chars && (next = this.queue.shift()); this.queuedChars -= next.chars) {
      await next.checked;
      for (const [at, text] of next.lines.entries()) this.addLine(text, next.records[at]);
    }
  }

  private addLine(text: string, record: LedgerRecord | undefined): void {
    const line = ++this.line;
    if (text === '') return;
    const { scan } = this;
    const end = record || this.end ? undefined : fromExportEnd(text);
    if (end) {
      this.end = { ...end, line, entries: scan.tree.size };
      return;
    }
    scan.add(text, record, line);
    if (this.rootsAtKept.has(scan.tree.size)) this.rootsAtKept.set(scan.tree.size, scan.tree.root());
    if (!record) return;
    this.records++;
    this.content?.add(record, line);
  }

  async finish(): Promise<LedgerReport> {
    await this.workDownTo(0);
    const faults = new FaultList();
    const evidence = this.openEnd(faults);
    const diagnosis = this.agreesWith(evidence) ? undefined : diagnose(this.scan, evidence);
    if (diagnosis) this.addDiagnosis(diagnosis, evidence, faults);
    const { pending, unchecked } = this.addContent(diagnosis, faults);
    const witnessed = diagnosis ? undefined : this.addWitnesses(faults);
    return {
      intact: faults.count === 0,
      records: this.records,
      faults: faults.listed.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)),
      faultCount: faults.count,
      pending: pending.slice(0, MAX_LISTED),
      unchecked: [...(diagnosis?.unchecked ?? []), ...unchecked, ...this.beyondKept(witnessed?.records ?? 0)],
      checkpoint: evidence.final ?? null,
      writers: this.content?.writers.list() ?? [],
      ...(witnessed && { witnessed }),
    };
  }

  private openEnd(faults: FaultList): Evidence & { final: Checkpoint | undefined } {
    const { end, kept } = this;
    if (!end)
      faults.add(this.endFault('truncated', 'The file is cut off: it does not end in a signed checkpoint.'));
    const open = (note: string, isFinal: boolean): Checkpoint[] => {
      const opened = tryCheckpoint(note, this.options.keys);
      if (!(opened instanceof FormatError)) return [opened];
      // Older checkpoints only narrow a span, so those under a retired key are passed over.
      if (isFinal || !(opened instanceof UnknownSigner))
        faults.add(
          this.endFault('checkpoint', `${isFinal ? 'The' : 'An earlier'} checkpoint ${opened.message}.`),
        );
      return [];
    };
    const [final] = end ? open(end.checkpoint, true) : [];
    const earlier = (final ? (end?.earlier ?? []) : []).flatMap((note) => open(note, false));
    return { final, earlier, kept, lastLink: end?.last };
  }

  private agreesWith({ final, kept, lastLink }: Evidence): boolean {
    const { unbroken, tree, lastHash } = this.scan;
    const endsWell = this.end?.entries === tree.size && (lastLink ?? lastHash) === lastHash;
    const keptAgree = kept.every(({ size, root }) => this.rootsAtKept.get(size) === root);
    return unbroken && endsWell && keptAgree && final?.size === tree.size && final.root === tree.root();
  }

  private addDiagnosis({ alterations, spans }: Diagnosis, { final }: Evidence, faults: FaultList): void {
    // The half line at which a file was cut off is no fault of its own.
    faults.addAll(alterations, ({ kind, line }) => !(!this.end && kind === 'inserted' && line === this.line));
    for (const span of spans) faults.add(span);
    if (final && faults.count === 0)
      faults.add(this.endFault('checkpoint', "The checkpoint's line was moved or edited."));
  }

  private addContent(
    diagnosis: Diagnosis | undefined,
    faults: FaultList,
  ): { pending: string[]; unchecked: string[] } {
    const { content } = this;
    if (!content)
      return {
        pending: [],
        unchecked: ["The writers' signatures, their streams and the money were not checked."],
      };
    const named = new Set(diagnosis?.alterations.listed.filter(isOfItsLine).map((fault) => fault.line));
    if ((diagnosis?.alterations.count ?? 0) <= MAX_LISTED)
      faults.addAll(content.forgeries, ({ line }) => !named.has(line));
    if (content.forgeries.count > 0 || diagnosis?.alterations.listed.some(({ kind }) => kind !== 'truncated'))
      return {
        pending: [],
        unchecked: ['The streams and the money cannot be audited from altered records.'],
      };
    const result = content.finish();
    faults.addAll(content.findings);
    return result;
  }

  /** A cosignature counts only on a checkpoint whose root these very records give. */
  private addWitnesses(faults: FaultList): Witnessed | undefined {
    const { witnesses, keys } = this.options;
    if (!witnesses || !this.end) return undefined;
    const cosigned = [...(this.end.earlier ?? []), this.end.checkpoint]
      .flatMap((note) => {
        const opened = tryCheckpoint(note, keys);
        const isCosigned = (key: VerifierKey): boolean => cosignedAt(note, key) !== undefined;
        return opened instanceof FormatError || !witnesses.keys.some(isCosigned) ? [] : { ...opened, note };
      })
      .sort((a, b) => a.size - b.size);
    const tree = new Frontier();
    const notes = cosigned.flatMap(({ size, root, note }) => {
      while (tree.size < Math.min(size, this.scan.tree.size)) tree.append(this.scan.hashOf(tree.size) ?? '');
      if (tree.size === size && tree.root() === root) return note;
      faults.add(this.endFault('resigned', `A witness has cosigned ${size} records that are not these.`));
      return [];
    });
    const result = witnessedBy(notes, witnesses);
    for (const { kind, message } of result.faults) faults.add(this.endFault(kind, message));
    return result.witnessed;
  }

  private beyondKept(witnessedSize: number): string[] {
    const keptSize = Math.max(witnessedSize, ...this.kept.map(({ size }) => size));
    const unknown = "the holder of the ledger's key cut the tail or signed another history";
    if (keptSize === 0)
      return [`Without a checkpoint kept elsewhere, it cannot be known whether ${unknown}.`];
    if (keptSize >= this.records) return [];
    return [
      `From record ${keptSize} on, which no kept ${witnessedSize > 0 ? 'or witnessed ' : ''}checkpoint covers, it cannot be known whether ${unknown}.`,
    ];
  }

  private endFault(kind: LedgerFault['kind'], message: string): LedgerFault {
    const line = this.end?.line ?? this.line;
    return { kind, message, line, lastLine: line };
  }
}

function isOfItsLine({ kind }: LedgerFault): boolean {
  return kind === 'edited' || kind === 'inserted';
}
