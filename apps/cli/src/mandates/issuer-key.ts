import { createPrivateKey, type KeyObject } from 'node:crypto';
import { Option } from 'commander';
import { UsageError } from '../failure.js';
import { readTextFile } from '../files.js';

export const deploymentOption = (): Option =>
  new Option('--deployment <name>', 'the one deployment where it is valid').default(
    process.env.OUTLAY_DEPLOYMENT || 'local',
  );

export function readIssuerKey(file: string): KeyObject {
  const text = readTextFile(file);
  try {
    return createPrivateKey(text);
  } catch {
    throw new UsageError(`${file} is not a private key in PEM form. "outlay keygen" makes one.`);
  }
}
