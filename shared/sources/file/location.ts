import { PenstockError } from "../../core/errors.ts";
import type { LocationSpec } from "../../manifest/file/spec.ts";
import { render } from "../../manifest/templates.ts";
import type { Parameters, SourceSetup } from "../source.ts";
import type { Glob } from "./glob.ts";

const MAX_FILES = 100_000;
const NUMBER_DIGITS = 24;

export interface FileEntry {
  /** From the location, with `/` between folders. */
  readonly name: string;
  readonly size: number;
  /**
   * Changes whenever the content does, unless that happens within the time that the location's clock can tell apart.
   * A rename changes only what follows an `@`.
   */
  readonly version: string;
  /** It was written so lately that it could be written again under the same version. */
  readonly isFresh?: boolean;
}

export interface StoredFile extends FileEntry {
  /** Where it is, if it is on this machine. */
  readonly path?: string;
  /** From `start` up to `end`, which is not included. */
  read(start: number, end: number): AsyncIterable<Buffer>;
}

/** A folder of files. Its errors are `PenstockError`s. */
export interface Location {
  /** For messages. */
  readonly label: string;
  list(glob: Glob): AsyncIterable<FileEntry>;
  /** `undefined` when it is no longer there. */
  find(name: string): Promise<StoredFile | undefined>;
  close(): Promise<void>;
}

/** The spec with its templates filled in. */
export function locationWith(spec: LocationSpec, parameters: Parameters): LocationSpec {
  const filled = Object.entries(spec).map(([key, value]) => [
    key,
    typeof value === "string" && key !== "folder" ? render(value, { parameters }, "lenient") : value,
  ]);
  return Object.fromEntries(filled) as LocationSpec;
}

export async function openLocation(spec: LocationSpec, setup: SourceSetup): Promise<Location> {
  const { policy } = setup.platform;
  if (spec.type === "s3") return (await import("./s3.ts")).openBucket(spec, setup);
  if (spec.type === "sftp") return (await import("./sftp.ts")).openSftp(spec, policy);
  return (await import("./local.ts")).openFolder(spec, policy);
}

/** Makes numbers in names sort by their value. */
const sortKeyOf = (name: string): string => `${name.replace(/\d+/g, (digits) => digits.padStart(NUMBER_DIGITS, "0"))}\0${name}`;

/** In name order. */
export async function listFiles(location: Location, glob: Glob): Promise<FileEntry[]> {
  const files: FileEntry[] = [];
  for await (const file of location.list(glob)) {
    if (files.push(file) <= MAX_FILES) continue;
    throw new PenstockError(
      "resource_exhausted",
      `More than ${MAX_FILES} files in ${location.label} match ${glob.pattern}, which is the limit. Narrow the glob, or move old files away.`,
    );
  }
  const keyed = files.map((file) => [sortKeyOf(file.name), file] as const);
  return keyed.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, file]) => file);
}
