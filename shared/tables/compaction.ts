import { groupBy } from "../core/group.ts";
import { total } from "../core/total.ts";
import { commit } from "./commit.ts";
import { countDeleted, dropFiles } from "./deletes.ts";
import { partitionKey, type TableFile } from "./iceberg/files.ts";
import { specOf } from "./iceberg/metadata.ts";
import { canWrite } from "./partitions.ts";
import { rewriteSteps } from "./rewrite.ts";
import { Stored } from "./stored.ts";
import type { OpenTable } from "./table.ts";
import type { Tools } from "./tools.ts";
import { inGroups } from "./write.ts";

/** A partition is compacted once it has this many small files, or this many delete files. */
export const CROWD = 6;
/** A file is written again once this share of its rows is deleted. */
const DELETED_SHARE = 0.1;
const SMALL = { rows: 500_000, bytes: 64 * 1024 * 1024 };
/** A file of this size is always worth merging. */
const TINY_BYTES = 256 * 1024;

/** One partition's share of a compaction. */
export interface Chore {
  readonly data: readonly TableFile[];
  readonly deletes: readonly TableFile[];
  /** The files to write again whatever has been deleted from them. */
  readonly merged: readonly TableFile[];
}

/** Small files, but none that is much larger than all smaller ones together: so a row is rewritten only a few times in its life. */
function worthMerging(data: readonly TableFile[]): TableFile[] {
  const small = data.filter(({ rows, bytes }) => rows < SMALL.rows && bytes < SMALL.bytes).sort((a, b) => a.bytes - b.bytes);
  let smaller = 0;
  const last = small
    .map(({ bytes }) => {
      const isWorthIt = bytes <= Math.max(TINY_BYTES, 2 * smaller);
      smaller += bytes;
      return isWorthIt;
    })
    .lastIndexOf(true);
  return small.length >= CROWD && last >= 1 ? small.slice(0, last + 1) : [];
}

export function choresOf({ data, deletes, metadata }: OpenTable): Chore[] {
  if (!canWrite(specOf(metadata).fields)) return [];
  const deletesOf = new Map(groupBy(deletes, partitionKey).map((files) => [partitionKey(files[0] as TableFile), files]));
  return groupBy(data, partitionKey).flatMap((files) => {
    const [first] = files as [TableFile];
    const own = deletesOf.get(partitionKey(first)) ?? [];
    const merged = first.spec === metadata["default-spec-id"] ? worthMerging(files) : files;
    const isWorn = total(own, ({ rows }) => rows) >= DELETED_SHARE * total(files, ({ rows }) => rows);
    return merged.length > 0 || own.length >= CROWD || isWorn ? [{ data: files, deletes: own, merged }] : [];
  });
}

/** Does about one file's worth of the chores, in one commit. False when the table moved on. */
export async function compact(tools: Tools, table: OpenTable, chores: readonly Chore[]): Promise<boolean> {
  const stored = new Stored(tools, table);
  const data = chores.flatMap((chore) => chore.data);
  const deleted = await countDeleted(tools.session, stored, data);
  const isWorn = (file: TableFile): boolean => (deleted.get(file) ?? 0) >= DELETED_SHARE * file.rows;
  const [files = []] = inGroups(chores.flatMap((chore) => [...new Set([...chore.merged, ...chore.data.filter(isWorn)])]));
  const [rewrite] = rewriteSteps(tools, stored, files, table.metadata);
  const written = (await rewrite?.()) ?? [];
  const applying = await stored.readDeletes(data);
  const { added, removed } = await dropFiles(tools.session, stored, files, { merged: applying });
  const dangling = chores.flatMap((chore) => chore.deletes).filter((file) => !applying.includes(file));
  return commit(table, { added: [...written, ...added], removed: [...removed, ...dangling], isRewrite: true });
}
