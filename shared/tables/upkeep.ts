import { Pause } from "../core/pause.ts";
import type { TableRef } from "../ports/catalog.ts";
import type { Platform } from "../ports/platform.ts";
import { CROWD, choresOf, compact } from "./compaction.ts";
import { type Home, tableHome } from "./home.ts";
import { lettersHome } from "./letters/home.ts";
import { hasMovedFiles, mayHaveMoved, readdress } from "./readdress.ts";
import { isSweepDue, sweep } from "./sweep.ts";
import { openTable, readTable, type Table, totalOf } from "./table.ts";
import { type Tools, withTools } from "./tools.ts";

function mayNeedCompaction(table: Table): boolean {
  return (
    totalOf(table, "data-files") >= CROWD || totalOf(table, "delete-files") > 0 || table.metadata["partition-specs"].length > 1
  );
}

/** When another writer commits in between, it leaves the rest to the upkeep that follows that commit. */
export async function upkeepOf(
  home: Home,
  lend: (work: (tools: Tools) => Promise<boolean>) => Promise<boolean>,
  pause: AbortSignal,
): Promise<void> {
  let table = await readTable(home);
  const moved = mayHaveMoved(table) && (await openTable(table));
  if (moved && hasMovedFiles(moved)) {
    if (!(await lend((tools) => readdress(tools, moved)))) return;
    table = await readTable(home);
  }
  for (let steps = 0; mayNeedCompaction(table); steps++) {
    const open = await openTable(table);
    const chores = choresOf(open);
    if (chores.length === 0) break;
    if (steps > 0 && pause.aborted) throw new Pause();
    if (!(await lend((tools) => compact(tools, open, chores)))) return;
    table = await readTable(home);
  }
  const now = Date.now();
  if (isSweepDue(table, now)) await sweep(table, now);
}

/** Compacts the table and its connection's dead letters, and removes unused files. When nothing is due it reads only metadata. */
export async function upkeep(platform: Platform, ref: TableRef, { pause }: { readonly pause: AbortSignal }): Promise<void> {
  for (const home of [tableHome(platform, ref), lettersHome(platform, ref.project, ref.connection)]) {
    await upkeepOf(home, (work) => withTools(platform, work), pause);
  }
}
