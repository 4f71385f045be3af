type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const listOf = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat());
const shown = (value: unknown): string => JSON.stringify(value)?.slice(0, 200) ?? 'missing';
const changed = (path: string, before: unknown, after: unknown): string[] => [
  `${path} was ${shown(before)}, is ${shown(after)}`,
];

/** What `after` has lost or changed of `before`, a line each. It may add fields, but no items to a list. */
export function lossesIn(before: unknown, after: unknown, path = ''): string[] {
  if (isFields(before) && isFields(after))
    return Object.keys(before).flatMap((key) => lossesIn(before[key], after[key], `${path}/${key}`));
  if (Array.isArray(before) && Array.isArray(after)) {
    if (before.length !== after.length) return [`${path} had ${before.length} items, has ${after.length}`];
    return before.flatMap((item, index) => lossesIn(item, after[index], `${path}/${index}`));
  }
  return before === after ? [] : changed(path, before, after);
}

const PROSE = ['description', 'summary', 'title', 'example', 'examples', 'info'];
const INPUTS = ['requestBody', 'parameters', 'inputSchema'];
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems'];
const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems'];
const CONSTRAINTS = [...UPPER_BOUNDS, ...LOWER_BOUNDS, 'pattern', 'format', 'enum', 'const'];

interface Place {
  readonly path: string;
  /** Whether a caller sends what is described here. Then it may be loosened, and must not be tightened. */
  readonly input: boolean;
  /** The references followed to get here, which end a recursive schema. */
  readonly followed: readonly string[];
}

/**
 * How an OpenAPI document, or a list of MCP tools, breaks a program written against an earlier one. Wording may
 * change, and anything may be added that asks nothing new of a caller.
 */
export function breaksIn(before: object, after: object): string[] {
  const { components, ...rest } = before as { components?: { schemas?: Fields } };
  const { schemas = {}, ...otherComponents } = components ?? {};
  const start = { path: '', input: false, followed: [] };
  // A named schema is compared where it is used, since only there is it an input or an output.
  const kept = (after as { components?: { schemas?: Fields } }).components?.schemas ?? {};
  return [
    ...Object.keys(schemas).flatMap((name) => (name in kept ? [] : `the schema ${name} is missing`)),
    ...new Comparison(before, after).of(
      { ...rest, ...(components && { components: otherComponents }) },
      after,
      start,
    ),
  ];
}

class Comparison {
  constructor(
    private readonly oldDocument: object,
    private readonly newDocument: object,
  ) {}

  of(oldNode: unknown, newNode: unknown, from: Place): string[] {
    const reference = referenceIn(oldNode);
    if (reference && from.followed.includes(reference)) return [];
    const place = reference ? { ...from, followed: [...from.followed, reference] } : from;
    const [before, after] = [resolve(oldNode, this.oldDocument), resolve(newNode, this.newDocument)];
    if (Array.isArray(before)) return before.flatMap((item) => this.ofMember(item, listOf(after), place));
    if (!isFields(before) || !isFields(after))
      return before === after ? [] : changed(place.path, before, after);
    // A field may gain named choices, as an enum may.
    const [kept, ...added] = before.anyOf ? [] : listOf(after.anyOf);
    if (kept && added.every((choice) => isFields(choice) && typeof choice.const === 'string'))
      return this.of(before, kept, place);
    // Under `properties` the keys are names of fields, whatever they spell.
    if (place.path.endsWith('/properties'))
      return Object.keys(before).flatMap((key) =>
        this.of(before[key], after[key], { ...place, path: `${place.path}/${key}` }),
      );
    return [
      ...Object.keys(before).flatMap((key) => this.ofKeyword(key, before[key], after[key], place)),
      ...newDemands(before, after, place),
    ];
  }

  private ofKeyword(key: string, before: unknown, after: unknown, parent: Place): string[] {
    const place = { ...parent, path: `${parent.path}/${key}`, input: parent.input || INPUTS.includes(key) };
    if (PROSE.includes(key)) return [];
    if (place.input && isLoosened(key, before, after)) return [];
    // An output may gain fields, and a flag that was off demands nothing by its absence.
    if (before === false && after === undefined) return [];
    return this.of(before, after, place);
  }

  /** Lists are sets here. A member with a name is compared with its namesake, and any other with each. */
  private ofMember(before: unknown, members: readonly unknown[], place: Place): string[] {
    if (isFields(before) && typeof before.name === 'string') {
      const namesake = members.find((member) => isFields(member) && member.name === before.name);
      return this.of(before, namesake, { ...place, path: `${place.path}/${before.name}` });
    }
    const results = members.map((member) => this.of(before, member, place));
    if (results.some((breaks) => breaks.length === 0)) return [];
    return [`${place.path} has lost ${shown(before)}`, ...(isFields(before) ? results.flat() : [])];
  }
}

function isLoosened(key: string, before: unknown, after: unknown): boolean {
  if (key === 'required') return true;
  if (CONSTRAINTS.includes(key) && after === undefined) return true;
  if (UPPER_BOUNDS.includes(key)) return Number(after) >= Number(before);
  return LOWER_BOUNDS.includes(key) && Number(after) <= Number(before);
}

function newDemands(before: Fields, after: Fields, { path, input }: Place): string[] {
  const demandsOf = (node: Fields): unknown[] => [
    ...listOf(node.parameters).flatMap((each) => (isFields(each) && each.required ? [each.name] : [])),
    ...(isFields(node.requestBody) && node.requestBody.required ? ['a body'] : []),
    ...(input && Array.isArray(node.required) ? listOf(node.required) : []),
    ...(input ? CONSTRAINTS.filter((key) => key in node) : []),
    ...(input && node.additionalProperties === false ? ['no other fields'] : []),
  ];
  const earlier = demandsOf(before);
  return demandsOf(after).flatMap((demand) =>
    earlier.includes(demand) ? [] : `${path} now demands ${String(demand)}`,
  );
}

const referenceIn = (node: unknown): string | undefined =>
  isFields(node) && typeof node.$ref === 'string' ? node.$ref : undefined;

function resolve(node: unknown, document: object): unknown {
  const keys = referenceIn(node)?.split('/').slice(1);
  if (!keys) return node;
  return (
    keys.reduce<unknown>((parent, key) => (isFields(parent) ? parent[key] : undefined), document) ?? node
  );
}
