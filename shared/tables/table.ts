import { messageOf, PenstockError } from "../core/errors.ts";
import { parseJson } from "../core/exact.ts";
import { mapParallel } from "../core/parallel.ts";
import type { TablePointer } from "../ports/catalog.ts";
import { type Home, keyOf } from "./home.ts";
import { CONTENT, type TableFile } from "./iceberg/files.ts";
import type { Listed } from "./iceberg/manifests.ts";
import { blankMetadata, currentSchema, currentSnapshot, type Metadata, type Snapshot } from "./iceberg/metadata.ts";
import type { Field } from "./iceberg/types.ts";
import { type Memory, memoryOf } from "./memory.ts";

/** How many requests to the object store are under way at once. */
export const TRANSFERS = 16;

/** A table as it was at one version. */
export interface Table {
  readonly home: Home;
  /** `null` when it does not exist yet. */
  readonly version: string | null;
  /** The number that its metadata file's name starts with, which other engines count on from. */
  readonly edition: number;
  readonly metadata: Metadata;
  readonly fields: readonly Field[];
  readonly memory: Memory;
}

export interface Manifest {
  readonly listed: Listed;
  readonly files: readonly TableFile[];
}

/** A table with the files of its current snapshot. */
export interface OpenTable extends Table {
  readonly manifests: readonly Manifest[];
  readonly data: readonly TableFile[];
  readonly deletes: readonly TableFile[];
}

export function missingFile(key: string): PenstockError {
  return new PenstockError("data_loss", `The stored file ${key} is missing.`);
}

async function decodeFile<T>(home: Home, address: string, decode: (bytes: Buffer) => T): Promise<T> {
  const key = keyOf(home, address);
  const bytes = await home.objects.get(key);
  if (!bytes) throw missingFile(key);
  try {
    return decode(bytes);
  } catch (error) {
    if (error instanceof PenstockError) throw error;
    throw new PenstockError("data_loss", `The stored file ${key} is damaged: ${messageOf(error)}.`, { cause: error });
  }
}

/** A file that has lost its snapshot would pass for an empty table, and the next commit would make it one. */
function checkWhole(metadata: Metadata): void {
  const { fields } = currentSchema(metadata);
  if (!Array.isArray(fields) || fields.length === 0) throw new Error("its current schema is missing");
  const id = metadata["current-snapshot-id"] ?? metadata.refs?.main?.["snapshot-id"] ?? -1;
  if (id !== -1 && typeof currentSnapshot(metadata)?.["manifest-list"] !== "string")
    throw new Error("its current snapshot is missing");
}

function tableAt(home: Home, pointer: TablePointer | undefined, metadata: Metadata): Table {
  if (metadata["format-version"] !== 2) {
    const found = metadata["format-version"];
    throw new PenstockError("failed_precondition", `The table ${home.name} is Iceberg v${found}, and Penstock works with v2.`);
  }
  if (pointer) checkWhole(metadata);
  const edition = Number(/\/(\d+)-[^/]*$/.exec(pointer?.location ?? "")?.[1] ?? -1);
  return {
    home,
    version: pointer?.version ?? null,
    edition,
    metadata,
    fields: currentSchema(metadata).fields,
    memory: memoryOf(metadata),
  };
}

export function locationOf(home: Home): string {
  return home.objects.url(home.prefix.slice(0, -1));
}

export async function readTable(home: Home): Promise<Table> {
  const pointer = await home.pointer();
  if (!pointer) return tableAt(home, undefined, blankMetadata(locationOf(home)));
  return decodeFile(home, pointer.location, (bytes) => tableAt(home, pointer, parseJson(bytes.toString()) as Metadata));
}

export async function readList(home: Home, snapshot: Snapshot): Promise<Listed[]> {
  const { decodeList } = await import("./iceberg/manifests.ts");
  return decodeFile(home, snapshot["manifest-list"], (bytes) => {
    const list = decodeList(bytes);
    if (list.length === 0 && Number(snapshot.summary["total-data-files"]) > 0) throw new Error("it is cut short");
    if (list.some(({ manifest_path }) => manifest_path.includes("\0"))) throw new Error("a manifest's path is garbled");
    return list;
  });
}

export async function readManifests(home: Home, list: readonly Listed[]): Promise<Manifest[]> {
  const { decodeManifest } = await import("./iceberg/manifests.ts");
  return mapParallel(list, TRANSFERS, async (listed) => ({
    listed,
    files: await decodeFile(home, listed.manifest_path, (bytes) => decodeManifest(bytes, listed)),
  }));
}

export async function openTable(table: Table): Promise<OpenTable> {
  const snapshot = currentSnapshot(table.metadata);
  const manifests = snapshot ? await readManifests(table.home, await readList(table.home, snapshot)) : [];
  const files = manifests.flatMap((manifest) => manifest.files);
  const foreign = files.find((file) => file.content === CONTENT.equalityDeletes || file.format !== "PARQUET");
  if (foreign) {
    const what = foreign.content === CONTENT.equalityDeletes ? "equality deletes" : `${foreign.format} files`;
    throw new PenstockError(
      "failed_precondition",
      `Another engine wrote ${what} to ${table.home.name}, and Penstock reads only Parquet with position deletes. Compact the table with that engine.`,
    );
  }
  const having = (content: number): TableFile[] => files.filter((file) => file.content === content);
  return { ...table, manifests, data: having(CONTENT.data), deletes: having(CONTENT.positionDeletes) };
}

/** From the snapshot's summary, so that no manifest is read. */
export function totalOf(
  table: Table,
  what: "records" | "position-deletes" | "data-files" | "delete-files" | "files-size",
): number {
  return Number(currentSnapshot(table.metadata)?.summary[`total-${what}`] ?? 0);
}
