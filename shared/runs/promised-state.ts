// Rows that are appended would be doubled if they were read again. So the state that follows them is stored ahead of their
// commit, and whoever finds that commit in the table makes it the node's state, with no need of the source.
import type { Platform } from "../ports/platform.ts";
import { committedLoad } from "../tables/check.ts";
import type { Entry, NodeAgenda } from "./agenda.ts";
import type { Attempt } from "./attempt.ts";
import { isOvertaken } from "./move-state.ts";
import type { RunRef } from "./run-record.ts";
import type { Session } from "./session.ts";
import { recall, remember } from "./state.ts";
import { marksOf, type Verdict } from "./verdict.ts";

/** `whole` has the units that the load commits. */
export async function promiseState(
  attempt: Attempt,
  { source, request }: Session,
  { shape, entries, state: planned, edition }: NodeAgenda,
  load: { readonly id: string; readonly whole: ReadonlyMap<Entry, Verdict> },
): Promise<void> {
  if (!shape.table?.append || request.backfill || request.replay) return;
  const results = entries.map((entry) => {
    const verdict = load.whole.get(entry);
    const marks = verdict ? marksOf(verdict) : (entry.marks ?? {});
    return { unit: entry.unit, committed: verdict !== undefined || entry.status === "committed", marks };
  });
  const state = source.advance(shape.name, planned, results);
  const promised = { load: load.id, table: shape.table.table, edition, stateKey: shape.stateKey, state };
  await remember(attempt.engine.platform, attempt.ref, shape.name, async (stored, memory) => [
    stored,
    (await isOvertaken(attempt)) ? memory : { ...memory, promised },
  ]);
}

/** Moves the node's state, if a load was committed and its state was not. */
export async function keepPromise(platform: Platform, ref: RunRef, node: string): Promise<void> {
  const { promised } = await recall(platform, ref, node);
  if (!promised) return;
  const { load, table, edition, stateKey, state } = promised;
  if (!(await committedLoad(platform, { id: load, ref: { project: ref.project, connection: ref.connection, table } }))) return;
  await remember(platform, ref, node, (stored, memory) =>
    memory.promised?.load === load && stored.edition === edition
      ? [
          { ...stored, table, stateKey },
          { ...memory, state, promised: undefined },
        ]
      : [stored, memory],
  );
}
