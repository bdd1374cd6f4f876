import { groupBy } from "../core/group.ts";
import { CONTENT, DELETE_PATH, DELETE_POSITION, partitionKey, type TableFile } from "./iceberg/files.ts";
import type { Session } from "./session.ts";
import { columnOf } from "./sql.ts";
import type { Stored } from "./stored.ts";
import { writeFile } from "./write.ts";

export interface FileChange {
  readonly added: readonly TableFile[];
  readonly removed: readonly TableFile[];
}

export const NO_CHANGE: FileChange = { added: [], removed: [] };

/** Stores the `file` and `pos` of a subquery as position deletes, in a file for each partition. */
export async function writeDeletes(session: Session, stored: Stored, positions: string): Promise<TableFile[]> {
  await session.keep("positions", `SELECT DISTINCT file, pos FROM ${positions}`);
  const written: TableFile[] = [];
  for (const files of groupBy(await stored.filesIn("positions"), partitionKey)) {
    const [{ spec, partition }] = files as [TableFile];
    const rows = `(
      SELECT path AS ${columnOf(DELETE_PATH)}, pos AS ${columnOf(DELETE_POSITION)}
      FROM positions JOIN ${stored.pathsOf(files)} USING (file) ORDER BY 1, 2)`;
    const placement = { content: CONTENT.positionDeletes, spec, partition };
    written.push(...(await writeFile(session, stored.table.home, [DELETE_PATH, DELETE_POSITION], rows, placement)));
  }
  return written;
}

/** How many rows of each of these files have been deleted. */
export async function countDeleted(
  session: Session,
  stored: Stored,
  files: readonly TableFile[],
): Promise<Map<TableFile, number>> {
  if ((await stored.readDeletes(files)).length === 0) return new Map();
  const counts = await session.rows<{ file: number; count: number }>(
    `SELECT file, count(DISTINCT pos) AS count FROM ${stored.deleted} GROUP BY file`,
  );
  return new Map(counts.map(({ file, count }) => [stored.table.data[file] as TableFile, count]));
}

/**
 * Takes data files out of the table, and leaves no delete that names one of them: such delete files, and those of `merged`, are
 * written again as one, with the subquery of further `positions`.
 */
export async function dropFiles(
  session: Session,
  stored: Stored,
  dropped: readonly TableFile[],
  { merged = [], positions }: { merged?: readonly TableFile[]; positions?: string } = {},
): Promise<FileChange> {
  const replaced = [...new Set([...merged, ...(await stored.readDeletes(dropped))])];
  const numbers = (files: readonly TableFile[]): string =>
    `(SELECT unnest([${files.map((it) => stored.numberOf(it))}]::INTEGER[]))`;
  const sources = [
    ...(positions ? [`SELECT file, pos FROM ${positions}`] : []),
    ...(replaced.length > 0 ? [`SELECT file, pos FROM ${stored.deleted} WHERE source IN ${numbers(replaced)}`] : []),
  ];
  const remaining = `(SELECT * FROM (${sources.join(" UNION ALL ")}) WHERE file NOT IN ${numbers(dropped)})`;
  return { added: sources.length > 0 ? await writeDeletes(session, stored, remaining) : [], removed: [...dropped, ...replaced] };
}

/** Deletes the live rows whose `file` and `pos` a temporary table holds. A file that has no row left is dropped. */
export async function deleteRows(session: Session, stored: Stored, positions: string): Promise<FileChange> {
  const counts = await session.rows<{ file: number; count: number }>(
    `SELECT file, count(DISTINCT pos) AS count FROM ${positions} GROUP BY file`,
  );
  if (counts.length === 0) return NO_CHANGE;
  const now = new Map(counts.map(({ file, count }) => [stored.table.data[file] as TableFile, count]));
  const before = await countDeleted(session, stored, [...now.keys()]);
  const emptied = [...now].filter(([file, count]) => count + (before.get(file) ?? 0) === file.rows).map(([file]) => file);
  return dropFiles(session, stored, emptied, { positions: emptied.length < now.size ? positions : undefined });
}
