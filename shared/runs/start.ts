import { randomBytes } from "node:crypto";
import { digest } from "../core/json.ts";
import { updateItem } from "../core/stored.ts";
import type { Platform } from "../ports/platform.ts";
import { ABANDONED, afterEnd, leaveTrack, stopRun } from "./end.ts";
import { indexStart, liveRecords } from "./history.ts";
import { ledgerOf } from "./ledger.ts";
import { register } from "./markers.ts";
import { ACTIVE, activeKey, isOrphan, type RunRecord, type RunRef, readRecord, refOf, runKey } from "./run-record.ts";
import { saveRequest } from "./session.ts";
import { rootTask } from "./tasks.ts";
import { type Track, trackKey, trackOf } from "./tracks.ts";
import { tuningOf } from "./tuning.ts";
import type { Engine, Run, RunRequest } from "./types.ts";

/** Ids sort by time. A slot's is the same however often it fires. */
function idOf({ project, connection, slot }: RunRequest, now: number): string {
  const rest = slot === undefined ? randomBytes(4).toString("hex") : digest([project, connection]).slice(0, 8);
  return `${(slot ?? now).toString(36).padStart(9, "0")}-${rest}`;
}

/** A process may have died before its run was on a track, or after it had left it. */
async function activeRecords(platform: Platform, { project, connection }: RunRef): Promise<RunRecord[]> {
  const active = await platform.store.query<RunRef>(ACTIVE, { prefix: `${project}#` });
  const own = active.filter(({ value }) => value.connection === connection);
  return (await Promise.all(own.map(({ value }) => readRecord(platform, project, value.run)))).flatMap((record) => record ?? []);
}

/** Ends the connection's runs whose process is dead. Gives those that died while committing, which only a loader can end. */
async function reap(engine: Engine, ref: RunRef): Promise<string[]> {
  const { platform, ownsRuns } = engine;
  const committing: string[] = [];
  // Where a process ends with its run, no sweeper may ever come.
  for (const record of await (ownsRuns ? activeRecords(platform, ref) : liveRecords(platform, ref.project, ref.connection))) {
    if (record.run.id === ref.run || !(await isOrphan(platform, record))) continue;
    if (record.phase === "ended") await afterEnd(engine, record);
    else if ((await stopRun(engine, refOf(record), "Failed", ABANDONED))?.phase === "committing") committing.push(record.run.id);
  }
  return committing;
}

/** Makes the run its track's live one, or gives the id of the run that is. */
export async function joinTrack({ platform }: Engine, record: RunRecord): Promise<string | undefined> {
  const key = trackKey(refOf(record), record.track);
  for (;;) {
    const item = await platform.store.get<Track>(key);
    const { live } = item?.value ?? {};
    if (live === record.run.id) return undefined;
    if (live === undefined) {
      await platform.store.put<Track>(
        key,
        { holds: [], ...item?.value, live: record.run.id },
        { ifVersion: item?.version ?? null },
      );
      continue;
    }
    const holder = await readRecord(platform, record.project, live);
    if (holder?.phase !== "ended") return live;
    await leaveTrack(platform, holder);
  }
}

export function refuse(engine: Engine, ref: RunRef, holder: string): Promise<RunRecord | undefined> {
  return stopRun(engine, ref, "Cancelled", `Run ${holder} of this connection is still going, so this one was not started.`, true);
}

/** Takes a recorded run to its first task. It may be repeated. */
export async function launch(engine: Engine, record: RunRecord): Promise<RunRecord> {
  const { platform } = engine;
  const ref = refOf(record);
  await indexStart(platform, record);
  if (record.refusal)
    return (
      (await stopRun(engine, ref, record.refusal.status, record.refusal.message, record.refusal.status === "Cancelled")) ?? record
    );
  const dead = await reap(engine, ref);
  const holder = await joinTrack(engine, record);
  if (holder !== undefined && !dead.includes(holder)) return (await refuse(engine, ref, holder)) ?? record;
  const started = await updateItem<RunRecord>(platform.store, runKey(ref.project, ref.run), (now) =>
    now?.phase === "starting" ? { ...now, phase: "reading", finishes: dead.length > 0 ? dead : undefined } : undefined,
  );
  if (started?.phase === "reading" && started.round === 0) await register(engine, started, [rootTask(0)]);
  return started ?? record;
}

function refusalOf({ skip, fail }: RunRequest): RunRecord["refusal"] {
  if (skip !== undefined) return { status: "Cancelled", message: skip };
  return fail === undefined ? undefined : { status: "Failed", message: fail };
}

/** Records a run and queues its first task. */
export async function startRun(engine: Engine, request: RunRequest): Promise<Run> {
  const { platform } = engine;
  const { project, connection, connector, trigger, backfill } = request;
  const now = Date.now();
  const id = idOf(request, now);
  const known = request.slot === undefined ? undefined : await readRecord(platform, project, id);
  if (known) return known.phase === "starting" ? (await launch(engine, known)).run : known.run;

  const record: RunRecord = {
    project,
    phase: "starting",
    track: trackOf(request),
    round: 0,
    deadline: now + tuningOf(engine).deadlineMs,
    owner: engine.ownsRuns ? platform.presence.id : undefined,
    refusal: refusalOf(request),
    run: {
      id,
      status: "Queued",
      connection,
      connector: connector.name,
      version: connector.version,
      trigger,
      backfill,
      startedAt: new Date(now).toISOString(),
      ...ledgerOf([]),
      nodes: [],
      errors: [],
      warnings: [],
    },
  };
  const ref = refOf(record);
  await Promise.all([
    record.refusal ?? saveRequest(platform, ref, request),
    platform.store.put(activeKey(ref), { ...ref, since: now }),
  ]);
  const created = await platform.store.put(runKey(project, id), record, { ifVersion: null });
  const stored = created ? record : ((await readRecord(platform, project, id)) ?? record);
  return stored.phase === "starting" ? (await launch(engine, stored)).run : stored.run;
}
