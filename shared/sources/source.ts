import { PenstockError } from "../core/errors.ts";
import type { ExactNumber } from "../core/exact.ts";
import type { Json } from "../core/json.ts";
import type { Pace } from "../core/pause.ts";
import type { Scope } from "../manifest/templates.ts";
import type { Platform } from "../ports/platform.ts";
import type { KnownTypes, RecordShape } from "../records/shape.ts";
import type { Redactor } from "../secrets/redactor.ts";
import type { Sealer } from "../secrets/sealer.ts";
import type { Removal, Superseded, TableShape } from "../tables/requests.ts";

export type Parameters = Readonly<Record<string, string | number | boolean | ExactNumber>>;

/** A connection's chosen nodes and fields. Left out, it is every node with its default fields. */
export type Selection = Readonly<Record<string, { readonly fields?: readonly string[]; readonly cursor?: string }>>;

/** Both days are included: `YYYY-MM-DD`. */
export interface DayRange {
  readonly from: string;
  readonly to: string;
}

export interface SourceSetup {
  readonly platform: Platform;
  readonly project: string;
  /** Names the limiter and the tokens that all workers share. */
  readonly connection: string;
  /** As the type's schema gave it, with defaults filled in. */
  readonly spec: unknown;
  /** Typed, with defaults filled in and secrets resolved. */
  readonly parameters: Parameters;
  readonly selection?: Selection;
  /** Already knows the secrets. The source adds what it derives from them. */
  readonly redactor: Redactor;
  readonly sealer: Sealer;
}

/** A node as the engine sees it. It is plain JSON, and holds no secret. */
export interface NodeShape {
  readonly name: string;
  readonly records: RecordShape;
  /** Left out for a node that was not chosen, and is read only to feed its children. */
  readonly table?: TableShape;
  /** Stands for the node's source, filter, keys and cursor. When it changes, the node's state is reset. */
  readonly stateKey: string;
  /** The share of its rows, 0.01 unless given, past which more than 100 dead letters make the run `Partial`. */
  readonly maxDeadLetterRatio?: number;
  /** For a connector that has a tap. */
  readonly builtBy?: "http" | "tap";
  /** A later unit's rows must win, so when one is read again in another round, those after it are too. */
  readonly inOrder?: boolean;
}

export interface UnitRef {
  readonly node: string;
  readonly key: string;
}

/** What is committed whole or not at all: a node's rows for one account and window. Planned in source order. */
export interface Unit {
  /** Unique in its node. An unfinished unit is resumed, as it was planned then, by a later run that plans the same key. */
  readonly key: string;
  readonly account?: string;
  readonly window?: DayRange;
  /** Where reading starts. Left out when all its work is spawned by the units that it needs. */
  readonly work?: Json;
  /** It is whole only if these are. Linked units are read in one round, and are resumed and restarted together. */
  readonly needs?: readonly UnitRef[];
  /**
   * The stored rows that it replaces once it is read whole. A `spare` narrows this: with a partition, on a table that keeps
   * partitions, by that partition; otherwise nothing is removed.
   */
  readonly replaces?: Omit<Removal, "fetchedAt" | "exceptPartitions">;
  /** The source's own, for `read` and `advance`. */
  readonly detail?: Json;
}

export interface PlanRequest {
  /** What `advance` last gave; `undefined` on a first run and after a reset. */
  readonly state: Json | undefined;
  /** The same for every node that this run reads. Left out for a sample, whose units must stand alone. */
  readonly states?: Readonly<Record<string, Json | undefined>>;
  /** When the run started, in epoch milliseconds. */
  readonly now: number;
  readonly backfill?: DayRange;
}

export interface Page {
  /** Raw records, as `records/` decodes them, and perhaps `Malformed` ones. The engine may change them. */
  readonly records: readonly unknown[];
  /** When the request was sent, in epoch milliseconds. */
  readonly fetchedAt: number;
  readonly partition?: string;
  /** The values for templates in `add`. The engine adds `parameters` and `record`. */
  readonly scope?: Scope;
  /** Every record is a delete marker. */
  readonly deletes?: boolean;
  /** How many transformations the records have had; -1 if they are typed rows. */
  readonly applied?: number;
  /** Records that the source itself left out of this page. They count as filtered. */
  readonly filtered?: number;
  readonly types?: KnownTypes;
  /** Says where a record was found, for its dead letter: "orders.csv, line 7". */
  readonly locate?: (index: number) => string;
}

/** One request to the source, already redacted. */
export interface Trace {
  readonly method: string;
  readonly url: string;
  /** Left out when there was no answer. */
  readonly status?: number;
  readonly error?: string;
  readonly ms: number;
  readonly bytes: number;
  /** Only for an observer that `wantsDetail`. Bodies are cut to 256 KB. */
  readonly detail?: {
    readonly requestHeaders: Readonly<Record<string, string>>;
    readonly requestBody?: string;
    readonly responseHeaders: Readonly<Record<string, string>>;
    readonly responseBody: string;
  };
}

