// Writes every project's JavaScript, a file at a time and without checking types. Run it from the root.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { transform } from '@swc/core';

const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);
const filesIn = (folder) => (existsSync(folder) ? readdirSync(folder, { recursive: true }) : []);
const isSource = (name) => /(?<!\.(spec|fixture|d))\.ts$/.test(name);

async function transpile(source, target) {
  const { code } = await transform(read(source), { filename: source });
  // An unchanged file is left alone, as a running process may be about to load it.
  if (code === read(target)) return;
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, code);
}

async function build(project) {
  const [src, dist] = [join(project, 'src'), join(project, 'dist')];
  for (const name of filesIn(dist)) {
    const source = name.replace(/\.(js|d\.ts)$/, '.ts');
    if (source !== name && !existsSync(join(src, source))) rmSync(join(dist, name));
  }
  const sources = filesIn(src).filter(isSource);
  await Promise.all(sources.map((name) => transpile(join(src, name), join(dist, name.replace(/ts$/, 'js')))));
}

const projects = JSON.parse(read('tsconfig.json')).references.map(({ path }) => path);
// Vite builds the console.
await Promise.all(projects.filter((path) => !existsSync(join(path, 'vite.config.js'))).map(build));
