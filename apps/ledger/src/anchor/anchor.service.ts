import { Inject, Injectable } from '@nestjs/common';
import {
  readAnchorLeaves,
  readSegment,
  segmentName,
  toSegmentText,
  type AnchorSegment,
  type OpenedSegment,
  type SignedLeaves,
  type VerifierKey,
} from '#ledger-proofs';
import { SETTINGS } from '#service';
import { checkpointKeysOf, type LedgerSettings } from '../settings.js';
import type { Anchor } from './anchor.js';
import { BucketAnchor } from './bucket-anchor.js';
import { workloadCredentials } from './credentials.js';
import { FolderAnchor } from './folder-anchor.js';

function openAnchor({
  anchor,
  anchorRegion: region,
  anchorKeyId: accessKeyId,
  anchorSecret: secretAccessKey,
}: LedgerSettings): Anchor | undefined {
  const credentials =
    accessKeyId && secretAccessKey
      ? () => Promise.resolve({ accessKeyId, secretAccessKey })
      : workloadCredentials(region);
  if (anchor instanceof URL) return new BucketAnchor({ url: anchor, region, credentials });
  return anchor === undefined ? undefined : new FolderAnchor(anchor);
}

/** The configured anchor, as segments. Where there is none, it reads as empty and accepts every write. */
@Injectable()
export class AnchorService {
  private readonly anchor: Anchor | undefined;
  private readonly keys: VerifierKey[];

  constructor(@Inject(SETTINGS) settings: LedgerSettings) {
    this.anchor = openAnchor(settings);
    this.keys = checkpointKeysOf(settings);
  }

  get isConfigured(): boolean {
    return this.anchor !== undefined;
  }

  segmentAt(start: number): Promise<OpenedSegment | undefined> {
    return readSegment(async (name) => this.anchor?.read(name), start, this.keys);
  }

  /** The last segment, found by following the anchor from the one at `start`. */
  async newestSegment(start: number): Promise<OpenedSegment | undefined> {
    let newest: OpenedSegment | undefined;
    for (let next = await this.segmentAt(start); next; next = await this.segmentAt(next.size)) newest = next;
    return newest;
  }

  allLeaves(stopping: AbortSignal): Promise<SignedLeaves | undefined> {
    return readAnchorLeaves(async (name) => {
      stopping.throwIfAborted();
      return this.anchor?.read(name);
    }, this.keys);
  }

  /** False when another replica got there first. */
  async add(segment: AnchorSegment): Promise<boolean> {
    return (await this.anchor?.create(segmentName(segment.start), toSegmentText(segment))) ?? true;
  }
}
