import { mapParallel } from "../core/parallel.ts";
import { deletePrefix, updateItem } from "../core/stored.ts";
import { total } from "../core/total.ts";
import type { Platform } from "../ports/platform.ts";
import { indexEnd } from "./history.ts";
import { type NodeReport, stopped } from "./ledger.ts";
import type { Marker } from "./markers.ts";
import { survey } from "./outcomes.ts";
import { activeKey, type RunRecord, type RunRef, refOf, runKey, runPartition, runPrefix } from "./run-record.ts";
import { endSession } from "./session.ts";
import { type Track, trackKey } from "./tracks.ts";
import type { Engine } from "./types.ts";

export const ABANDONED = "The run's process ended before the run did. The next run goes on from where it stopped.";
export const OVERDUE = "The run passed its deadline. The next run goes on from where it stopped.";

export async function dropRunFiles({ objects }: Platform, project: string, runs: readonly string[]): Promise<void> {
  for (const run of runs) await deletePrefix(objects, runPrefix({ project, run }));
}

/** Hands the track on, with the run's unfinished work, and removes the files that nothing can use any more. */
export async function leaveTrack(platform: Platform, record: RunRecord): Promise<void> {
  const { project, holds, run } = record;
  const key = trackKey(refOf(record), record.track);
  const item = await platform.store.get<Track>(key);
  if (item?.value.live !== run.id) {
    if (!item?.value.holds.includes(run.id)) await dropRunFiles(platform, project, [run.id]);
    return;
  }
  // A run that never had an agenda leaves the work of the one before it as it was.
  const untouched = holds === undefined;
  const next: Track = untouched
    ? { ...item.value, live: undefined }
    : { unfinished: holds.length > 0 ? run.id : undefined, holds };
  await dropRunFiles(
    platform,
    project,
    [run.id, ...item.value.holds].filter((id) => !next.holds.includes(id)),
  );
  if (next.unfinished) await platform.store.put(key, next, { ifVersion: item.version });
  else await platform.store.delete(key, { ifVersion: item.version });
}

/** All that follows a run's end. The sweeper repeats it until its last step has been done. */
export async function afterEnd(engine: Engine, record: RunRecord): Promise<void> {
  const { platform } = engine;
  const ref = refOf(record);
  await Promise.all([indexEnd(platform, record), leaveTrack(platform, record), endSession(platform, ref)]);
  const markers = await platform.store.query(runPartition(ref, "open"));
  await mapParallel(markers, 16, ({ key }) => platform.store.delete(key));
  if (!record.skipped) await engine.onRunEnded?.(record.project, record.run);
  await platform.store.delete(activeKey(ref));
}

/** The runs whose files a run's unfinished work is in. */
export function holdersOf({ project, run }: RunRef, files: readonly { readonly key: string }[]): string[] {
  return [...new Set([run, ...files.map(({ key }) => key.slice(project.length).split("/")[2] ?? run)])];
}

async function unreadReports(platform: Platform, record: RunRecord): Promise<{ reports: NodeReport[]; holds?: string[] }> {
  const ref = refOf(record);
  const { done, open } = await survey(platform, ref, record.round);
  const agenda = done[0]?.outcome.agenda;
  if (!agenda) return { reports: [], holds: record.agenda && [ref.run] };
  const readings = done.flatMap(({ outcome }) => outcome.readings);
  const openIds = new Set(open.map(({ id }) => id));
  const markers = await platform.store.query<Marker>(runPartition(ref, "open"));
  const running = markers.flatMap(({ key, value }) => (openIds.has(key.sk) && value.progress) || []);
  const reports = agenda.nodes.flatMap(({ shape: { name, table } }): NodeReport[] => {
    const parts = readings.flatMap(({ node, parts }) => (node === name ? parts : []));
    const work = [
      ...parts.map(({ tally, requests }) => ({ rows: tally.in, requests })),
      ...running.filter(({ node }) => node === name),
    ];
    const sum = (count: "rows" | "requests"): number => total(work, (each) => each[count]);
    const counts = { uncommitted: sum("rows"), requests: sum("requests") };
    return table ? [{ node: name, table: table.table, counts, committed: false, errors: [], warnings: [] }] : [];
  });
  return {
    reports,
    holds: holdersOf(
      ref,
      readings.flatMap(({ files, letters }) => [...files, ...letters]),
    ),
  };
}

/** Ends a run that is not committing, and keeps what it has read for the next. Gives the record as it then is. */
export async function stopRun(
  engine: Engine,
  { project, run }: RunRef,
  status: "Cancelled" | "Failed",
  message: string,
  skipped?: boolean,
): Promise<RunRecord | undefined> {
  const { platform } = engine;
  let mine = false;
  const record = await updateItem<RunRecord>(platform.store, runKey(project, run), async (now) => {
    mine = now?.phase === "starting" || now?.phase === "reading";
    if (!now || !mine) return undefined;
    const { reports, holds } = await unreadReports(platform, now);
    return { ...now, phase: "ended", holds, skipped, run: stopped(now.run, status, message, reports) };
  });
  if (record && mine) await afterEnd(engine, record);
  return record;
}