export interface Observer {
  readonly wantsDetail: boolean;
  /** The trace is made only if it is asked for. */
  request(trace: () => Trace): void;
  /** A wait for a rate limit or before a retry. */
  waited(ms: number, reason: string): void;
  /**
   * A line for the run's log. A warning is shown with the run's result too. An error, while a unit is read, says that the source
   * held rows back: what it gave is committed, and the run is not `Completed`.
   */
  log(level: "info" | "warn" | "error", message: string): void;
}

/** What `plan` and `nodes` work with. */
export interface Context {
  readonly pace: Pace;
  readonly observer: Observer;
}

export interface AcknowledgeContext extends Context {
  /** Of all the connection's nodes, by name. */
  storedStates(): Promise<ReadonlyMap<string, Json>>;
}

/** What one piece of work reads into. Nothing given to it counts until the task's outcome is recorded. */
export interface Reader extends Context {
  readonly unit: Unit;
  /** The work comes from an earlier run or a failed attempt, so the source may have changed or moved on since. */
  readonly resumed: boolean;
  /** For a sample: the records still wanted. Fetch nothing ahead, and stop when `pace.pause` is aborted. */
  readonly wanted?: number;
  /** Begins the keys of objects that later work needs. They go when the run's files do. A sample has none. */
  readonly stash?: string;
  /** Takes the records at once, in order; the promise only holds a reader back while files are being written. */
  emit(page: Page): Promise<void>;
  /** Call it in step with `emit`: the work that reads all that has not been emitted. It is serialised only after a `Pause`. */
  checkpoint(work: Json): void;
  /** Forgets every record that this piece has emitted, before any checkpoint too, so that it can be read again. */
  discard(): void;
  /**
   * More work, for this unit or for one that needs it. Its rows come after this piece's, in the order of the calls.
   * Of a unit's pieces with the same `once`, only the first counts.
   */
  spawn(work: Json, unit?: UnitRef, once?: string): void;
  /** More work that is given to `poll`, after `delayMs`, until that says it is ready. */
  await(work: Json, delayMs: number): void;
  /** Something was ignored or came back blank, so stored rows (of this partition, or of the whole unit) must stay. It is counted. */
  spare(partition?: string): void;
  /** For a unit without `replaces`: the stored rows of this partition are replaced. */
  replace(partition: string): void;
  /** A value for `advance`, such as the greatest cursor seen. The last under each name is kept. */
  mark(name: string, value: Json): void;
}

/** Thrown by `read` or `poll` to have the whole unit read again in this run, with these changes. The third time it fails. */
export class Restart extends Error {
  readonly changes: Partial<Omit<Unit, "key">>;

  constructor(reason: string, changes: Partial<Omit<Unit, "key">> = {}) {
    super(reason);
    this.changes = changes;
  }
}

/** Thrown by `read` for a fault that keeps every unit of the node from being committed, and not only its own. */
export class NodeFailure extends PenstockError {}

export type PollResult = { readonly waitMs: number } | { readonly ready: readonly Json[] };

export interface UnitResult {
  readonly unit: Unit;
  /** False for one that failed, and for one that a later round will read. */
  readonly committed: boolean;
  readonly marks: Readonly<Record<string, Json>>;
}

/**
 * A connector with its parameters, open for one run. Tasks of one process share it. Work and state are the source's own JSON,
 * which the engine seals. A `PenstockError` fails the unit, a `Pause` continues it later, and any other error retries the task.
 */
export interface Source {
  /** How much work it can take at once, over all workers, and in one task if that is fewer pieces than the engine would give it. */
  readonly capacity: { readonly inFlight: number; readonly perSecond?: number; readonly perTask?: number };
  /** Parents come before their children. */
  nodes(context: Context): Promise<NodeShape[]>;
  /** A backfill of a node that has no dates gives no units. */
  plan(node: string, request: PlanRequest, context: Context): Promise<Unit[]>;
  /** Reads one piece of work to its end, or throws `Pause`. */
  read(node: string, work: Json, reader: Reader): Promise<void>;
  /** Asks once whether awaited work is ready, and gives the work that reads it. `attempt` counts from 1. */
  poll?(node: string, work: Json, attempt: number, context: Context & { readonly unit: Unit }): Promise<PollResult>;
  /** The state after a commit, from the state that the run was planned with and all its units. Pure; never called for a backfill. */
  advance(node: string, state: Json | undefined, results: readonly UnitResult[]): Json | undefined;
  /** From a whole unit's marks: the earlier dead letters that are closed, unless this read sets them aside again. */
  superseded?(marks: UnitResult["marks"]): Superseded[];
  /** Called, at least once, after that state is stored. A `PenstockError` is only a warning, as the rows are committed. */
  acknowledge?(node: string, state: Json | undefined, context: AcknowledgeContext): Promise<void>;
  /** Gives back what it holds: sockets, and its share of the limiter. */
  close(): Promise<void>;
}

/** Each type's `index.ts` exports one as `sourceType`. */
export interface SourceType {
  /** Dials nothing. */
  open(setup: SourceSetup): Source;
  /** Everywhere that this connector would send a secret. Secret parameters are still references. */
  origins(spec: unknown, parameters: Parameters): string[];
  /** Checks a state that a user gives for a node, and throws a `PenstockError` that says what form it takes. */
  checkState?(spec: unknown, node: string, state: Json): Json;
}
