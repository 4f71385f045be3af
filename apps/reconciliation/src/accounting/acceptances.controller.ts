import { Body, Controller, Inject } from '@nestjs/common';
import {
  ACCOUNTABLE_KINDS,
  actorOf,
  ROUTES,
  type BodyOf,
  type Caller,
  type Finding,
  type Findings,
} from '#contracts';
import { Database, EventStore, type NewEvent, type Transaction } from '#eventing';
import { CallerOf, Problem, Route, SETTINGS } from '#service';
import { readFindings, signedAmong } from '../findings/finding-view.js';
import { readDebits } from '../matching/debit-queries.js';
import { peopleToAccept, signOfMisuse } from '../matching/debits.js';
import { findingEvents, findingStream, MATCHING_LOCK } from '../matching/finding-events.js';
import type { ReconciliationSettings } from '../settings.js';
import { readGoLive } from '../store/progress.js';
import { assertSecondPerson, needsSecondPerson } from './separation.js';

type Acceptance = BodyOf<typeof ROUTES.findings.accept>;

const refusal = (id: string, predicate: string): Problem =>
  Problem.conflict(`${id} ${predicate} Nothing was accepted.`);

function objectionTo(
  { kind, status, accountedFor, proposedAcceptance }: Finding,
  { category, note }: Acceptance,
): string | undefined {
  if (status === 'closed') return 'has closed by itself.';
  if (!ACCOUNTABLE_KINDS.includes(kind))
    return `is ${kind}, and not a payment without a decision. Explain it instead.`;
  if (status === 'expected') return `is covered by the expected payment ${accountedFor?.expectedPaymentId}.`;
  if (
    accountedFor &&
    (accountedFor.category !== category || (!accountedFor.confirmedBy && accountedFor.note !== note))
  )
    return 'is accepted already, with another category or note. Take that back first.';
  return proposedAcceptance && proposedAcceptance.category !== category
    ? `was proposed under the category "${proposedAcceptance.category}". Give the same, or take that back first.`
    : undefined;
}

const about = ({ id, reference }: Finding, note: string, caller: Caller) => ({
  findingId: id,
  references: reference === undefined ? [] : [reference],
  note,
  by: actorOf(caller),
});

@Controller()
export class AcceptancesController {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly eventStore: EventStore,
  ) {}

  @Route(ROUTES.findings.accept)
  accept(@Body() body: Acceptance, @CallerOf() caller: Caller): Promise<Findings> {
    return this.change(body.ids, async (tx, findings) => {
      for (const finding of findings) {
        const objection = objectionTo(finding, body);
        if (objection) throw refusal(finding.id, objection);
      }
      const needTwo = new Set<string>();
      for (const debit of await readDebits(tx, body.ids)) {
        const people = peopleToAccept(debit);
        if (people === 2) needTwo.add(debit.findingId);
        else if (people > 2)
          throw refusal(
            debit.findingId,
            `${signOfMisuse(debit)}, as a payment with stolen credentials would, so nobody can accept it.`,
          );
      }
      const unaccepted = findings.filter(({ status }) => status !== 'accepted');
      await this.eventStore.record(
        tx,
        unaccepted.map((finding) => this.acceptance(finding, body, caller, needTwo.has(finding.id))),
      );
    });
  }

  @Route(ROUTES.findings.unaccept)
  unaccept(
    @Body() { ids, note }: BodyOf<typeof ROUTES.findings.unaccept>,
    @CallerOf() caller: Caller,
  ): Promise<Findings> {
    return this.change(ids, async (tx, findings) => {
      const expected = findings.find(
        ({ status, proposedAcceptance }) => status === 'expected' && !proposedAcceptance,
      );
      if (expected)
        throw Problem.conflict(
          `${expected.id} is not accepted but expected. End ${expected.accountedFor?.expectedPaymentId} instead. Nothing was taken back.`,
        );
      const signed = await signedAmong(tx, ids);
      const withdrawn = findings.filter(({ id }) => signed.includes(id));
      await this.eventStore.record(
        tx,
        withdrawn.map((finding): NewEvent => ({
          type: 'finding.acceptance-withdrawn',
          stream: findingStream(finding.id),
          data: about(finding, note, caller),
        })),
      );
      const since = Math.min(...withdrawn.map(({ at }) => Date.parse(at)));
      await this.eventStore.record(tx, await findingEvents(tx, this.settings, since));
    });
  }

  private acceptance(
    finding: Finding,
    { category, note }: Acceptance,
    caller: Caller,
    needsTwo: boolean,
  ): NewEvent {
    const { id, proposedAcceptance: proposal } = finding;
    if (proposal) assertSecondPerson(caller, proposal.by, `proposed to accept ${id}`, this.settings);
    const isFirstOfTwo = !proposal && (needsTwo || needsSecondPerson(caller, this.settings));
    const type = isFirstOfTwo ? 'finding.acceptance-proposed' : 'finding.accepted';
    return { type, stream: findingStream(id), data: { ...about(finding, note, caller), category } };
  }

  private change(
    ids: string[],
    work: (tx: Transaction, findings: Finding[]) => Promise<void>,
  ): Promise<Findings> {
    return this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [MATCHING_LOCK]);
      const goLive = await readGoLive(tx, this.settings);
      await work(tx, await readFindings(tx, ids, goLive));
      return { items: await readFindings(tx, ids, goLive) };
    });
  }
}
