import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { API } from '#api';
import {
  Terms,
  type BudgetRequest,
  type Mandate,
  type Registration,
  StopReport,
  type SharedBudget,
} from '#contracts';
import { changedFields, changesBetween, signTerms } from '#spending';
import { messageOf, UsageError } from '../failure.js';
import { readTextFile } from '../files.js';
import { Gateway, GatewayError, type GatewayOptions } from '../gateway.js';
import { describeRecall } from '../payments/stop-text.js';
import { print, report } from '../terminal.js';
import { parseTermsOrBudget } from '../terms-file.js';
import { readIssuerKey } from './issuer-key.js';
import { describeChanges, describeEffects, describeStopped } from './mandate-text.js';

export interface ApplyOptions extends GatewayOptions {
  readonly dryRun?: boolean;
  readonly prune?: boolean;
  readonly key?: string;
  readonly deployment: string;
}

interface Step extends Partial<Pick<Registration, 'stopped' | 'warnings'> & StopReport> {
  readonly kind: 'budget' | 'mandate';
  readonly name: string;
  readonly action: 'create' | 'amend' | 'revoke' | 'unchanged' | 'not in the folder';
  readonly changes: Registration['changes'];
  /** Gives the holds and tasks that it stopped. */
  readonly run?: () => Promise<object & Partial<Pick<Registration, 'stopped'> & StopReport>>;
}

interface Folder {
  readonly terms: Map<string, Terms>;
  readonly budgets: Map<string, BudgetRequest>;
}

function readFolder(folder: string): Folder {
  let files: string[];
  try {
    files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  } catch (error) {
    throw new UsageError(`${folder} cannot be read as a folder: ${messageOf(error)}`);
  }
  const read: Folder = { terms: new Map(), budgets: new Map() };
  for (const file of files
    .filter((name) => /\.(ya?ml|json)$/i.test(name) && !/(^|[\\/])(\.|~\$)/.test(name))
    .sort()) {
    const path = join(folder, file);
    const document = parseTermsOrBudget(readTextFile(path), path);
    const { name } = document;
    if (name === undefined) throw new UsageError(`${path}: name is required, so that it can be found again.`);
    if ('supersedes' in document)
      throw new UsageError(`${path}: remove supersedes. The version in force is amended by its name.`);
    if (('agent' in document ? read.terms : read.budgets).has(name))
      throw new UsageError(`${path}: another file has the name ${name} too.`);
    if ('agent' in document) read.terms.set(name, document);
    else read.budgets.set(name, document);
  }
  if (read.terms.size + read.budgets.size === 0)
    throw new UsageError(`${folder} has no .yaml, .yml or .json file.`);
  return read;
}

function budgetStep(gateway: Gateway, wanted: BudgetRequest, live: SharedBudget | undefined): Step {
  const { name } = wanted;
  if (live && live.currency !== wanted.currency)
    throw new UsageError(`The budget ${name} is in ${live.currency}, and its currency must stay.`);
  const changes = changedFields(
    live ? { name, currency: live.currency, limits: live.limits, timeZone: live.timeZone } : {},
    wanted,
  );
  if (changes.length === 0) return { kind: 'budget', name, action: 'unchanged', changes };
  return {
    kind: 'budget',
    name,
    action: live ? 'amend' : 'create',
    changes,
    run: () => gateway.send(API.budgets.set({ body: wanted })),
  };
}

/** Naming the version that was compared means that a change made meanwhile is refused, and not overwritten. */
async function mandateStep(
  register: (terms: Terms, dryRun?: true) => Promise<Registration>,
  [name, wanted]: [string, Terms],
  live: Mandate | undefined,
  newBudgets: readonly string[],
): Promise<Step> {
  const before =
    live && (Object.fromEntries(Object.entries(live).filter(([field]) => field in Terms.shape)) as Terms);
  const changes = before ? changesBetween(before, wanted) : changedFields({}, wanted);
  if (changes.length === 0) return { kind: 'mandate', name, action: 'unchanged', changes };
  const terms = live ? { ...wanted, supersedes: live.id } : wanted;
  const budgets = terms.budgets?.filter((budget) => !newBudgets.includes(budget));
  const { stopped, warnings, isNew, status } = await register({ ...terms, budgets }, true);
  if (!isNew)
    throw new UsageError(
      `These very terms of ${name} were issued before, and are ${status}. To issue them anew, with a new budget, add a nonce.`,
    );
  return {
    kind: 'mandate',
    name,
    action: live ? 'amend' : 'create',
    changes,
    stopped,
    warnings,
    run: () => register(terms),
  };
}

