import { randomInt, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { stringifyJson } from "../core/exact.ts";
import { groupBy } from "../core/group.ts";
import { mapParallel } from "../core/parallel.ts";
import { total } from "../core/total.ts";
import { expire, usableSpecs } from "./iceberg/expiry.ts";
import { CONTENT, type TableFile } from "./iceberg/files.ts";
import { type Commit, type Entry, encodeList, encodeManifest, STATUS } from "./iceberg/manifests.ts";
import { currentSchema, currentSnapshot, type Metadata, type Snapshot } from "./iceberg/metadata.ts";
import { type Memory, withMemory } from "./memory.ts";
import { locationOf, type OpenTable, TRANSFERS } from "./table.ts";

/** Manifests with under half as many files are merged at every commit. */
const MANIFEST_FILES = 1000;
const CONFLICTS = 50;

export interface Change {
  /** The table's, with any new schema or spec. */
  readonly metadata?: Metadata;
  readonly memory?: Memory;
  readonly added?: readonly TableFile[];
  readonly removed?: readonly TableFile[];
  /** The same rows, in other files. */
  readonly isRewrite?: boolean;
}

type Put = (name: string, encode: (address: string) => Buffer) => string;

function summarise(table: OpenTable, { added = [], removed = [], isRewrite }: Change): Record<string, string> {
  const gone = new Set(removed);
  const files = [...table.data, ...table.deletes, ...added].filter((file) => !gone.has(file));
  const data = (among: readonly TableFile[]): TableFile[] => among.filter((file) => file.content === CONTENT.data);
  const deletes = files.filter((file) => file.content !== CONTENT.data);
  const rows = (among: readonly TableFile[]): string => String(total(among, (file) => file.rows));
  const adds = data(added).length;
  const changes = removed.length === 0 && adds === added.length ? "append" : adds === 0 ? "delete" : "overwrite";
  return {
    operation: isRewrite ? "replace" : changes,
    "added-data-files": String(adds),
    "added-records": rows(data(added)),
    "deleted-data-files": String(data(removed).length),
    "deleted-records": rows(data(removed)),
    "total-data-files": String(data(files).length),
    "total-delete-files": String(deletes.length),
    "total-records": rows(data(files)),
    "total-position-deletes": rows(deletes),
    "total-equality-deletes": "0",
    "total-files-size": String(total(files, (file) => file.bytes)),
  };
}

function writeManifests(table: OpenTable, change: Change, metadata: Metadata, commit: Commit, put: Put): string {
  const removed = new Set(change.removed);
  const kept = table.manifests.filter(({ files }) => files.length >= MANIFEST_FILES / 2 && !files.some((it) => removed.has(it)));
  const merged = table.manifests.filter((manifest) => !kept.includes(manifest)).flatMap(({ files }) => files);
  const specs = new Set(usableSpecs(metadata).map((spec) => spec["spec-id"]));
  const entries: Entry[] = [
    ...merged.map((file) => ({ status: removed.has(file) ? STATUS.deleted : STATUS.existing, file })),
    ...(change.added ?? []).map((file) => ({ status: STATUS.added, file: { ...file, origin: undefined } })),
  ].filter(({ file }) => specs.has(file.spec));
  const list = kept.map(({ listed }) => listed);
  for (const group of groupBy(entries, ({ file }) => `${file.content} ${file.spec}`)) {
    for (let start = 0; start < group.length; start += MANIFEST_FILES) {
      put(`${randomUUID()}-m${list.length}.avro`, (address) => {
        const { bytes, listed } = encodeManifest(metadata, group.slice(start, start + MANIFEST_FILES), commit, address);
        list.push(listed);
        return bytes;
      });
    }
  }
  return put(`snap-${commit.snapshot}-${randomUUID()}.avro`, () => encodeList(list, commit));
}

function withSnapshot(table: OpenTable, change: Change, metadata: Metadata, put: Put): Metadata {
  const commit = { snapshot: randomInt(1, 2 ** 48), sequence: metadata["last-sequence-number"] + 1 };
  const stamp = { "snapshot-id": commit.snapshot, "timestamp-ms": metadata["last-updated-ms"] };
  const snapshot: Snapshot = {
    ...stamp,
    "parent-snapshot-id": currentSnapshot(metadata)?.["snapshot-id"],
    "sequence-number": commit.sequence,
    "schema-id": metadata["current-schema-id"],
    "manifest-list": writeManifests(table, change, metadata, commit, put),
    summary: summarise(table, change),
  };
  return {
    ...metadata,
    "last-sequence-number": commit.sequence,
    "current-snapshot-id": commit.snapshot,
    snapshots: [...(metadata.snapshots ?? []), snapshot],
    "snapshot-log": [...(metadata["snapshot-log"] ?? []), stamp],
    refs: { ...metadata.refs, main: { ...metadata.refs?.main, "snapshot-id": commit.snapshot, type: "branch" } },
  };
}

/**
 * False when the table has moved on. Whatever happens, nothing is deleted here: a swap that failed may still have taken effect,
 * and a sweep finds the files of one that did not.
 */
export async function commit(table: OpenTable, change: Change): Promise<boolean> {
  const { home } = table;
  const objects: { key: string; bytes: Buffer }[] = [];
  const put: Put = (name, encode) => {
    const key = `${home.prefix}metadata/${name}`;
    objects.push({ key, bytes: encode(home.objects.url(key)) });
    return home.objects.url(key);
  };
  const now = Math.max(Date.now(), table.metadata["last-updated-ms"] + 1);
  const base = withMemory(change.metadata ?? table.metadata, change.memory ?? table.memory);
  const dated = { ...base, location: locationOf(home), "last-updated-ms": now };
  const changesFiles = Boolean(change.added?.length || change.removed?.length);
  const metadata = expire(changesFiles ? withSnapshot(table, change, dated, put) : dated, now);
  const location = put(`${String(table.edition + 1).padStart(5, "0")}-${randomUUID()}.metadata.json`, () =>
    Buffer.from(stringifyJson(metadata)),
  );
  await mapParallel(objects, TRANSFERS, ({ key, bytes }) => home.objects.put(key, bytes));
  return home.swap(table.version, {
    location,
    columns: currentSchema(metadata).fields.map(({ name, type }) => ({ name, type })),
  });
}

/** Repeats an attempt, which reads the table afresh, for as long as it gives `undefined` because the table moved on. */
export async function untilCommitted<T>(name: string, attempt: () => Promise<T | undefined>): Promise<T> {
  for (let conflicts = 0; conflicts < CONFLICTS; conflicts++) {
    const result = await attempt();
    if (result !== undefined) return result;
    await sleep(Math.random() * Math.min(1000, 5 * 2 ** conflicts));
  }
  throw new Error(`Other writers changed ${name} ${CONFLICTS} times in a row before a commit could be made.`);
}
