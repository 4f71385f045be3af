import { FIRST_LINK, fromRecord, Frontier, leafHash, type Hash } from '#ledger-proofs';
import type { HashedRecord } from '../chain/stored-records.js';
import { packHashes } from '../chain/stored-tree.js';

/** Recomputes the chain and the stored hashes, record by record, in constant memory. */
export class RowCheck {
  constructor(
    readonly tree = new Frontier(),
    private link: Hash = FIRST_LINK,
  ) {}

  accepts({ index, record, hashes }: HashedRecord): boolean {
    const parts = fromRecord(record);
    const isInPlace = index === this.tree.size && parts?.index === index && parts.prev === this.link;
    this.link = leafHash(record);
    return packHashes(this.tree.append(this.link)).equals(hashes) && isInPlace;
  }
}
