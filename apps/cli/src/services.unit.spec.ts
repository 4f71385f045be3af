import { readdirSync, readFileSync } from 'node:fs';
import { SERVICES } from '#contracts';

/** For each capability folder of a service, the others that it imports. */
function importsIn(service) {
  const source = new URL(`../../${service}/src/`, import.meta.url);
  const graph = new Map();
  for (const file of readdirSync(source, { recursive: true })) {
    if (!/\/.*\.ts$/.test(file) || /\.(spec|fixture)\./.test(file)) continue;
    const [folder] = file.split('/');
    const imported = [...readFileSync(new URL(file, source), 'utf8').matchAll(/ from '\.\.\/([\w-]+)\//g)];
    graph.set(folder, [...(graph.get(folder) ?? []), ...imported.map(([, other]) => other)]);
  }
  return graph;
}

function cycleFrom(graph, path) {
  for (const next of new Set(graph.get(path.at(-1)))) {
    const cycle = path.includes(next) ? [...path, next] : cycleFrom(graph, [...path, next]);
    if (cycle) return cycle;
  }
}

it.each(SERVICES)('has the capabilities of %s import one another one way only', (service) => {
  const graph = importsIn(service);
  expect([...graph.values()].flat().length).toBeGreaterThan(0);
  expect([...graph.keys()].map((folder) => cycleFrom(graph, [folder])).filter(Boolean)).toEqual([]);
});
