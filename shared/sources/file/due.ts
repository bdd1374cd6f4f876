// Which files a run reads, and in what order.
import { groupBy } from "../../core/group.ts";
import { mapParallel } from "../../core/parallel.ts";
import { COPIED_BYTES, contentAt, digestOf } from "./content.ts";
import type { FileEntry, Location } from "./location.ts";
import type { Node } from "./node.ts";
import { type Loaded, loadedIn, type State, stampOf, UNSURE } from "./state.ts";

export type Due = {
  readonly name: string;
  /** What was loaded of it before, under this name or under `renamedFrom`. */
  readonly before?: Loaded;
  /** The name of a file that is no longer there, and whose size and time this one has. */
  readonly renamedFrom?: string;
  readonly place?: number;
  /** It is read even if its content is as before. */
  readonly mustRead?: boolean;
};

export const LOOKED_AT_ONCE = 8;
/** Past this, a file that was only saved again is taken to have changed, which costs time and nothing else. */
const MOST_COMPARED_BYTES = 4 * COPIED_BYTES;

/**
 * The files, each with what was loaded of it. A file that is gone accounts for at most one other. So does one whose name has passed
 * to another file, as in a rotation, unless each name's rows are replaced anyway.
 */
function withEarlier(files: readonly FileEntry[], { mode }: Node, state: State | undefined): (readonly [FileEntry, Due])[] {
  const isInPlace = ({ name, version }: FileEntry): boolean => {
    const loaded = loadedIn(state, name);
    return loaded !== undefined && (mode === "replaceWindow" || stampOf(loaded.version) === stampOf(version));
  };
  const kept = new Set(files.filter(isInPlace).map(({ name }) => name));
  const gone = Object.entries(state?.files ?? {}).flatMap(([name, { version }]) =>
    kept.has(name) || version === undefined ? [] : { name, stamp: stampOf(version) },
  );
  const byStamp = new Map(groupBy(gone, ({ stamp }) => stamp).map((alike) => [alike[0]?.stamp, alike.reverse()]));
  const formerNames = files.map(({ name, version }) => (kept.has(name) ? undefined : byStamp.get(stampOf(version))?.pop()?.name));
  const vacated = new Set(formerNames);
  return files.map((file, index) => {
    const [{ name }, renamedFrom] = [file, formerNames[index]];
    const isNew = renamedFrom === undefined && vacated.has(name);
    return [file, { name, before: isNew ? undefined : loadedIn(state, renamedFrom ?? name), renamedFrom }];
  });
}

/** Those of the files that have the content that was loaded, as the state is to have them. */
async function confirm(location: Location, doubted: readonly (readonly [FileEntry, Due])[]): Promise<State["files"]> {
  const found = await mapParallel(doubted, LOOKED_AT_ONCE, async ([{ name }, { before }]) => {
    const file = await location.find(name);
    if (!file || (await digestOf(contentAt(file, () => undefined))) !== before?.digest) return [];
    return [[name, { ...before, version: file.isFresh ? file.version + UNSURE : file.version }] as const];
  });
  return Object.fromEntries(found.flat());
}

/**
 * With keys, a new or changed file comes after all others. One that was renamed, or whose last read failed, keeps its place, and
 * the files after it are read again, so that they still win.
 */
function inPlace(all: readonly (readonly [FileEntry, Due])[], isDue: (file: Due) => boolean, state: State | undefined): Due[] {
  let last = Object.values(state?.files ?? {}).reduce((most, { place = -1 }) => Math.max(most, place), -1);
  const hasChanged = (file: Due): boolean => isDue(file) && !file.renamedFrom && file.before?.version !== undefined;
  const placeOf = (file: Due): number => (hasChanged(file) ? undefined : file.before?.place) ?? ++last;
  const placed = all.map(([, file]) => ({ ...file, place: placeOf(file) })).sort((a, b) => a.place - b.place);
  const first = placed.findIndex(isDue);
  return first < 0 ? [] : placed.slice(first).map((file, index) => ({ ...file, mustRead: index > 0 }));
}

/** The files to read, in order, and those that turned out to be as they were. */
export async function dueFiles(
  location: Location,
  node: Node,
  files: readonly FileEntry[],
  state: State | undefined,
): Promise<{ due: Due[]; same: State["files"] }> {
  const { mode } = node;
  if (mode === "replace") return { due: files.map(({ name }) => ({ name })), same: {} };
  const all = withEarlier(files, node, state);
  const changed = all.filter(([{ version }, { before, renamedFrom }]) => renamedFrom || before?.version !== version);
  let compared = 0;
  const doubted = changed.filter(([{ version, size }, { before, renamedFrom }]) => {
    if (renamedFrom || before?.digest === undefined) return false;
    if (before.version === version + UNSURE) return true;
    compared += size;
    return mode === "upsert" && compared <= MOST_COMPARED_BYTES;
  });
  const same = await confirm(location, doubted);
  const names = new Set(changed.map(([{ name }]) => name));
  const isDue = ({ name }: Due): boolean => names.has(name) && !Object.hasOwn(same, name);
  return { due: mode === "upsert" ? inPlace(all, isDue, state) : all.map(([, file]) => file).filter(isDue), same };
}
