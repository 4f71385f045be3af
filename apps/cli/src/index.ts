import { CommanderError } from 'commander';
import { exitStatusOf, messageOf, MISUSE } from './failure.js';
import { createProgram } from './program.js';
import { printError } from './terminal.js';

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? process.exitCode : 1),
);

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : MISUSE;
  } else {
    for (const line of messageOf(error).split('\n')) printError(`outlay: ${line}`);
    process.exitCode = exitStatusOf(error);
  }
}
