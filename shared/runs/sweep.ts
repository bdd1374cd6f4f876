import { mapParallel } from "../core/parallel.ts";
import { updateItem } from "../core/stored.ts";
import type { Message } from "../ports/queue.ts";
import type { Item } from "../ports/store.ts";
import { afterEnd, OVERDUE } from "./end.ts";
import { dispatch, loadIfIdle, type Marker, markerKey, register } from "./markers.ts";
import { recordOutcome, survey } from "./outcomes.ts";
import {
  ACTIVE,
  activeKey,
  detailExpiry,
  isOrphan,
  type RunRecord,
  type RunRef,
  readRecord,
  refOf,
  runPartition,
} from "./run-record.ts";
import { failureOf } from "./settle.ts";
import { launch } from "./start.ts";
import { roundOf, roundPrefix } from "./tasks.ts";
import { tuningOf } from "./tuning.ts";
import type { Engine } from "./types.ts";
import { queueUpkeep, UPKEEP } from "./upkeep.ts";
import { Watch } from "./watch.ts";

type Active = RunRef & { readonly since: number };

const MAX_DOUBLINGS = 4;

/** Fails every task that is still open, so that what was read whole is committed and the rest waits for the next run. */
async function giveUp({ platform }: Engine, record: RunRecord): Promise<void> {
  const ref = refOf(record);
  await mapParallel((await survey(platform, ref, record.round)).open, 16, async (task) => {
    await recordOutcome(platform, ref, new Watch(task).progress("failed"), await failureOf(platform, ref, task, OVERDUE, "lane"));
    await platform.store.delete(markerKey(ref, task.id));
  });
}

/** A task that is due before `horizon` is overdue. */
async function revive(engine: Engine, record: RunRecord, { key, value, version }: Item<Marker>, horizon: number): Promise<void> {
  const { store, presence } = engine.platform;
  if (value.dueAt > horizon && !(value.claim && (await presence.isGone(value.claim.by)))) return;
  // A message that only waits in a long queue looks lost too, and a copy of it every time would make that queue longer still.
  const { resent = 0 } = value;
  const patienceMs = tuningOf(engine).overdueMs * 2 ** Math.min(resent, MAX_DOUBLINGS);
  const revived: Marker = { ...value, claim: undefined, resent: resent + 1, dueAt: Date.now() + patienceMs };
  // `notBefore` tells this message from the task's earlier ones.
  if (await store.put(key, revived, { ifVersion: version, expiresAt: detailExpiry() })) {
    await dispatch(engine, record, [{ ...value.task, notBefore: Date.now() }]);
  }
}

async function sweepRun(engine: Engine, active: Active): Promise<void> {
  const { platform } = engine;
  const record = await readRecord(platform, active.project, active.run);
  const { overdueMs } = tuningOf(engine);
  // A process that is known to be dead is not waited for.
  const horizon = Date.now() + (record && (await isOrphan(platform, record)) ? overdueMs : 0);
  const settled = (time: number): boolean => horizon - time >= overdueMs;
  if (!record) {
    if (settled(active.since)) await platform.store.delete(activeKey(active));
  } else if (record.phase === "ended") {
    if (settled(Date.parse(record.run.endedAt ?? ""))) await afterEnd(engine, record);
  } else if (record.phase === "starting") {
    if (settled(active.since)) await launch(engine, record);
  } else {
    if (record.phase === "reading" && Date.now() > record.deadline) await giveUp(engine, record);
    const markers = await platform.store.query<Marker>(runPartition(active, "open"), { prefix: roundPrefix(record.round) });
    await mapParallel(markers, 16, (marker) => revive(engine, record, marker, horizon));
    if (markers.length === 0) await loadIfIdle(engine, record);
  }
}

/** Revives what is overdue, ends runs that are past their deadline, and queues upkeep. One run's fault holds up no other. */
export async function sweep(engine: Engine): Promise<void> {
  const failures: unknown[] = [];
  const runs = await engine.platform.store.query<Active>(ACTIVE);
  await mapParallel(runs, 16, ({ value }) => sweepRun(engine, value).catch((error: unknown) => void failures.push(error)));
  await queueUpkeep(engine.platform);
  if (failures.length > 0) throw failures[0];
}

/** Fails the task of a message that the platform has given up on. A load is sent once more, to end its round without loading. */
export async function failTask(engine: Engine, message: Message, reason: string): Promise<void> {
  const { platform } = engine;
  const record = message.run === UPKEEP ? undefined : await readRecord(platform, message.project, message.run);
  if (!record || record.phase === "ended" || roundOf(message.task) !== record.round) return;
  const marker = await updateItem<Marker>(
    platform.store,
    markerKey(message, message.task),
    (open) => open && { ...open, claim: undefined, tries: Math.max(open.tries, tuningOf(engine).attempts), lastError: reason },
    { expiresAt: detailExpiry() },
  );
  if (!marker) return loadIfIdle(engine, record);
  if (marker.task.kind === "load") return dispatch(engine, record, [marker.task]);
  const { task } = marker;
  const failure = await failureOf(platform, message, task, reason, "task");
  const { children } = await recordOutcome(platform, message, new Watch(task).progress("failed"), failure);
  await register(engine, record, children);
  await platform.store.delete(markerKey(message, task.id));
  await loadIfIdle(engine, record);
}
