import { useState, type ReactNode } from 'react';
import type { Finding, Findings } from '#contracts';
import { orReadBack } from '../api/errors.js';
import { get, post } from '../api/http.js';
import { useIsMe } from '../shell/caller.js';
import { counted, money, totalOf, withMoney } from '../text/format.js';
import { listed } from '../text/words.js';
import { Confirm } from '../ui/buttons.js';
import { Question } from '../ui/dialog.js';
import { TextField } from '../ui/fields.js';
import { Quoted } from '../ui/marks.js';
import type { Receipt } from '../ui/receipt.js';

export const FINDINGS = '/v1/reconciliation/findings';

export const subjectOf = ({ amount, currency, counterparty }: Finding): string =>
  `${money(amount, currency)}${counterparty ? ` to ${counterparty}` : ''}`;

/** Only money that left without a decision can be accepted. */
export const isAcceptable = ({ kind, status }: Finding): boolean =>
  ['out_of_register', 'unknown_debit', 'withdrawal'].includes(kind) && ['open', 'explained'].includes(status);

export function FindingActions({ of: finding }: { of: Finding }): ReactNode {
  const { id, status, message, notes, proposedAcceptance } = finding;
  const isMe = useIsMe();
  const explain = async (note?: string): Promise<Receipt> => {
    const isNoted = async (): Promise<boolean> =>
      (await get<Finding>(`${FINDINGS}/${id}`)).notes
        .slice(notes.length)
        .some((each) => isMe(each.by) && each.note === note);
    await orReadBack(post(`${FINDINGS}/${id}/explain`, { note }), isNoted);
    return { title: `You explained ${subjectOf(finding)}` };
  };
  const takeBack = async (note?: string): Promise<Receipt> => {
    await post(`${FINDINGS}/unaccept`, { ids: [id], note });
    return { tone: 'quiet', title: `${subjectOf(finding)} is a finding again` };
  };
  return (
    <div className="actions">
      {status === 'open' && (
        <Confirm verb="Explain" question={`Explain ${subjectOf(finding)}`} note="required" act={explain}>
          <p>
            <Quoted text={withMoney(message)} />
          </p>
          <p>It stays in the report, with your explanation and your name.</p>
        </Confirm>
      )}
      {(status === 'accepted' || proposedAcceptance) && (
        <Confirm
          verb="Take back"
          question={`Take back the acceptance of ${subjectOf(finding)}?`}
          note="required"
          act={takeBack}
        />
      )}
    </div>
  );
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
  const what = `${counted(findings.length, 'finding')} of ${totalOf(findings)}`;
  const accept = async (note?: string): Promise<Receipt> => {
    const body = { ids: findings.map(({ id }) => id), category: category.trim(), note };
    const { items } = await post<Findings>(`${FINDINGS}/accept`, body).catch((error: unknown) => {
      // A refusal names the finding by its id, which the list does not show.
      if (error instanceof Error)
        for (const each of findings) error.message = error.message.replace(each.id, () => subjectOf(each));
      throw error;
    });
    onDone();
    return items.every(({ status }) => status === 'accepted')
      ? { title: `You accepted ${what}` }
      : {
          tone: 'waiting',
          title: `You proposed to accept ${what}`,
          detail: 'A second person must accept them under the same category.',
        };
  };
  const parties = [...new Set(findings.flatMap(({ counterparty }) => counterparty ?? []))];
  return (
    <Question verb="Accept" question={`Accept ${what}?`} note="required" act={accept}>
      {parties.length > 0 && (
        <p>
          <Quoted text={`Paid to ${listed(parties)}.`} />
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
