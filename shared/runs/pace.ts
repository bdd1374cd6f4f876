import { setMaxListeners } from "node:events";
import type { Pace } from "../core/pause.ts";
import type { Invocation, Tuning } from "./types.ts";

/** How long requests in flight get once a task is told to end. */
const GRACE_MS = 750;
const MAX_RESERVE_MS = 20_000;

/** Tells a task when to checkpoint: at intervals, before its worker's deadline, and when it is asked to end. */
export class Pacer implements Pace {
  readonly pause: AbortSignal;
  readonly stop: AbortSignal;
  readonly longestWaitMs: number;
  readonly #pause = new AbortController();
  readonly #stop = new AbortController();
  readonly #timers: NodeJS.Timeout[] = [];
  readonly #signal: AbortSignal | undefined;
  readonly #checkpointAt: number;
  #ending = false;

  constructor({ checkpointMs, longestWaitMs }: Pick<Tuning, "checkpointMs" | "longestWaitMs">, { deadline, signal }: Invocation) {
    this.pause = this.#pause.signal;
    this.stop = this.#stop.signal;
    this.longestWaitMs = longestWaitMs;
    this.#signal = signal;
    setMaxListeners(0, this.pause, this.stop, ...(signal ? [signal] : []));
    const left = (deadline ?? Number.POSITIVE_INFINITY) - Date.now();
    this.#checkpointAt = Date.now() + checkpointMs;
    this.#after(left / 2, this.#pause);
    this.#after(left - Math.min(MAX_RESERVE_MS, left / 4), this.#stop);
    if (signal?.aborted) this.end();
    signal?.addEventListener("abort", this.end);
  }

  #after(ms: number, controller: AbortController): void {
    if (Number.isFinite(ms)) this.#timers.push(setTimeout(() => controller.abort(), Math.max(0, ms)));
  }

  /** The interval between checkpoints is only looked at when the work has got somewhere, so no task pauses for nothing. */
  progressed(): void {
    if (Date.now() >= this.#checkpointAt) this.#pause.abort();
  }

  /** It is time for a checkpoint; nobody asked it to end. */
  get isLate(): boolean {
    return this.pause.aborted && !this.#ending;
  }

  /** Its worker's time ran out; nobody asked it to end. */
  get timedOut(): boolean {
    return this.stop.aborted && !this.#ending;
  }

  readonly end = (): void => {
    if (this.#ending) return;
    this.#ending = true;
    this.#pause.abort();
    this.#after(GRACE_MS, this.#stop);
  };

  dispose(): void {
    for (const timer of this.#timers) clearTimeout(timer);
    this.#signal?.removeEventListener("abort", this.end);
  }
}
