import type { LedgerFault, LedgerReport, Witnessed } from '#contracts';

function placeOf({ line, lastLine }: LedgerFault): string {
  if (line === undefined) return '';
  return lastLine === undefined || lastLine <= line ? `line ${line}: ` : `line ${line} to line ${lastLine}: `;
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function describeWitnessed(witnessed: Witnessed | undefined): string[] {
  if (!witnessed) return [];
  const upTo = ({ records, at }: Pick<Witnessed, 'records' | 'at'>): string =>
    `up to record ${records - 1}, at ${at}`;
  const { quorum, witnesses } = witnessed;
  return [
    witnessed.at === null
      ? 'Not witnessed.'
      : `Witnessed by ${quorum} of ${witnesses.length} ${upTo(witnessed)}.`,
    ...witnesses.map(
      (witness) => `  ${witness.name}: ${witness.at === null ? 'no cosignature' : upTo(witness)}`,
    ),
  ];
}

/** A verification for a person: the verdict, each fault with its line, and what remains unknown. */
export function describeReport(report: LedgerReport): string[] {
  const { intact, records, faults, faultCount, pending, unchecked, checkpoint } = report;
  const lines = intact
    ? [
        `INTACT: ${counted(records, 'record')} under a checkpoint of ${checkpoint?.origin} at size ${checkpoint?.size}.`,
      ]
    : [`NOT INTACT: ${counted(faultCount, 'fault')} in ${counted(records, 'record')}.`];
  for (const fault of faults) lines.push(`  ${placeOf(fault)}[${fault.kind}] ${fault.message}`);
  if (faultCount > faults.length) lines.push(`  and ${faultCount - faults.length} more`);
  for (const { id, isCarried } of report.documents ?? [])
    if (isCarried) lines.push(`It carries the file of ${id}, which has the hash in the decision.`);
  lines.push(...describeWitnessed(report.witnessed));
  if (pending.length > 0)
    lines.push(
      `Pending, as their approval may be in transit: ${pending.slice(0, 10).join(', ')}${pending.length > 10 ? ' and more' : ''}`,
    );
  if (unchecked.length > 0) lines.push('Not checked:', ...unchecked.map((sentence) => `  ${sentence}`));
  return lines;
}