async function plan(
  gateway: Gateway,
  folder: Folder,
  { key, deployment, prune }: ApplyOptions,
): Promise<Step[]> {
  const privateKey = key === undefined ? undefined : readIssuerKey(key);
  const register = async (terms: Terms, dryRun?: true): Promise<Registration> =>
    gateway
      .send(
        API.mandates.register({
          query: { dryRun },
          body: privateKey ? { jws: await signTerms(terms, deployment, privateKey) } : terms,
        }),
      )
      .catch((error: unknown) =>
        Promise.reject(
          error instanceof GatewayError ? new Error(`${terms.name}: ${error.message}`) : (error as Error),
        ),
      );
  const budgets = await gateway.list(API.budgets.list());
  const lists = await Promise.all(
    (['active', 'paused'] as const).map((status) =>
      gateway.list(API.mandates.list({ query: { kind: 'root', status } })),
    ),
  );
  const live = lists.flat();
  const steps = [...folder.budgets.values()].map((wanted) =>
    budgetStep(
      gateway,
      wanted,
      budgets.find(({ name }) => name === wanted.name),
    ),
  );
  const newBudgets = steps.filter(({ action }) => action === 'create').map(({ name }) => name);
  for (const entry of folder.terms) {
    const [name, { currency, budgets: named = [] }] = entry;
    const foreign = named.find((each) => (folder.budgets.get(each)?.currency ?? currency) !== currency);
    if (foreign !== undefined)
      throw new UsageError(`${name}: the budget ${foreign} is in another currency than the mandate.`);
    steps.push(
      await mandateStep(
        register,
        entry,
        live.find((mandate) => mandate.name === name),
        newBudgets,
      ),
    );
  }
  for (const { id, name } of live) {
    if (name === undefined || folder.terms.has(name)) continue;
    const run = (): Promise<object> =>
      gateway.send(API.mandates.revoke({ id, body: { reason: 'It is no longer in the folder of terms.' } }));
    steps.push({
      kind: 'mandate',
      name,
      changes: [],
      ...(prune ? { action: 'revoke', run } : { action: 'not in the folder' }),
    });
  }
  return steps;
}

function describeStep({ kind, name, action, changes, stopped, warnings = [] }: Step): string[] {
  const effects = stopped ? describeEffects({ changes, stopped, warnings }) : describeChanges(changes);
  const advice = action === 'not in the folder' ? ', and stays in force; --prune revokes it' : '';
  return [`${kind} ${name}: ${action}${advice}`, ...effects.map((line) => `  ${line}`)];
}

/** Every file is checked, and the difference shown, before anything changes. After a failure it can simply be run again. */
export async function applyFolder(path: string, options: ApplyOptions): Promise<void> {
  const folder = readFolder(path);
  const steps = await plan(Gateway.from(options), folder, options);
  const due = steps.filter(({ run }) => run).length;
  const { dryRun = false, json } = options;
  if (!json) print(steps.flatMap(describeStep));
  const done: Step[] = [];
  for (const step of steps) {
    const {
      stopped = step.stopped,
      recall,
      inFlight = [],
      inFlightCount = 0,
    } = (!dryRun && (await step.run?.())) || {};
    if (!json && stopped && stopped.holdCount !== step.stopped?.holdCount) print(describeStopped(stopped));
    const recalled = recall && { recall, inFlight, inFlightCount };
    if (!json && recalled) print(describeRecall(recalled));
    done.push({ ...step, stopped, ...recalled });
  }
  const summary =
    due === 0
      ? 'Nothing to change.'
      : dryRun
        ? `${due} to change. This was a dry run, and changed nothing.`
        : `${due} changed.`;
  report(options, { dryRun, changed: dryRun ? 0 : due, steps: done }, summary);
}
