import { Injectable } from '@nestjs/common';
import { actorOf, type Caller, type InlineResult, type InlineSession } from '#contracts';
import { Database, Journal, type Draft } from '#eventing';
import { inlineBreaches } from '#mandate-rules';
import { canonicalJson, sha256Hex } from '#signing';
import { newId } from '../ids.js';
import { callerStream } from '../streams.js';

const FINGERPRINT_DIGITS = 16;

/** Judges actions against a mandate that came with them. It records, and has no way to reserve or pay. */
@Injectable()
export class InlineChecks {
  constructor(
    private readonly database: Database,
    private readonly journal: Journal,
  ) {}

  async run({ mandate, actions }: InlineSession, caller: Caller): Promise<InlineResult> {
    const nowMs = Date.now();
    const checkId = newId('chk', nowMs);
    const mandateHash = sha256Hex(canonicalJson(mandate));
    let rowHash = mandateHash;
    const rows = actions.map((given, row) => {
      const action = { ...given, at: given.at ?? Math.floor(nowMs / 1_000) };
      const breaches = inlineBreaches(mandate, action);
      const verdict = breaches.length > 0 ? ('DENY' as const) : ('ALLOW' as const);
      rowHash = sha256Hex(
        rowHash + canonicalJson({ action, verdict, rules: breaches.map(({ rule }) => rule) }),
      );
      return { row, rowHash, action, verdict, breaches };
    });
    const fingerprint = rowHash.slice(0, FINGERPRINT_DIGITS);
    const drafts = rows.map((row): Draft => ({
      type: 'outlay.check.inline-recorded.v1',
      stream: callerStream(caller.name),
      data: {
        ...row,
        checkId,
        fingerprint,
        mandateHash,
        mandate: row.row === 0 ? mandate : undefined,
        by: actorOf(caller),
      },
    }));
    await this.database.transaction((tx) => this.journal.record(tx, drafts));
    const decisions = rows.map(({ verdict, breaches, action }) => ({
      verdict,
      rule: breaches[0]?.rule ?? '-',
      at: action.at,
    }));
    const denials = decisions.filter(({ verdict }) => verdict === 'DENY');
    const byRule: Record<string, number> = {};
    for (const { rule } of denials) byRule[rule] = (byRule[rule] ?? 0) + 1;
    const counts = { submitted: rows.length, allowed: rows.length - denials.length, denied: denials.length };
    return { decisions, report: { ...counts, breach_by_rule: byRule, fingerprint } };
  }
}
