import type { ConnectorType } from "../manifest/documents.ts";
import type { Platform } from "../ports/platform.ts";
import type { DayRange, Parameters, Selection } from "../sources/source.ts";

/** All that a run pins when it starts. Secrets in it are `{{secret:NAME}}` references to the connection's own. */
export interface Pinned {
  readonly project: string;
  readonly connection: string;
  readonly connector: { readonly name: string; readonly version: number; readonly type: ConnectorType };
  /** As the type's schema gave it. */
  readonly spec: unknown;
  /** Typed, with defaults filled in. */
  readonly parameters: Parameters;
  readonly selection?: Selection;
  /** Its tables are indexed for search after each commit. */
  readonly searchable?: boolean;
}

export type Trigger = "manual" | "schedule" | "backfill" | "replay";

export interface RunRequest extends Pinned {
  readonly trigger: Trigger;
  /** The slot of a scheduled run. Asking twice for one slot gives the one run. */
  readonly slot?: number;
  /** Records the run as `Cancelled` for this reason, and starts nothing. */
  readonly skip?: string;
  /** Records the run as `Failed` for this reason, and starts nothing. */
  readonly fail?: string;
  readonly backfill?: DayRange;
  /** Only these of the chosen nodes. */
  readonly nodes?: readonly string[];
  /** Dead letters to pass through this version, by node, in place of reading the source. */
  readonly replay?: Readonly<Record<string, readonly string[]>>;
  /** Puts each request in the run's log. */
  readonly verbose?: boolean;
}

/** `Interrupted` is never stored: it is how a live run shows while the process that worked it is dead. */
export const RUN_STATUSES = ["Queued", "Running", "Interrupted", "Completed", "Partial", "Failed", "Cancelled"] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

/** `in = out + skipped`, and `skipped = filtered + duplicates + deadLetters`. */
export interface Ledger {
  readonly in: number;
  readonly out: number;
  readonly skipped: number;
  readonly filtered: number;
  readonly duplicates: number;
  readonly deadLetters: number;
  /** Read but never committed, and so in none of the others. */
  readonly uncommitted: number;
}

export interface NodeLedger extends Ledger {
  readonly node: string;
  readonly table: string;
  /** For a connector that has a tap. */
  readonly builtBy?: "http" | "tap";
  readonly status: RunStatus;
  readonly requests: number;
  /** Answers that were ignored or blank. */
  readonly ignored: number;
  /** Values that `onError: "null"` emptied. */
  readonly nulled: number;
}

export interface RunError {
  /** `null` when it is the whole run's. */
  readonly node: string | null;
  readonly account?: string;
  readonly message: string;
}

/** A run as users see it. Times are ISO 8601. */
export interface Run extends Ledger {
  readonly id: string;
  readonly status: RunStatus;
  readonly connection: string;
  readonly connector: string;
  readonly version: number;
  readonly trigger: Trigger;
  readonly backfill?: DayRange;
  readonly startedAt: string;
  readonly endedAt?: string;
  /** The run whose unfinished work this one took up. */
  readonly resumes?: string;
  readonly nodes: readonly NodeLedger[];
  readonly errors: readonly RunError[];
  readonly warnings: readonly string[];
}

/** One task of a run, finished or not. Progress per node or account is the sum over these. Times are epoch milliseconds. */
export interface TaskProgress {
  readonly id: string;
  readonly kind: "plan" | "read" | "wait" | "load";
  readonly state: "queued" | "running" | "done" | "failed";
  readonly node?: string;
  readonly account?: string;
  readonly startedAt?: number;
  readonly endedAt?: number;
  readonly rows: number;
  readonly requests: number;
  readonly waits: number;
  readonly waitedMs: number;
}

export interface LogLine {
  /** Give the last one seen as `after` to read on. */
  readonly id: string;
  readonly at: string;
  readonly level: "request" | "info" | "warn" | "error";
  readonly node?: string;
  readonly message: string;
}

export interface Tuning {
  /** A task records what it has this often. */
  readonly checkpointMs: number;
  /** A task queues its continuation in place of waiting longer than this. */
  readonly longestWaitMs: number;
  /** A task reports its progress, and learns of a cancellation, this often. */
  readonly heartbeatMs: number;
  /** Pieces of work that one task runs side by side. */
  readonly width: number;
  /** The most pieces in one task. */
  readonly batch: number;
  /** The most windows of one account that are read before a commit. */
  readonly roundWindows: number;
  /** The sweeper sends a task's message again after this long without a sign of life. */
  readonly overdueMs: number;
  /** A task that is killed or meets a fault of the platform this many times in a row fails. */
  readonly attempts: number;
  /** A run that has made no commit for this long fails. */
  readonly deadlineMs: number;
}

/** Names a turn of a connector's chat. */
export interface TurnRef {
  readonly project: string;
  readonly connector: string;
  readonly turn: string;
}

/** What an entry point gives the engine. */
export interface Engine {
  readonly platform: Platform;
  readonly tuning?: Partial<Tuning>;
  /** This process works the runs that it starts. If it dies, a server or the next run takes them over. True on a laptop. */
  readonly ownsRuns?: boolean;
  /** Hands a turn to another process. Without it, the process that took the message works the turn. */
  readonly queueTurn?: (turn: TurnRef) => Promise<void>;
  /** Called at least once for each run that ends. */
  readonly onRunEnded?: (project: string, run: Run) => Promise<void>;
}

/** The limits of one call of a handler. */
export interface Invocation {
  /** Epoch milliseconds by which the handler must have returned. */
  readonly deadline?: number;
  /** Asks the handler to record what it has and return. */
  readonly signal?: AbortSignal;
}
