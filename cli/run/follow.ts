// Sees a run through to its end: working it here when there is a home, and showing what it does meanwhile.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "../../shared/api/client.ts";
import { UnreachableError } from "../../shared/api/errors.ts";
import { PenstockError } from "../../shared/core/errors.ts";
import type { Run } from "../../shared/runs/types.ts";
import type { Session } from "../session.ts";
import { Watcher } from "./watcher.ts";

/** Another process may cancel a run that this one works. */
const LOCAL_POLL_MS = 1000;
const FIRST_POLL_MS = 50;
const SLOWEST_POLL_MS = 1000;
const PATIENCE_MS = 60_000;

export function isLive({ status }: Run): boolean {
  return status === "Queued" || status === "Running" || status === "Interrupted";
}

/** Gives `undefined` when `stop` comes first. A run outlasts a short break in the network, so the wait does too. */
async function pollUntilEnded({ client, home }: Session, id: string, stop: AbortSignal): Promise<Run | undefined> {
  let answeredAt = Date.now();
  for (let pause = home ? LOCAL_POLL_MS : FIRST_POLL_MS; ; pause = Math.min(pause * 1.3, SLOWEST_POLL_MS)) {
    try {
      await sleep(pause, undefined, { signal: stop });
      const run = await client.call("getRun", { id }, { signal: stop });
      if (!isLive(run)) return run;
      answeredAt = Date.now();
    } catch (error) {
      if (stop.aborted) return undefined;
      if (!(error instanceof UnreachableError)) throw error;
      if (Date.now() - answeredAt > PATIENCE_MS) {
        throw new UnreachableError(`${error.message}\n  The run may be going on: penstock runs get ${id}`, { cause: error });
      }
    }
  }
}

/** Gives `undefined` when it is interrupted, once the handlers in this process have recorded what they have. */
export async function untilEnded(session: Session, id: string, interrupt?: AbortSignal): Promise<Run | undefined> {
  const { home } = session;
  const stop = new AbortController();
  const halt = (): void => stop.abort();
  let ended: Run | undefined;
  const onEnded = (run: Run): void => {
    if (run.id !== id) return;
    ended = run;
    halt();
  };
  if (interrupt?.aborted) return undefined;
  interrupt?.addEventListener("abort", halt);
  home?.runs.on("ended", onEnded);
  try {
    const [polled] = await Promise.all([pollUntilEnded(session, id, stop.signal).finally(halt), home?.work(stop.signal, id)]);
    return ended ?? polled;
  } finally {
    halt();
    interrupt?.removeEventListener("abort", halt);
    home?.runs.off("ended", onEnded);
  }
}

/** A run that is committing refuses, and is still live. */
async function tryToCancel(client: Client, id: string): Promise<Run> {
  try {
    return await client.call("cancelRun", { id });
  } catch (error) {
    if (!(error instanceof PenstockError) || error.code !== "failed_precondition") throw error;
    return client.call("getRun", { id });
  }
}

export interface FollowOptions {
  /** Cancels the run, unless it is committing. */
  readonly interrupt: AbortSignal;
  /** Shows the run's log as it grows. */
  readonly verbose?: boolean;
}

export async function followRun(session: Session, started: Run, { interrupt, verbose }: FollowOptions): Promise<Run> {
  const watcher = new Watcher(session, started, verbose);
  const announce = (): void => watcher.say("Stopping. Press Ctrl-C again to quit at once.");
  interrupt.addEventListener("abort", announce);
  let run = started;
  try {
    if (isLive(run)) run = (await untilEnded(session, run.id, interrupt)) ?? (await tryToCancel(session.client, run.id));
    if (isLive(run)) watcher.say("The run is committing, so it will finish first.");
    while (isLive(run)) run = (await untilEnded(session, run.id)) ?? run;
  } finally {
    interrupt.removeEventListener("abort", announce);
    await watcher.close();
  }
  return run;
}
