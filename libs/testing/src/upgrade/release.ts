import { spawnSync, type SpawnOptions } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { mustRun, run, type Ran } from '../child.js';
import { environmentWith, npmEnvironment, type Settings } from '../outlay/command.js';
import { PROJECT_ROOT, removeFolder } from '../scratch.js';

/** A built checkout of Outlay. */
export class Release {
  readonly bin: string;

  constructor(readonly root: string) {
    this.bin = join(root, 'apps/cli/bin/outlay.js');
  }

  run(args: readonly string[], settings: Settings = {}): Promise<Ran> {
    return run(process.execPath, [this.bin, ...args], { env: environmentWith(settings) });
  }

  mustRun(args: readonly string[], settings: Settings = {}): Promise<string> {
    return mustRun(process.execPath, [this.bin, ...args], { env: environmentWith(settings) });
  }

  /**
   * Runs an ES module in which `outlay/client` is this release's, and parses the JSON that it prints. It takes a
   * process of its own because Jest would map the release's libraries to today's sources.
   */
  async evaluate<Result>(source: string, settings: Settings = {}): Promise<Result> {
    const options = { cwd: this.root, env: environmentWith(settings) };
    return JSON.parse(
      await mustRun(process.execPath, ['--input-type=module', '-e', source], options),
    ) as Result;
  }
}

export const TODAY: Release = new Release(PROJECT_ROOT);

/** The commit of each release whose data must still open. */
const COMMITS = {
  1: '598f40c0d44830a9deaf00520bfddec66cdbd729',
  2: '6f3d04dd02e64bcccce8bffd2581fc7ff3e11a2d',
} as const;
export type ReleaseNumber = keyof typeof COMMITS;
export const RELEASES: readonly ReleaseNumber[] = Object.keys(COMMITS).map(Number) as ReleaseNumber[];

const BUILD_TIMEOUT_MS = 600_000;

/** For `describeWith`. A shallow clone or a source archive lacks the commit. */
export function needsRelease(number: ReleaseNumber): Record<string, boolean> {
  const { status } = spawnSync('git', ['cat-file', '-e', `${COMMITS[number]}^{commit}`], {
    cwd: PROJECT_ROOT,
  });
  return { [`release ${number}'s commit: run git fetch --unshallow`]: status === 0 };
}

/** A release with its own locked dependencies, built from this repository's history on first use and kept in `.cache`. */
export async function builtRelease(number: ReleaseNumber): Promise<Release> {
  const root = join(PROJECT_ROOT, '.cache', `release-${number}`);
  if (!existsSync(root)) await build(COMMITS[number], root);
  return new Release(root);
}

const optionsIn = (cwd: string): SpawnOptions => ({ cwd, env: npmEnvironment(), timeout: BUILD_TIMEOUT_MS });

/**
 * With the release's own tsc, whose decorators it depends on. Its types were checked when it was released, and one
 * program without declarations gives the same JavaScript as its projects do, in less than half the time.
 */
async function compile(folder: string): Promise<void> {
  const tsc = (include: string[], options: object): Promise<string> => {
    const config = {
      extends: './tsconfig.base.json',
      compilerOptions: {
        composite: false,
        tsBuildInfoFile: null,
        noCheck: true,
        rootDir: '.',
        outDir: 'built',
        ...options,
      },
      include,
      exclude: [
        '**/*.spec.ts',
        '**/*.fixture.ts',
        'apps/bench',
        'apps/chaos',
        'apps/console',
        'apps/e2e',
        'libs/testing',
      ],
    };
    writeFileSync(join(folder, 'tsconfig.built.json'), JSON.stringify(config));
    return mustRun(
      process.execPath,
      ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.built.json'],
      optionsIn(folder),
    );
  };
  await tsc(['apps/*/src', 'libs/*/src'], {});
  // Only the names in the client's declarations are read.
  await tsc(['libs/client/src'], {
    declaration: true,
    emitDeclarationOnly: true,
    noResolve: true,
    types: [],
  });
  for (const kind of ['apps', 'libs']) {
    for (const name of readdirSync(join(folder, 'built', kind)))
      renameSync(join(folder, 'built', kind, name, 'src'), join(folder, kind, name, 'dist'));
  }
}

/** From a copy of today's packages, of which npm replaces those that the release locked otherwise. Most are the same. */
async function installLocked(folder: string): Promise<void> {
  const options = optionsIn(folder);
  const todays = join(PROJECT_ROOT, 'node_modules');
  // The other hidden entries are caches, which may change meanwhile.
  const names = readdirSync(todays).filter((name) => name === '.bin' || !name.startsWith('.'));
  mkdirSync(join(folder, 'node_modules'));
  await mustRun('cp', ['-RP', ...names.map((name) => join(todays, name)), 'node_modules'], options);
  await mustRun(
    'npm',
    ['install', '--no-save', '--include=dev', '--ignore-scripts', '--prefer-offline', '--no-audit'],
    options,
  );
}

/** Under another name first, so that a build that was cut short, or one beside it, is never taken for a whole one. */
async function build(commit: string, root: string): Promise<void> {
  mkdirSync(dirname(root), { recursive: true });
  const staging = mkdtempSync(`${root}.`);
  const options = optionsIn(staging);
  try {
    await mustRun('git', ['archive', '-o', join(staging, 'source.tar'), commit], { cwd: PROJECT_ROOT });
    await mustRun('tar', ['-xf', 'source.tar'], options);
    await installLocked(staging);
    await compile(staging);
    await mustRun(process.execPath, ['node_modules/vite/bin/vite.js', 'build', 'apps/console'], options);
    if (!existsSync(root)) renameSync(staging, root);
  } finally {
    removeFolder(staging);
  }
}
