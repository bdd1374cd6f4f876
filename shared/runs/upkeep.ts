import { mapParallel } from "../core/parallel.ts";
import type { TableRef } from "../ports/catalog.ts";
import type { Platform } from "../ports/platform.ts";
import type { Message } from "../ports/queue.ts";

/** Stands in a message for the run, when the task is a table's upkeep. */
export const UPKEEP = "upkeep";
const DUE = "upkeep-due";

/** Asks for the table to be looked after at the sweeper's next round. */
export async function noteUpkeep({ store }: Platform, ref: TableRef): Promise<void> {
  await store.put({ pk: DUE, sk: `${ref.project}#${ref.connection}#${ref.table}` }, ref);
}

export async function queueUpkeep({ store, queue }: Platform): Promise<void> {
  const due = await store.query<TableRef>(DUE);
  if (due.length === 0) return;
  await queue.send(due.map(({ value: { table, ...ref } }): Message => ({ ...ref, lane: "load", run: UPKEEP, task: table })));
  await mapParallel(due, 16, ({ key, version }) => store.delete(key, { ifVersion: version }));
}
