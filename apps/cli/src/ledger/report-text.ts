import type { LedgerFault, LedgerReport } from '#contracts';

function placeOf({ line, lastLine }: LedgerFault): string {
  if (line === undefined) return '';
  return lastLine === undefined || lastLine <= line ? `line ${line}: ` : `line ${line} to line ${lastLine}: `;
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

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
  if (pending.length > 0)
    lines.push(
      `Pending, as their approval may be in transit: ${pending.slice(0, 10).join(', ')}${pending.length > 10 ? ' and more' : ''}`,
    );
  if (unchecked.length > 0) lines.push('Not checked:', ...unchecked.map((sentence) => `  ${sentence}`));
  return lines;
}
