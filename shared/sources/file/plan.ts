import { PenstockError } from "../../core/errors.ts";
import { digest } from "../../core/json.ts";
import { mapParallel } from "../../core/parallel.ts";
import { looseName } from "../../records/column-names.ts";
import { NodeFailure, type Unit } from "../source.ts";
import { contentAt } from "./content.ts";
import { type Due, dueFiles, LOOKED_AT_ONCE } from "./due.ts";
import { tablesOf } from "./formats/index.ts";
import { type FileEntry, type Location, listFiles } from "./location.ts";
import { type Node, optionsOf } from "./node.ts";
import type { Work } from "./read.ts";
import type { Detail, State } from "./state.ts";

const MOST_HEADERS = 1000;

export function emptyFile(name: string): Error {
  return new NodeFailure(
    "source_failed",
    `${name} has zero bytes, which is how a failed export looks. Replace it, or remove it.`,
  );
}

/** The node's files. `isNeeded` says that there must be one. */
export async function filesOf(location: Location, { glob }: Node, isNeeded: boolean): Promise<FileEntry[]> {
  const files = await listFiles(location, glob);
  const empty = files.find(({ size }) => size === 0);
  if (empty) throw emptyFile(empty.name);
  if (files.length > 0 || !isNeeded) return files;
  throw new PenstockError(
    "not_found",
    `No file in ${location.label} matches ${glob.pattern}. Check the location and the node's glob.`,
  );
}

/** A copy, as names that were cut from the file's text would keep that text in memory. The file's own read tells of any fault. */
async function headerOf(location: Location, node: Node, name: string, scratch: string): Promise<readonly string[] | undefined> {
  const ignore = (): void => undefined;
  const read = async (): Promise<readonly string[] | undefined> => {
    const file = await location.find(name);
    if (!file) return undefined;
    for await (const { columns } of tablesOf(name, contentAt(file, ignore), optionsOf(node, [], scratch, ignore)))
      return structuredClone(columns);
    return undefined;
  };
  return /\.json(?:\.\w+)?$/i.test(name) ? undefined : read().catch(() => undefined);
}

/** Files are read side by side, so each column's first spelling is found beforehand. */
async function columnsOf(
  location: Location,
  node: Node,
  files: readonly Due[],
  state: State | undefined,
  scratch: string,
): Promise<string[]> {
  const headers = await mapParallel(files.slice(0, MOST_HEADERS), LOOKED_AT_ONCE, ({ name }) =>
    headerOf(location, node, name, scratch),
  );
  const columns = [...(state?.columns ?? [])];
  const known = new Set(columns.map(looseName));
  for (const header of headers) {
    const added = (header ?? []).filter((column) => !known.has(looseName(column)));
    for (const column of added) known.add(looseName(column));
    columns.push(...added);
  }
  return columns;
}

export async function planFiles(location: Location, node: Node, state: State | undefined, scratch: string): Promise<Unit[]> {
  const isWhole = node.mode === "replace";
  const files = await filesOf(location, node, isWhole || state === undefined);
  const { due, same } = await dueFiles(location, node, files, state);
  const [first, second] = due;
  if (!first) return [{ key: "nothing new", detail: { same } }];
  const mustLook = node.shape.records.infer && second;
  const columns = mustLook ? await columnsOf(location, node, due, state, scratch) : state?.columns;
  const common: Work = { columns, areColumnsNew: Boolean(mustLook), texts: state?.texts, isFirst: !second && !state?.columns };
  if (isWhole) return [{ key: digest(files.map(({ name, version }) => [name, version])), work: common, replaces: {} }];
  // A unit that a later run takes up keeps the place that it had among the others, so that place is part of its key.
  const versions = new Map(files.map(({ name, version }) => [name, version]));
  return due.map(({ place, ...file }, index) => ({
    key: `${index}:${digest([file, versions.get(file.name), place]).slice(0, 16)}`,
    work: { ...common, ...file },
    detail: {
      same: index === 0 ? same : undefined,
      placed: place === undefined ? undefined : { name: file.name, place },
    } satisfies Detail,
  }));
}
