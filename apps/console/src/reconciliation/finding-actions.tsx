import { useState, type ReactNode } from 'react';
import { API } from '#api';
import type { Actor, Finding } from '#contracts';
import { counted, listed, money, withMoney } from '#words';
import { orReadBack } from '../api/errors.js';
import { get, post } from '../api/http.js';
import { useIsMe } from '../shell/caller.js';
import { totalOf } from '../text/format.js';
import { Confirm } from '../ui/buttons.js';
import { Question } from '../ui/dialog.js';
import { TextField } from '../ui/fields.js';
import { Quoted } from '../ui/marks.js';
import type { Receipt } from '../ui/receipt.js';

export const subjectOf = ({ amount, currency, counterparty }: Finding): string =>
  `${money(amount, currency)}${counterparty ? ` to ${counterparty}` : ''}`;

type IsMe = (actor: Actor | undefined) => boolean;

/** Only money that left without a decision can be accepted, and one's own proposal only by someone else. */
export function useIsAcceptable(): (finding: Finding) => boolean {
  const isMe = useIsMe();
  return ({ kind, status, proposedAcceptance }) =>
    ['out_of_register', 'unknown_debit', 'withdrawal'].includes(kind) &&
    ['open', 'explained'].includes(status) &&
    !isMe(proposedAcceptance?.by);
}

const readAgain = ({ id }: Finding): Promise<Finding> => get(API.findings.read({ id }));

/** Whether this person has said that of the finding since it was read. */
const isNotedSince = (before: Finding, now: Finding, isMe: IsMe, note: string | undefined): boolean =>
  now.notes.slice(before.notes.length).some((each) => isMe(each.by) && each.note === note);

const describe = (findings: readonly Finding[]): string =>
  `${counted(findings.length, 'finding')} of ${totalOf(findings)}`;

export function FindingActions({ of: finding }: { of: Finding }): ReactNode {
  const { id, status, message, proposedAcceptance } = finding;
  const isMe = useIsMe();
  const readBack = (note?: string) => (): Promise<Finding | false> =>
    readAgain(finding).then((now) => isNotedSince(finding, now, isMe, note) && now);
  const explain = async (note = ''): Promise<Receipt> => {
    await orReadBack(post(API.findings.explain({ id, body: { note } })), readBack(note));
    return { title: `You explained ${subjectOf(finding)}` };
  };
  const acceptance = `${proposedAcceptance ? 'the proposal to accept' : 'the acceptance of'} ${subjectOf(finding)}`;
  const takeBack = async (note = ''): Promise<Receipt> => {
    const sending = post(API.findings.unaccept({ body: { ids: [id], note } })).then(({ items }) => items[0]);
    const now = await orReadBack(sending, readBack(note));
    const by = now?.notes.findLast(({ action }) => action === 'acceptance-withdrawn')?.by;
    return {
      tone: 'quiet',
      title:
        by && !isMe(by) ? `${by.name} had taken back ${acceptance} already` : `You took back ${acceptance}`,
      detail: (now?.status === 'open' || now?.status === 'explained') && 'Nobody accounts for it now.',
    };
  };
  return (
    <div className="actions">
      {status === 'open' && (
        <Confirm verb="Explain" question={`Explain ${subjectOf(finding)}`} note="required" act={explain}>
          <p>
            <Quoted text={withMoney(message)} />
          </p>
          <p>It stays in the report, with your explanation and your name.</p>
          {['out_of_register', 'withdrawal'].includes(finding.kind) && (
            <p>An explanation does not settle it. If it was legitimate, accept it.</p>
          )}
        </Confirm>
      )}
      {(status === 'accepted' || proposedAcceptance) && (
        <Confirm verb="Take back" question={`Take back ${acceptance}?`} note="required" act={takeBack}>
          <p>Unless an expected payment covers it, nobody accounts for it then.</p>
        </Confirm>
      )}
    </div>
  );
}

