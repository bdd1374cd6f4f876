import { randomBytes } from "node:crypto";
import { messageOf } from "../core/errors.ts";
import { Pause } from "../core/pause.ts";
import { updateItem } from "../core/stored.ts";
import type { Message } from "../ports/queue.ts";
import type { Key } from "../ports/store.ts";
import { appendLog } from "./log.ts";
import { dispatch, dueAfter, loadIfIdle, type Marker, markerKey } from "./markers.ts";
import { Pacer } from "./pace.ts";
import { detailExpiry, type RunRecord, type RunRef, readRecord, refOf, runKey } from "./run-record.ts";
import { roundOf, type Task } from "./tasks.ts";
import { tuningOf } from "./tuning.ts";
import type { Engine, Invocation } from "./types.ts";
import { Watch } from "./watch.ts";

const WORKER_DIED = "its worker was killed or ran out of time or memory";
const LOADER_DIED =
  "its loader was killed or ran out of time or memory. The table is as it was, and the next run reads these rows again. " +
  "If they are too many for one load, narrow the run's dates or accounts.";

/** The attempts under way in this process. A claim of this process that is not among them was left behind by a fault. */
const underWay = new Set<string>();

async function isClaimed({ platform: { presence } }: Engine, { claim, dueAt }: Marker): Promise<boolean> {
  if (!claim) return false;
  if (claim.by === presence.id) return underWay.has(claim.attempt);
  return dueAt > Date.now() && !(await presence.isGone(claim.by));
}

/**
 * One try at a task. Its claim only saves work, as two tries at once are safe: each writes files under its own name, and one
 * outcome is recorded.
 */
export class Attempt {
  readonly id: string = randomBytes(6).toString("hex");
  readonly engine: Engine;
  readonly record: RunRecord;
  readonly ref: RunRef;
  readonly task: Task;
  /** As it was before this attempt. */
  readonly marker: Marker;
  readonly watch: Watch;
  readonly pace: Pacer;
  readonly #key: Key;
  #heartbeat: NodeJS.Timeout | undefined;
  #beating: Promise<void> | undefined;

  constructor(engine: Engine, record: RunRecord, marker: Marker, invocation: Invocation) {
    const tuning = tuningOf(engine);
    this.engine = engine;
    this.record = record;
    this.ref = refOf(record);
    this.task = marker.task;
    this.marker = marker;
    this.watch = new Watch(marker.task, marker.task.kind === "wait" ? marker.progress : undefined);
    this.pace = new Pacer(tuning, invocation);
    this.#key = markerKey(this.ref, marker.task.id);
  }

  /** Why the task should be failed and not tried again, if so. */
  get exhausted(): string | undefined {
    const { tries, lastError = this.task.kind === "load" ? LOADER_DIED : WORKER_DIED } = this.marker;
    return tries >= tuningOf(this.engine).attempts ? `The task was tried ${tries} times, and gave up: ${lastError}` : undefined;
  }

  async claim(version: string): Promise<boolean> {
    const { platform } = this.engine;
    const claimed: Marker = {
      ...this.marker,
      claim: { by: platform.presence.id, attempt: this.id },
      tries: this.marker.tries + 1,
      lastError: undefined,
      resent: undefined,
      dueAt: dueAfter(this.engine),
      progress: this.watch.progress("running"),
    };
    underWay.add(this.id);
    if (!(await platform.store.put(this.#key, claimed, { ifVersion: version, expiresAt: detailExpiry() }))) return false;
    this.#heartbeat = setInterval(() => {
      // A missed heartbeat costs nothing but, at worst, a second attempt.
      this.#beating ??= this.#beat()
        .catch(() => undefined)
        .finally(() => {
          this.#beating = undefined;
        });
    }, tuningOf(this.engine).heartbeatMs);
    return true;
  }

  async #beat(): Promise<void> {
    await this.#change({ dueAt: dueAfter(this.engine) });
    await this.flushLog();
    if ((await readRecord(this.engine.platform, this.ref.project, this.ref.run))?.phase === "ended") this.pace.end();
  }

