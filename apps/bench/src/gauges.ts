import { readFileSync } from 'node:fs';
import type { Replica } from '#testing';

// Memory and CPU time are read from Linux's /proc.

const TICKS_PER_SECOND = 100;

export function peakMegabytes(pid: number | undefined): number {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1_024;
}

export function cpuSeconds(pid: number | undefined): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

/** The CPU time that the host of a virtual machine has given to others, over all cores. */
export function stolenSeconds(): number {
  return Number(readFileSync('/proc/stat', 'utf8').split(/\s+/)[8]) / TICKS_PER_SECOND;
}

export async function metricOf(replica: Replica, name: string): Promise<number> {
  return Number(new RegExp(`^${name}\\{.*\\} (.+)$`, 'm').exec(await replica.metrics())?.[1]);
}