/** One call can confirm some findings, propose others, and find that a colleague was first with the rest. */
type Outcome = 'accepted' | 'proposed' | 'acceptedBefore';

function outcomeOf({ status, accountedFor: it }: Finding, isMe: IsMe): Outcome {
  if (status !== 'accepted') return 'proposed';
  return isMe(it?.by) || isMe(it?.confirmedBy) ? 'accepted' : 'acceptedBefore';
}

function receiptFor(findings: readonly Finding[], outcome: (finding: Finding) => Outcome): Receipt {
  const those = (wanted: Outcome): Finding[] => findings.filter((each) => outcome(each) === wanted);
  const [accepted, proposed, before] = [those('accepted'), those('proposed'), those('acceptedBefore')];
  const parts = [
    accepted.length > 0 && `You accepted ${describe(accepted)}`,
    proposed.length > 0 && `You proposed to accept ${describe(proposed)}`,
    before.length > 0 && `Someone else had accepted ${describe(before)} already`,
  ];
  return {
    tone: proposed.length > 0 ? 'waiting' : 'good',
    title: parts.filter(Boolean).join('. '),
    detail: proposed.length > 0 && 'A second person must accept what you proposed, under the same category.',
  };
}

export function Accept({
  findings,
  onDone,
}: {
  findings: readonly Finding[];
  onDone: () => void;
}): ReactNode {
  const [category, setCategory] = useState(
    findings.find((each) => each.proposedAcceptance)?.proposedAcceptance?.category ?? '',
  );
  const isMe = useIsMe();
  const accept = async (note = ''): Promise<Receipt> => {
    const body = { ids: findings.map(({ id }) => id), category: category.trim(), note };
    const sending = post(API.findings.accept({ body })).then(({ items }) =>
      receiptFor(items, (each) => outcomeOf(each, isMe)),
    );
    // A proposal that is sent again is refused. All are recorded or none, so one finding tells of the rest.
    const readBack = async (): Promise<Receipt | false> => {
      const sample = findings.find(({ proposedAcceptance }) => !proposedAcceptance) ?? findings[0];
      const now = sample && (await readAgain(sample));
      if (!now || !isNotedSince(sample, now, isMe, note)) return false;
      const needsSecond = now.notes
        .slice(sample.notes.length)
        .some(({ action }) => action === 'acceptance-proposed');
      return receiptFor(findings, (each) =>
        needsSecond && !each.proposedAcceptance ? 'proposed' : 'accepted',
      );
    };
    const receipt = await orReadBack(sending, readBack).catch((error: unknown) => {
      // A refusal names the finding by its id, which the list does not show.
      if (error instanceof Error)
        for (const each of findings) error.message = error.message.replace(each.id, () => subjectOf(each));
      throw error;
    });
    onDone();
    return receipt;
  };
  const proposed = findings.filter(({ proposedAcceptance }) => proposedAcceptance);
  const proposers = [
    ...new Set(findings.flatMap(({ proposedAcceptance }) => proposedAcceptance?.by.name ?? [])),
  ];
  const parties = [...new Set(findings.flatMap(({ counterparty }) => counterparty ?? []))];
  return (
    <Question verb="Accept" question={`Accept ${describe(findings)}?`} note="required" act={accept}>
      {parties.length > 0 && (
        <p>
          <Quoted text={`Paid to ${listed(parties)}.`} />
        </p>
      )}
      {proposed.length > 0 && (
        <p>
          <Quoted
            text={`You are the second person for ${describe(proposed)}, proposed by ${listed(proposers)}.`}
          />
        </p>
      )}
      <p>You sign them off as legitimate, under your name. If one cannot be accepted, none is.</p>
      <TextField
        label="Category"
        name="category"
        hint="Your own word for the books, such as travel"
        required
        value={category}
        onChange={setCategory}
      />
    </Question>
  );
}
