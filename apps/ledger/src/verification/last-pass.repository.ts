import { Inject, Injectable } from '@nestjs/common';
import type { LedgerVerification } from '#contracts';
import { Database, Keyring } from '#eventing';
import { SETTINGS } from '#service';
import { signText, type SignedText } from '#signing';
import { MissingHash, readEdge } from '../chain/stored-tree.js';
import type { LedgerSettings } from '../settings.js';
import { RowCheck } from './row-check.js';

export interface LastPass {
  readonly verification: LedgerVerification;
  readonly wholePassAtMs: number;
  /** Stands at the last record that has been checked since. */
  readonly rows: RowCheck;
}

type Stored = Omit<LastPass, 'rows'> & { readonly size: number; readonly root: string };

/** Lets a replica go on where the last pass ended. It is signed, since whoever can alter records can write this row too. */
@Injectable()
export class LastPassRepository {
  constructor(
    @Inject(SETTINGS) private readonly settings: LedgerSettings,
    private readonly database: Database,
    private readonly keyring: Keyring,
  ) {}

  /** A replica's older verdict never replaces a newer one: a restart would forget the fault that another has found. */
  async save({ rows: { tree }, ...pass }: LastPass): Promise<void> {
    const stored: Stored = { ...pass, size: tree.size, root: tree.root() };
    const { verifiedAt, intact } = pass.verification;
    await this.database.query(
      `INSERT INTO last_pass (signed) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET signed = excluded.signed
       WHERE NOT $3 OR coalesce(last_pass.signed ->> 'verifiedAt', '') COLLATE "C" <= $2`,
      [
        JSON.stringify({ ...signText(JSON.stringify(stored), this.settings.signingKey), verifiedAt }),
        verifiedAt,
        intact,
      ],
    );
  }

  /** Undefined unless it found no fault, and the stored tree still has the root at which it ended. */
  async load(): Promise<LastPass | undefined> {
    const [row] = await this.database.query<Partial<SignedText>>(
      `SELECT signed ->> 'text' AS text, signed ->> 'kid' AS kid, signed ->> 'signature' AS signature FROM last_pass`,
    );
    const { text, kid, signature } = row ?? {};
    if (!text || !kid || !signature || !this.keyring.isSignedBy('ledger', { text, kid, signature }))
      return undefined;
    const { size, root, verification, wholePassAtMs } = JSON.parse(text) as Partial<Stored>;
    if (!verification?.intact || !size || !wholePassAtMs) return undefined;
    try {
      const { tree, link } = await readEdge(this.database, size);
      return tree.root() === root
        ? { verification, wholePassAtMs, rows: new RowCheck(tree, link) }
        : undefined;
    } catch (error) {
      if (error instanceof MissingHash) return undefined;
      throw error;
    }
  }
}
