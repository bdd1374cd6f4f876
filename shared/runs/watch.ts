import type { Observer, Trace } from "../sources/source.ts";
import { logLine, type NewLine } from "./log.ts";
import type { Task } from "./tasks.ts";
import type { TaskProgress } from "./types.ts";

const MAX_WARNINGS = 20;
const MAX_LINES = 200;

function describe({ method, url, status, error, ms, bytes }: Trace): string {
  return `${method} ${url} → ${status ?? error} (${Math.round(ms)} ms, ${bytes} bytes)`;
}

/** Counts what a task does, and keeps its log until the next heartbeat. */
export class Watch implements Observer {
  readonly wantsDetail = false;
  readonly warnings: Set<string> = new Set();
  /** Set once the run's secrets are known. */
  redact: (text: string) => string = (text) => text;
  verbose = false;
  rows = 0;
  readonly #task: Task;
  readonly #startedAt: number;
  #requests: number;
  #waits: number;
  #waitedMs: number;
  #logged = 0;
  #lines: NewLine[] = [];

  /** `earlier` is the progress of the task's earlier steps, as a wait has. */
  constructor(task: Task, earlier?: TaskProgress) {
    this.#task = task;
    this.#startedAt = earlier?.startedAt ?? Date.now();
    this.#requests = earlier?.requests ?? 0;
    this.#waits = earlier?.waits ?? 0;
    this.#waitedMs = earlier?.waitedMs ?? 0;
  }

  request(trace: () => Trace): void {
    this.#requests++;
    if (this.verbose) this.#lines.push(logLine("request", describe(trace()), this.#task.batch?.node));
  }

  waited(ms: number): void {
    this.#waits++;
    this.#waitedMs += Math.round(ms);
  }

  log(level: "info" | "warn" | "error", message: string, node = this.#task.batch?.node): void {
    const line = logLine(level, this.redact(message), node);
    if (level === "warn" && this.warnings.size < MAX_WARNINGS)
      this.warnings.add(node ? `${node}: ${line.message}` : line.message);
    if (this.#logged++ < MAX_LINES) this.#lines.push(line);
  }

  takeLines(): NewLine[] {
    return this.#lines.splice(0);
  }

  progress(state: TaskProgress["state"]): TaskProgress {
    const { id, kind, batch } = this.#task;
    return {
      id,
      kind,
      state,
      node: batch?.node,
      account: batch?.account,
      startedAt: state === "queued" ? undefined : this.#startedAt,
      endedAt: state === "done" || state === "failed" ? Date.now() : undefined,
      rows: this.rows,
      requests: this.#requests,
      waits: this.#waits,
      waitedMs: this.#waitedMs,
    };
  }
}
