import { mapParallel } from "../core/parallel.ts";
import type { Message } from "../ports/queue.ts";
import type { Key } from "../ports/store.ts";
import { detailExpiry, type RunRecord, type RunRef, refOf, runPartition } from "./run-record.ts";
import { loadTask, roundPrefix, type Task } from "./tasks.ts";
import { tuningOf } from "./tuning.ts";
import type { Engine, TaskProgress } from "./types.ts";

/** Stands for an open task, from its registration until its children are registered. */
export interface Marker {
  readonly task: Task;
  /** When the sweeper sends the task's message again. */
  readonly dueAt: number;
  /** The process and the attempt that are at work on it. */
  readonly claim?: { readonly by: string; readonly attempt: string };
  /** Attempts in a row that came to nothing, and the last one's error. */
  readonly tries: number;
  readonly lastError?: string;
  /** How often the sweeper has sent it again since it was last claimed. */
  readonly resent?: number;
  /** Polls that were answered "not yet". */
  readonly polls?: number;
  readonly progress?: TaskProgress;
}

export function markerKey(ref: RunRef, task: string): Key {
  return { pk: runPartition(ref, "open"), sk: task };
}

function laneOf({ run, finishes }: RunRecord, task: Task): Message["lane"] {
  if (task.kind === "wait") return "poll";
  // These two plans need the loader's engine: to finish a dead process's commit, and to read dead letters.
  const plansWithTables = task.kind === "plan" && (finishes !== undefined || run.trigger === "replay");
  return task.kind === "load" || plansWithTables ? "load" : "work";
}

export async function dispatch({ platform }: Engine, record: RunRecord, tasks: readonly Task[]): Promise<void> {
  const messages = tasks.map(
    (task): Message => ({ ...refOf(record), lane: laneOf(record, task), task: task.id, notBefore: task.notBefore }),
  );
  const queued = messages.filter(({ lane }) => lane !== "poll");
  const waits = messages.filter(({ lane }) => lane === "poll");
  if (queued.length > 0) await platform.queue.send(queued);
  await mapParallel(waits, 16, (message) => platform.waits.start(message));
}

export function dueAfter(engine: Engine, time = 0): number {
  return Math.max(time, Date.now()) + tuningOf(engine).overdueMs;
}

/** Opens tasks. It may be repeated: a marker that is there stays as it is, and a second message does no harm. */
export async function register(engine: Engine, record: RunRecord, tasks: readonly Task[]): Promise<void> {
  await mapParallel(tasks, 16, (task) =>
    engine.platform.store.put<Marker>(
      markerKey(refOf(record), task.id),
      { task, dueAt: dueAfter(engine, task.notBefore), tries: 0 },
      { ifVersion: null, expiresAt: detailExpiry() },
    ),
  );
  await dispatch(engine, record, tasks);
}

/** Calls the loader if the round seems to have no open task. That is only a hint, which the loader checks. */
export async function loadIfIdle(engine: Engine, record: RunRecord): Promise<void> {
  const open = await engine.platform.store.query(runPartition(refOf(record), "open"), {
    prefix: roundPrefix(record.round),
    limit: 1,
  });
  if (open.length === 0) await register(engine, record, [loadTask(record.round)]);
}
