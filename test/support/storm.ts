import { setTimeout as sleep } from "node:timers/promises";
import type { Platform } from "../../shared/ports/platform.ts";
import type { Message } from "../../shared/ports/queue.ts";
import { cancelRun } from "../../shared/runs/cancel.ts";
import { handleMessage } from "../../shared/runs/handle.ts";
import { getRun } from "../../shared/runs/history.ts";
import { startRun } from "../../shared/runs/start.ts";
import { sweep } from "../../shared/runs/sweep.ts";
import type { Engine, Run, RunRequest, Tuning } from "../../shared/runs/types.ts";

export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let t = Math.imul(state ^ (state >>> 15), 1 | state);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
}

export interface Weather {
  seed: number;
  /** Chances, each from 0 to 1. */
  duplicate?: number;
  delay?: number;
  /** That a worker is killed at a port call, or that the call fails and the worker lives. */
  kill?: number;
  fault?: number;
  /** That a write of an object finds the disk full. */
  fullDisk?: number;
  /** That a worker takes a living one for dead, so that both work on one task. */
  suspect?: number;
  /** That the run is cancelled as a message is delivered. */
  cancel?: number;
  /** Kills a worker once before and once after every call that each kind of task makes. */
  killEverywhere?: boolean;
}

/** A storm that needs more is going round in circles. */
const MOST_WORKERS = 50_000;
const PORTS = ["store", "queue", "waits", "objects", "secrets", "catalog"] as const;

/** What a call is about, without the ids that differ from one task to the next. */
function subjectOf([first]: unknown[]): string {
  const name = typeof first === "string" ? first : ((first as { pk?: string })?.pk ?? "");
  return name.replace(/[\w-]*\d[\w-]*/g, "*");
}

/**
 * Runs the engine as the cloud does, with each delivery in a worker of its own, and makes every trouble that a queue and a
 * worker can: messages come twice, late and out of order, and workers die in the middle of a port call.
 */
export class Storm {
  readonly killedAt = new Set<string>();
  kills = 0;
  readonly #base: Platform;
  readonly #weather: Weather;
  readonly #tuning: Partial<Tuning>;
  readonly #random: () => number;
  readonly #gone = new Set<string>();
  #messages: { message: Message; at: number }[] = [];
  #workers = 0;

  constructor(base: Platform, weather: Weather, tuning: Partial<Tuning>) {
    this.#base = base;
    this.#weather = weather;
    this.#tuning = { attempts: 10_000, heartbeatMs: 60_000, ...tuning };
    this.#random = seeded(weather.seed);
  }

  #chance(odds = 0): boolean {
    return this.#random() < odds;
  }

  #post(message: Message, at = Math.min(message.notBefore ?? 0, Date.now() + 20)): void {
    do {
      const late = this.#chance(this.#weather.delay) ? this.#random() * 60 : 0;
      this.#messages.push({ message: { ...message, notBefore: undefined }, at: Math.max(at, Date.now()) + late });
    } while (this.#chance(this.#weather.duplicate));
  }

  /** A dead worker's every later call fails, so it can change nothing more. */
  #worker(role: string): Engine & { id: string } {
    const id = `worker-${this.#workers++}`;
    const counts = new Map<string, number>();
    const hazard = (place: string) => {
      const first = this.#weather.killEverywhere && !this.killedAt.has(place);
      if (!this.#gone.has(id) && (first || this.#chance(this.#weather.kill))) {
        this.killedAt.add(place);
        this.kills++;
        this.#gone.add(id);
      }
      if (this.#gone.has(id)) throw new Error("killed");
      if (this.#chance(this.#weather.fault)) throw new Error("throttled");
    };
    const ports = {
      ...this.#base,
      queue: { send: async (messages) => void messages.map((message) => this.#post(message)) },
      waits: { start: async (message) => this.#post(message) },
    };
    const guard =
      (port: string, method: string | symbol, call) =>
      async (...args) => {
        const what = `${role} ${port}.${String(method)} ${subjectOf(args)}`;
        counts.set(what, Math.min(3, (counts.get(what) ?? 0) + 1));
        const place = `${what} #${counts.get(what)}`;
        hazard(`before ${place}`);
        if (port === "objects" && String(method).startsWith("put") && this.#chance(this.#weather.fullDisk))
          throw new Error("ENOSPC");
        const result = await call(...args);
        hazard(`after ${place}`);
        return result;
      };
    const guarded = PORTS.map((port) => [
      port,
      new Proxy(ports[port], {
        get(target, method) {
          const call = target[method]?.bind(target);
          return !call || method === "url" || method === "localPath" ? call : guard(port, method, call);
        },
      }),
    ]);
    const presence = {
      id,
      isGone: async (other) => other !== id && (this.#gone.has(other) || this.#chance(this.#weather.suspect)),
    };
    return { id, platform: { ...ports, ...Object.fromEntries(guarded), presence }, tuning: this.#tuning };
  }

  async #deliver(message: Message): Promise<void> {
    const worker = this.#worker(`${message.lane}${message.task.endsWith("plan") ? "-plan" : ""}`);
    try {
      const answer = await handleMessage(worker, message, {});
      if (answer && !answer.done) this.#post(message, Date.now() + Math.min(answer.waitMs, 20));
    } catch {
      this.#post(message);
    }
    this.#gone.add(worker.id);
  }

  /** Starts a scheduled run, as often as its trigger takes, and works until no message is left. Upkeep that is due runs beside it. */
  async run(request: RunRequest): Promise<Run> {
    const slot = Date.now();
    await sweep(this.#worker("sweeper")).catch(() => undefined);
    let started: Run | undefined;
    while (!started) started = await startRun(this.#worker("trigger"), { ...request, slot }).catch(() => undefined);
    const busy = new Set<Promise<unknown>>();
    for (let idleSweeps = 0; idleSweeps < 500 && this.#workers < MOST_WORKERS; ) {
      const due = this.#messages.filter(({ at }) => at <= Date.now());
      const next = busy.size < 4 ? due[Math.floor(this.#random() * due.length)] : undefined;
      if (next) {
        this.#messages = this.#messages.filter((each) => each !== next);
        const delivery = this.#deliver(next.message).finally(() => busy.delete(delivery));
        busy.add(delivery);
        if (this.#weather.cancel && this.#chance(this.#weather.cancel)) {
          await cancelRun(this.#worker("canceller"), request.project, started.id).catch(() => undefined);
        }
      } else if (busy.size > 0 || this.#messages.length > 0) {
        await Promise.race([...busy, sleep(2)]);
      } else {
        if ((await this.#base.store.query("active-runs")).length === 0) {
          return (await getRun(this.#base, request.project, started.id)) as Run;
        }
        idleSweeps++;
        await sleep(this.#tuning.overdueMs ?? 0);
        await sweep(this.#worker("sweeper")).catch(() => undefined);
      }
    }
    throw new Error("The run hangs.");
  }
}
