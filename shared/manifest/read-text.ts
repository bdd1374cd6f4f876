import { type Path, type Position, Report, UnreadableError } from "./diagnostics.ts";
import { jsonTree } from "./text/json-tree.ts";
import {
  childAt,
  MAX_DEPTH,
  MAX_EXPANDED_CHARACTERS,
  MAX_TEXT_BYTES,
  MAX_VALUES,
  numberAt,
  type ParsedDocument,
  positionsIn,
  type Tree,
  tooDeep,
  tooMany,
} from "./text/tree.ts";

export interface ReadDocument {
  /** Plain JSON, with aliases and merge keys expanded. */
  readonly value: unknown;
  readonly text: string;
  /** What reading found, such as a repeated key. Checks add to it. */
  readonly report: Report;
  /** Where a path is or, if it is absent, the nearest place above it. */
  locate(path: Path): Position;
}

/** Turns the trees of one file into values, within its limits. */
class Expander {
  #values = 0;
  #characters = 0;

  value(tree: Tree, report: Report): unknown {
    if (report.path.length > MAX_DEPTH) throw tooDeep();
    this.#characters += String(report.path.at(-1)).length + (typeof tree.scalar === "string" ? tree.scalar.length : 0);
    if (++this.#values > MAX_VALUES || this.#characters > MAX_EXPANDED_CHARACTERS) throw tooMany();
    if (tree.isBareTemplate) report.malformed("YAML reads an unquoted {{ … }} as a map", 'put it in quotes: "{{ … }}"');
    if (tree.items) return tree.items.map((item, index) => this.value(item, report.at(index)));
    if (tree.entries) return this.#object(tree.entries, tree, report);
    return typeof tree.scalar === "number" ? numberAt(report.path, tree.scalar, tree.spelling ?? "") : tree.scalar;
  }

  #object(entries: ReadonlyMap<string, Tree>, { repeats = [] }: Tree, report: Report): Record<string, unknown> {
    for (const [key] of repeats) report.at(key).error("this key is given more than once", "keep one of them");
    if (entries.has("__proto__")) report.at("__proto__").error("this cannot be a key");
    const kept = [...entries].filter(([key]) => key !== "__proto__");
    return Object.fromEntries(kept.map(([key, child]) => [key, this.value(child, report.at(key))]));
  }
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

export async function parse(text: string): Promise<ParsedDocument[]> {
  if (isJson(text)) return [{ tree: jsonTree(text), text }];
  if (/[\0\uFFFD]/.test(text)) throw new UnreadableError("The file is not UTF-8 text. Save it as UTF-8.");
  const { yamlTrees } = await import("./text/yaml-tree.ts");
  return yamlTrees(text);
}

/** The documents of a JSON or YAML text, without the empty ones. */
export async function readText(given: string): Promise<ReadDocument[]> {
  if (Buffer.byteLength(given) > MAX_TEXT_BYTES)
    throw new UnreadableError(`The file is over the limit of ${MAX_TEXT_BYTES} bytes.`);
  const whole = given.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const positionOf = positionsIn(whole);
  const expander = new Expander();
  const parsed = (await parse(whole)).filter(({ tree }) => tree.scalar !== null);
  return parsed.map(({ tree, text }) => {
    const report = new Report();
    return { value: expander.value(tree, report), text, report, locate: (path) => positionOf(nearest(tree, path).offset) };
  });
}

function nearest(tree: Tree, [key, ...rest]: Path): Tree {
  const child = key === undefined ? undefined : childAt(tree, key);
  return child ? nearest(child, rest) : tree;
}
