// Which files a run reads, and in what order.
import { groupBy } from "../../core/group.ts";
import { mapParallel } from "../../core/parallel.ts";
import { COPIED_BYTES, contentAt, digestOf } from "./content.ts";
import type { FileEntry, Location } from "./location.ts";
import type { Node } from "./node.ts";
import { type Loaded, loadedIn, type State, UNSURE } from "./state.ts";

export type Due = {
  readonly name: string;
  /** What was loaded of it before, under this name or under `renamedFrom`. */
  readonly before?: Loaded;
  /** A file that is gone, and whose size and time this one has. */
  readonly renamedFrom?: string;
  readonly place?: number;
  /** It is read even if its content is as before. */
  readonly mustRead?: boolean;
};

export const LOOKED_AT_ONCE = 8;
/** Past this, a file that was only saved again is taken to have changed, which costs time and nothing else. */
const MOST_COMPARED_BYTES = 4 * COPIED_BYTES;

/** The part of a version that a rename leaves as it is. */
const stampOf = (version: string): string => version.replace(/[@?].*/, "");

/** The files, each with what was loaded of it. A file that is gone accounts for at most one new one. */
function withEarlier(files: readonly FileEntry[], state: State | undefined): (readonly [FileEntry, Due])[] {
  const present = new Set(files.map(({ name }) => name));
  const gone = Object.entries(state?.files ?? {}).flatMap(([name, { version }]) =>
    present.has(name) || version === undefined ? [] : { name, stamp: stampOf(version) },
  );
  const byStamp = new Map(groupBy(gone, ({ stamp }) => stamp).map((alike) => [alike[0]?.stamp, alike.reverse()]));
  return files.map((file) => {
    const { name, version } = file;
    const renamedFrom = loadedIn(state, name) ? undefined : byStamp.get(stampOf(version))?.pop()?.name;
    return [file, { name, before: loadedIn(state, renamedFrom ?? name), renamedFrom }];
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

/** With keys, a file keeps the place of its first load, and the files after one that is read are read again, so that they win. */
function inPlace(all: readonly (readonly [FileEntry, Due])[], isDue: (file: Due) => boolean, state: State | undefined): Due[] {
  let last = Object.values(state?.files ?? {}).reduce((most, { place = -1 }) => Math.max(most, place), -1);
  const placed = all.map(([, file]) => ({ ...file, place: file.before?.place ?? ++last })).sort((a, b) => a.place - b.place);
  const first = placed.findIndex(isDue);
  return first < 0 ? [] : placed.slice(first).map((file, index) => ({ ...file, mustRead: index > 0 }));
}

/** The files to read, in order, and those that turned out to be as they were. */
export async function dueFiles(
  location: Location,
  { mode }: Node,
  files: readonly FileEntry[],
  state: State | undefined,
): Promise<{ due: Due[]; same: State["files"] }> {
  if (mode === "replace") return { due: files.map(({ name }) => ({ name })), same: {} };
  const all = withEarlier(files, state);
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