  async #change(changes: Partial<Marker>): Promise<void> {
    await updateItem<Marker>(
      this.engine.platform.store,
      this.#key,
      (marker) =>
        marker?.claim?.attempt === this.id ? { ...marker, progress: this.watch.progress("running"), ...changes } : undefined,
      { expiresAt: detailExpiry() },
    );
  }

  async flushLog(): Promise<void> {
    await appendLog(this.engine.platform, this.ref, this.watch.takeLines());
  }

  /** Does the work. If it pauses or meets a fault, the task is left open, and the time to come back to it is given. */
  async orLater(work: () => Promise<void>): Promise<number | undefined> {
    try {
      await work();
      return undefined;
    } catch (error) {
      const { tries, polls = 0 } = this.marker;
      if (error instanceof Pause) return this.#release(error.notBefore, { tries: 0, polls: polls + 1 });
      const lastError = this.watch.redact(messageOf(error)).slice(0, 500);
      // Not even the task's failure can be recorded, so it is the queue's to try again or give up on.
      if (tries > 2 * tuningOf(this.engine).attempts) throw new Error(lastError);
      this.watch.log("info", `The task will be tried again: ${lastError}`);
      return this.#release(Date.now() + 100 * 2 ** Math.min(tries, 8), { lastError });
    }
  }

  async #release(until: number, changes: Partial<Marker>): Promise<number> {
    await this.flushLog();
    await this.#change({ claim: undefined, dueAt: dueAfter(this.engine, until), ...changes });
    return until;
  }

  async again(notBefore: number): Promise<void> {
    await dispatch(this.engine, this.record, [{ ...this.task, notBefore }]);
  }

  /** Closes the task. Its children must have been registered. */
  async close(): Promise<void> {
    await this.engine.platform.store.delete(this.#key);
  }

  async dispose(): Promise<void> {
    clearInterval(this.#heartbeat);
    this.pace.dispose();
    await this.#beating;
    underWay.delete(this.id);
  }
}

/** Marks the run as started, and as this process's if it has no living owner. */
async function takeUp({ platform, ownsRuns }: Engine, record: RunRecord): Promise<void> {
  const { presence, store } = platform;
  const orphan = ownsRuns && (record.owner === undefined || (await presence.isGone(record.owner)));
  if (!orphan && record.run.status !== "Queued") return;
  await updateItem<RunRecord>(store, runKey(record.project, record.run.id), (now) =>
    now && now.phase !== "ended"
      ? { ...now, owner: orphan ? presence.id : now.owner, run: { ...now.run, status: "Running" } }
      : undefined,
  );
}

/** Claims the message's task and works on it. Gives `undefined` when the task is closed, or someone else has it. */
export async function withAttempt<T>(
  engine: Engine,
  message: Message,
  invocation: Invocation,
  work: (attempt: Attempt) => Promise<T>,
): Promise<T | undefined> {
  const { platform } = engine;
  const key = markerKey(message, message.task);
  const [record, marker] = await Promise.all([
    readRecord(platform, message.project, message.run),
    platform.store.get<Marker>(key),
  ]);
  if (!record || record.phase === "ended" || roundOf(message.task) !== record.round) {
    if (marker) await platform.store.delete(key);
    return undefined;
  }
  if (!marker) {
    // The worker that closed this task may have died before it could call the loader.
    await loadIfIdle(engine, record);
    return undefined;
  }
  if (await isClaimed(engine, marker.value)) return undefined;
  await takeUp(engine, record);
  const attempt = new Attempt(engine, record, marker.value, invocation);
  try {
    if (await attempt.claim(marker.version)) return await work(attempt);
  } finally {
    await attempt.dispose();
  }
  return withAttempt(engine, message, invocation, work);
}
