import { builtRelease, describeWith, needsRelease, TODAY } from '#testing';
import { SLOW_MS } from './history.fixture.js';

/** Each is in the changelog. Payouts go one call at a time, so a call takes more of them. */
const NEW_DEFAULTS = { OUTLAY_PAYOUT_BATCH_ITEMS: { default: '500' } };
const REMOVED_SETTINGS = ['OUTLAY_WITHDRAWALS'];

const COMMANDS = `
  import { createProgram } from './apps/cli/dist/program.js';
  const linesOf = (command, path) => [
    path,
    ...command.registeredArguments.flatMap((argument, index) =>
      (argument.argChoices ?? ['']).map((choice) => [path, 'argument', index, choice].join(' '))),
    ...command.options.flatMap((option) =>
      (option.argChoices ?? ['']).map((choice) =>
        [path, option.long, option.required && 'VALUE', choice, JSON.stringify(option.defaultValue)].filter(Boolean).join(' '))),
    ...command.commands.flatMap((child) => linesOf(child, path + ' ' + child.name())),
  ];
  const demandsOf = (command, path) => [
    [path, 'demands', command.registeredArguments.filter(({ required }) => required).length,
      ...command.options.filter(({ mandatory }) => mandatory).map(({ long }) => long).sort()].join(' '),
    ...command.commands.flatMap((child) => demandsOf(child, path + ' ' + child.name())),
  ];
  const program = createProgram();
  console.log(JSON.stringify([...linesOf(program, 'outlay'), ...demandsOf(program, 'outlay')]));`;

/** Types are in the declarations only, and values are what the module really gives. */
const CLIENT_EXPORTS = `
  import { fileURLToPath } from 'node:url';
  import ts from 'typescript';
  import * as client from 'outlay/client';
  const file = fileURLToPath(import.meta.resolve('outlay/client')).replace(/js$/, 'd.ts');
  const program = ts.createProgram([file], { noResolve: true, noLib: true, types: [] });
  const checker = program.getTypeChecker();
  const declared = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  const methods = Object.getOwnPropertyNames(client.OutlayClient.prototype);
  const declaration = ts.sys.readFile(file.replace('index.d.ts', 'client.d.ts'));
  console.log(JSON.stringify([
    ...declared.map(({ name }) => 'declared ' + name),
    ...Object.keys(client).map((name) => 'value ' + name),
    ...methods.filter((name) => !declaration.includes('private ' + name + ';')).map((name) => 'method ' + name),
  ]));`;

async function settingsOf(release) {
  const groups = JSON.parse(await release.mustRun(['settings', '--json']));
  return Object.entries(groups).flatMap(([group, settings]) =>
    settings.map(({ name, whenUnset }) => ({ group, name, whenUnset })),
  );
}

// Release 2 kept all of release 1's.
describeWith(needsRelease(2))("release 2's names", () => {
  let release;
  beforeAll(async () => {
    release = await builtRelease(2);
  }, 2 * SLOW_MS);

  it.each([
    ['commands and flags', COMMANDS, 'outlay verify --checkpoint VALUE'],
    ['exports of outlay/client', CLIENT_EXPORTS, 'declared PayOptions'],
  ])('of %s are all kept', async (_, source, sample) => {
    const [before, now] = [await release.evaluate(source), await TODAY.evaluate(source)];
    expect(before).toContain(sample);
    expect(before.filter((name) => !now.includes(name))).toEqual([]);
  });

  it('of settings are kept with their defaults, and no new one is required', async () => {
    const [before, now] = [await settingsOf(release), await settingsOf(TODAY)];
    const required = (settings) => settings.filter(({ whenUnset }) => whenUnset === 'required');
    const expected = before
      .filter(({ name }) => !REMOVED_SETTINGS.includes(name))
      .map((each) => ({
        ...each,
        whenUnset: NEW_DEFAULTS[each.name] ?? each.whenUnset,
      }));
    expect(now).toEqual(expect.arrayContaining(expected));
    expect(required(before)).toEqual(expect.arrayContaining(required(now)));
    expect(required(now).map(({ name }) => name)).toContain('OUTLAY_DEPLOYMENT');
  });
});
