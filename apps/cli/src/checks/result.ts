import { report, type JsonOption } from '../terminal.js';

export interface CheckResult {
  readonly check: string;
  readonly status: 'ok' | 'warning' | 'failed' | 'skipped';
  readonly detail: string;
  readonly mend?: string;
}

export const passed = (check: string, detail: string): CheckResult => ({ check, status: 'ok', detail });
export const skipped = (check: string, detail: string): CheckResult => ({ check, status: 'skipped', detail });
export const failed = (check: string, detail: string, mend?: string): CheckResult => ({
  check,
  status: 'failed',
  detail,
  mend,
});
export const warned = (check: string, detail: string, mend: string): CheckResult => ({
  check,
  status: 'warning',
  detail,
  mend,
});

export const isHealthy = (results: readonly CheckResult[]): boolean =>
  results.every(({ status }) => status !== 'failed');

function resultLines(results: readonly CheckResult[]): string[] {
  return results.flatMap(({ check, status, detail, mend }) => [
    `${status.padEnd(8)} ${check}: ${detail}`,
    ...(mend === undefined ? [] : [`${''.padEnd(8)} Fix: ${mend}`]),
  ]);
}

/** A failed check makes the exit status 1. */
export function reportChecks(options: JsonOption, checks: readonly CheckResult[]): void {
  const healthy = isHealthy(checks);
  report(options, { healthy, checks }, ...resultLines(checks));
  if (!healthy) process.exitCode = 1;
}
