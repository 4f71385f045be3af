import type { Sql } from '#eventing';
import { judgeAp2, type Ap2Verdict, type IssuerKey, type Link } from '#spending';
import { OpenMandates } from '../budgets/open-mandates.js';
import type { DecisionRequest } from './request.js';

/** What a batch needs to judge its AP2 chains. */
export class Ap2Inputs {
  private constructor(
    readonly openMandates: OpenMandates,
    private readonly issuers: readonly IssuerKey[],
    private readonly deployment: string,
  ) {}

  static async read(sql: Sql, requests: readonly DecisionRequest[], deployment: string): Promise<Ap2Inputs> {
    const chains = requests.flatMap(({ ap2 }) => (ap2 && 'chain' in ap2 ? ap2.chain : []));
    const [openMandates, issuers] = await Promise.all([
      OpenMandates.lock(sql, chains),
      chains.length === 0
        ? []
        : sql.query<IssuerKey>(
            'SELECT name, public_key AS "publicKey" FROM issuers WHERE retired_at IS NULL',
          ),
    ]);
    return new Ap2Inputs(openMandates, issuers, deployment);
  }

  judge({ ap2, facts }: DecisionRequest, links: readonly Link[], nowMs: number): Ap2Verdict | undefined {
    if (!ap2) return undefined;
    const named = links.flatMap(({ terms }) => terms.requireAp2?.issuers ?? []);
    return judgeAp2(ap2, facts, {
      nowMs,
      deployment: this.deployment,
      issuers: named.length === 0 ? undefined : this.issuers.filter(({ name }) => named.includes(name)),
      ...this.openMandates.standingOf('chain' in ap2 ? ap2.chain : undefined),
    });
  }
}
