// A loader that was taken for dead may still be at work when its load is given up. It must not commit rows that the ledger
// then calls uncommitted.
import { PenstockError } from "../core/errors.ts";
import type { Catalog, TableRef } from "../ports/catalog.ts";
import type { Platform } from "../ports/platform.ts";
import type { Key } from "../ports/store.ts";
import { unsettle } from "../tables/check.ts";
import type { Attempt } from "./attempt.ts";
import { detailExpiry, runPartition } from "./run-record.ts";

function fenceKey({ ref, record }: Attempt, { table }: TableRef): Key {
  return { pk: runPartition(ref, "fences"), sk: `${record.round}#${table}` };
}

/** The platform, with a catalog that refuses the round's commit to a table once that has been fenced off. */
export function unlessFenced(attempt: Attempt): Platform {
  const { platform } = attempt.engine;
  const { catalog, store } = platform;
  const guarded: Catalog = {
    get: (ref) => catalog.get(ref),
    list: (project, connection) => catalog.list(project, connection),
    drop: (ref) => catalog.drop(ref),
    async swap(ref, expected, entry) {
      const fence = await store.get<string>(fenceKey(attempt, ref));
      if (fence) throw new PenstockError("failed_precondition", fence.value);
      return catalog.swap(ref, expected, entry);
    },
  };
  return { ...platform, catalog: guarded };
}

/** After this, the round's load is in the table or never will be. */
export async function fenceOff(attempt: Attempt, table: TableRef, reason: string): Promise<void> {
  const { platform } = attempt.engine;
  await platform.store.put(fenceKey(attempt, table), reason, { expiresAt: detailExpiry() });
  // The catalog may be why the load is given up, and the run must end all the same.
  await unsettle(platform, table).catch(() => undefined);
}
