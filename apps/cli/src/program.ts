import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addAp2 } from './commands/ap2.js';
import { addApproval } from './commands/approval.js';
import { addBalance } from './commands/balance.js';
import { addBudget } from './commands/budget.js';
import { addDemo } from './commands/demo.js';
import { addDocument } from './commands/document.js';
import { addDoctor } from './commands/doctor.js';
import { addFreeze } from './commands/freeze.js';
import { addInit } from './commands/init.js';
import { addIssuer } from './commands/issuer.js';
import { addKey } from './commands/key.js';
import { addLedger } from './commands/ledger.js';
import { addMaintenance } from './commands/maintenance.js';
import { addMandate } from './commands/mandate.js';
import { addMoveToKafka } from './commands/move-to-kafka.js';
import { addPayee } from './commands/payee.js';
import { addPayment } from './commands/payment.js';
import { addPayPalProxy } from './commands/paypal-proxy.js';
import { addRate } from './commands/rate.js';
import { addReconcile } from './commands/reconcile.js';
import { addRun } from './commands/run.js';
import { addSandboxCheck } from './commands/sandbox-check.js';
import { addMcp } from './commands/mcp.js';
import { addServe } from './commands/serve.js';
import { addSetAside } from './commands/set-aside.js';
import { addSettings } from './commands/settings.js';
import { addSpend } from './commands/spend.js';
import { addUp } from './commands/up.js';

/** Each imports what is heavy only when it runs, so that the command starts at once. */
const COMMANDS: readonly ((program: Command) => void)[] = [
  addUp,
  addDemo,
  addServe,
  addInit,
  addMandate,
  addPayee,
  addBudget,
  addRate,
  addSpend,
  addApproval,
  addPayment,
  addDocument,
  addRun,
  addBalance,
  addFreeze,
  addIssuer,
  addAp2,
  addKey,
  addMcp,
  addPayPalProxy,
  addLedger,
  addReconcile,
  addDoctor,
  addSandboxCheck,
  addMaintenance,
  addMoveToKafka,
  addSetAside,
  addSettings,
];

export function createProgram(): Command {
  const { version, description } = createRequire(import.meta.url)('../../../package.json') as Record<
    'version' | 'description',
    string
  >;
  const program = new Command('outlay').description(description).version(version).exitOverride();
  program.showHelpAfterError('Add --help to see how the command is used.');
  for (const add of COMMANDS) add(program);
  return program;
}
