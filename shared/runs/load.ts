import { PenstockError } from "../core/errors.ts";
import { Pause } from "../core/pause.ts";
import { updateItem } from "../core/stored.ts";
import type { Message } from "../ports/queue.ts";
import { upkeep } from "../tables/upkeep.ts";
import { Attempt, withAttempt } from "./attempt.ts";
import { commitRound } from "./commit.ts";
import { ABANDONED, afterEnd, OVERDUE } from "./end.ts";
import { loadIfIdle, register } from "./markers.ts";
import { recordProgress, type Survey, survey } from "./outcomes.ts";
import { Pacer } from "./pace.ts";
import { planRound } from "./plan.ts";
import { planReplay } from "./replay.ts";
import { type RunRecord, readRecord, runKey } from "./run-record.ts";
import { withSession } from "./session.ts";
import { joinTrack, refuse } from "./start.ts";
import { loadTask, type Outcome, rootTask } from "./tasks.ts";
import { tuningOf } from "./tuning.ts";
import type { Engine, Invocation } from "./types.ts";
import { noteUpkeep, UPKEEP } from "./upkeep.ts";
import { deferred, step } from "./work.ts";

/** If the run's source cannot be opened, or the load keeps failing, the round ends with only what is committed already. */
async function commit(attempt: Attempt, tasks: Survey, stop?: string): Promise<void> {
  const { engine, ref, exhausted } = attempt;
  const withoutSource = async (error: unknown): Promise<RunRecord | undefined> => {
    if (!(error instanceof PenstockError)) throw error;
    // A commit that broke off has changed its agenda, so that is read anew.
    return commitRound(attempt, { refusal: error.message }, await survey(engine.platform, ref, attempt.record.round), stop);
  };
  const record = await (tasks.done[0]?.outcome.agenda
    ? withSession(attempt, (session) => commitRound(attempt, { session, refusal: exhausted }, tasks, stop)).catch(withoutSource)
    : commitRound(attempt, {}, tasks, stop));
  await recordProgress(engine.platform, ref, attempt.watch.progress("done"));
  if (record?.phase === "ended") await afterEnd(engine, record);
  else if (record?.phase === "reading") await register(engine, record, [rootTask(record.round)]);
}

async function loadRound(attempt: Attempt): Promise<void> {
  const { engine, ref, record } = attempt;
  const tasks = await survey(engine.platform, ref, record.round);
  if (tasks.open.length > 0) {
    await register(engine, record, tasks.open);
    await attempt.close();
    return loadIfIdle(engine, record);
  }
  const now = await updateItem<RunRecord>(engine.platform.store, runKey(ref.project, ref.run), (stored) =>
    stored?.phase === "reading" && stored.round === record.round ? { ...stored, phase: "committing" } : undefined,
  );
  if (now?.phase === "committing" && now.round === record.round)
    await commit(attempt, tasks, Date.now() > now.deadline ? OVERDUE : undefined);
  await attempt.close();
}

/** Finishes the commit of a run whose process died in it, so that this run starts from the state which that commit moves. */
async function finishDead({ engine, ref }: Attempt, id: string, invocation: Invocation): Promise<void> {
  const dead = await readRecord(engine.platform, ref.project, id);
  if (dead?.phase !== "committing") return;
  const attempt = new Attempt(engine, dead, { task: loadTask(dead.round), dueAt: 0, tries: 0 }, invocation);
  try {
    await commit(attempt, await survey(engine.platform, attempt.ref, dead.round), ABANDONED);
  } finally {
    await attempt.dispose();
  }
}

async function planWithTables(attempt: Attempt, invocation: Invocation): Promise<Outcome> {
  const { engine, record, ref } = attempt;
  for (const id of record.finishes ?? []) await finishDead(attempt, id, invocation);
  const holder = await joinTrack(engine, record);
  if (holder !== undefined) {
    await refuse(engine, ref, holder);
    return { readings: [], children: [], warnings: [] };
  }
  return withSession(attempt, (session) => {
    const { replay } = session.request;
    return replay ? planReplay(attempt, session, replay) : planRound(attempt, session);
  });
}

async function lookAfter(engine: Engine, { project, connection, task: table }: Message, invocation: Invocation): Promise<void> {
  const pace = new Pacer(tuningOf(engine), invocation);
  try {
    await upkeep(engine.platform, { project, connection, table }, pace);
  } catch (error) {
    if (!(error instanceof Pause)) throw error;
    await noteUpkeep(engine.platform, { project, connection, table });
  } finally {
    pace.dispose();
  }
}

/** Does the tasks that need the table engine: commits, upkeep, and the plans that read tables. */
export async function handleLoad(engine: Engine, message: Message, invocation: Invocation): Promise<void> {
  if (message.run === UPKEEP) return lookAfter(engine, message, invocation);
  if (await deferred(engine, message)) return;
  await withAttempt(engine, message, invocation, async (attempt) => {
    const again =
      attempt.task.kind === "plan"
        ? await step(attempt, () => planWithTables(attempt, invocation))
        : await attempt.orLater(() => loadRound(attempt));
    if (again !== undefined) await attempt.again(again);
  });
}
