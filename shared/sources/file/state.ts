import { PenstockError } from "../../core/errors.ts";
import { isObject, type Json } from "../../core/json.ts";
import { childOf } from "../../core/paths.ts";
import type { Superseded } from "../../tables/requests.ts";
import type { UnitResult } from "../source.ts";
import type { Node } from "./node.ts";

/** Ends the version of a file that was read so soon after it was written that only its digest can show that it is the same. */
export const UNSURE = "?";

/** The part of a version that a rename leaves as it is. */
export const stampOf = (version = ""): string => version.replace(/[@?].*/, "");

/** A file as it was loaded. */
export type Loaded = {
  /** Left out for a file whose last read failed. */
  readonly version?: string;
  readonly digest?: string;
  /** From `headOf`. */
  readonly head?: string;
  /** Epoch milliseconds. Dead letters under its name from before then are of another file. */
  readonly readAt?: number;
  /** With keys: of two files that have a key, the one with the greater place wins. */
  readonly place?: number;
};

export type State = {
  readonly files: Readonly<Record<string, Loaded>>;
  /** For a node with no fields: the columns' names, as they were first spelled. */
  readonly columns?: readonly string[];
  /** Those of them that hold text, and so keep the spelling of every later value. */
  readonly texts?: readonly string[];
};

/** What the read of a file marks, under the file's name. */
export type Mark = Loaded & {
  readonly newColumns?: readonly string[];
  readonly newTexts?: readonly string[];
  readonly renamedFrom?: string;
  /** What it holds now stands for all that it held, so these dead letters are no longer needed. */
  readonly supersedes?: readonly Superseded[];
};

/** What planning tells `advance` of a unit. */
export type Detail = {
  /** The files that it found to be the same after all. */
  readonly same?: State["files"];
  readonly placed?: { readonly name: string; readonly place: number };
};

export const loadedIn = (state: State | undefined, name: string): Loaded | undefined =>
  childOf(state?.files, name) as Loaded | undefined;

export const lastReadOf = ({ head, readAt }: Loaded = {}): Loaded => ({ head, readAt });

export function supersededBy(marks: UnitResult["marks"]): Superseded[] {
  return Object.values(marks as Record<string, Mark>).flatMap(({ supersedes = [] }) => supersedes);
}

export function advance({ mode }: Node, before: State | undefined, results: readonly UnitResult[]): State {
  const files = new Map(mode === "replace" ? [] : Object.entries(before?.files ?? {}));
  const columns = new Set(before?.columns);
  const texts = new Set(before?.texts);
  for (const { unit, committed, marks } of results) {
    const { same = {}, placed } = (unit.detail ?? {}) as Detail;
    for (const [name, loaded] of Object.entries(same)) files.set(name, loaded);
    // A file that failed keeps its place, so that once it is mended those after it are read again, and win.
    if (placed && !committed) files.set(placed.name, { ...lastReadOf(files.get(placed.name)), place: placed.place });
    for (const [name, mark] of committed ? Object.entries(marks as Record<string, Mark>) : []) {
      for (const column of mark.newColumns ?? []) columns.add(column);
      for (const column of mark.newTexts ?? []) texts.add(column);
      const { version, digest, renamedFrom } = mark;
      // Another file may have taken the former name already.
      if (renamedFrom !== undefined && stampOf(files.get(renamedFrom)?.version) === stampOf(version)) files.delete(renamedFrom);
      files.set(name, { version, digest, ...lastReadOf(mark), place: placed?.place });
    }
  }
  return { files: Object.fromEntries(files), ...(columns.size > 0 && { columns: [...columns], texts: [...texts] }) };
}

export function checkState(state: Json): State {
  const { files, columns = [], texts = [] } = isObject(state) ? (state as Record<string, unknown>) : {};
  const isText = (value: unknown): boolean => typeof value === "string";
  const isList = (list: unknown): boolean => Array.isArray(list) && list.every(isText);
  const isLoaded = (file: unknown): boolean =>
    isObject(file) &&
    Object.entries(file).every(([key, value]) =>
      key === "place" || key === "readAt" ? Number.isSafeInteger(value) : isText(value),
    );
  if (isObject(files) && Object.values(files).every(isLoaded) && [columns, texts].every(isList)) return state as State;
  throw new PenstockError(
    "invalid_argument",
    'The state of a node of files is { "files": { NAME: { "version", "digest" } } }, as state show prints it. Leave a file out to have it read again.',
  );
}
