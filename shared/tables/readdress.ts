// Other engines follow the absolute addresses in a table's metadata, which are wrong once its store has been moved.
import { commit } from "./commit.ts";
import { writeDeletes } from "./deletes.ts";
import { type Home, keyOf } from "./home.ts";
import { Stored } from "./stored.ts";
import type { OpenTable, Table } from "./table.ts";
import type { Tools } from "./tools.ts";

function addressNow(home: Home, address: string): string {
  return home.objects.url(keyOf(home, address));
}

/** From its metadata alone. */
export function mayHaveMoved({ home, metadata }: Table): boolean {
  const here = home.objects.url(home.prefix);
  return metadata.snapshots?.some((snapshot) => !snapshot["manifest-list"].startsWith(here)) ?? false;
}

export function hasMovedFiles({ home, data, deletes }: OpenTable): boolean {
  return [...data, ...deletes].some(({ path }) => path !== addressNow(home, path));
}

/** Lists the data files where they are now. Only the deletes, which name them, are written again. False when the table moved on. */
export async function readdress(tools: Tools, table: OpenTable): Promise<boolean> {
  const stored = new Stored(tools, table);
  const data = table.data.map((file) => ({ ...file, path: addressNow(table.home, file.path) }));
  const hasDeletes = (await stored.readDeletes(table.data)).length > 0;
  const deletes = hasDeletes ? await writeDeletes(tools.session, new Stored(tools, { ...table, data }), stored.deleted) : [];
  const hasMoved = (_: unknown, index: number): boolean => data[index]?.path !== table.data[index]?.path;
  return commit(table, {
    added: [...data.filter(hasMoved), ...deletes],
    removed: [...table.data.filter(hasMoved), ...table.deletes],
    isRewrite: true,
  });
}
