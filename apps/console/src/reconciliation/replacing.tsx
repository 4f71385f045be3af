import type { ReactNode } from 'react';
import type { Statement } from '#contracts';
import type { ApiError } from '../api/errors.js';
import { when } from '../text/format.js';
import { Question } from '../ui/dialog.js';
import type { Receipt } from '../ui/receipt.js';
import { coverOf, labelOf } from './statement-facts.js';

const INSTANT = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

/** Asks before a file that was imported before loses coverage. `loss` is the refusal that says what would go. */
export function Replacing({
  loss,
  replace,
}: {
  loss: ApiError;
  replace: () => Promise<Statement>;
}): ReactNode {
  const act = async (): Promise<Receipt> => {
    const statement = await replace();
    const title = `You replaced the coverage of ${statement.name ?? 'the file'}`;
    return { tone: labelOf(statement).tone, title, detail: coverOf(statement) };
  };
  return (
    <Question verb="Replace its coverage" question="Replace this file's coverage?" look="danger" act={act}>
      <p>{(loss.errors[0] ?? loss).message.replace(INSTANT, (instant) => when(instant))}</p>
    </Question>
  );
}
