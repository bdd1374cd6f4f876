import type { LandedFile } from "../landing/format.ts";
import type { TableRef } from "../ports/catalog.ts";
import type { Column } from "../records/shape.ts";

/** A partition's dead letters that were fetched at or after `since`, in epoch milliseconds. */
export type Superseded = { readonly partition: string; readonly since: number };

/** How a node's rows are written. It is plain JSON. */
export interface TableShape {
  /** Lower case. */
  readonly table: string;
  /** With keys, a row takes the place of the one under its key and account. Without, rows are added, less what `removals` cover. */
  readonly keys: readonly string[];
  /** Stamps that the table keeps as columns: `_account`, and the `_window` and `_slice` by which keyless rows are replaced. */
  readonly keeps: readonly ("account" | "window" | "partition")[];
  /** A later row under a key is an update, so the earlier is a duplicate and no dead letter: in a feed, or in another partition. */
  readonly updates?: "always" | "acrossPartitions";
  /** Keyless rows are added even when the table has equal ones. */
  readonly append?: boolean;
  /** A deleted or removed row stays, with `_deleted_at` set. */
  readonly softDelete?: boolean;
  readonly partitionBy?: readonly { readonly field: string; readonly transform: "identity" | "day" | "month" }[];
}

/** Stored rows that the load replaces: those that meet every condition given here and are not in the load. */
export interface Removal {
  readonly account?: string;
  readonly window?: string;
  /** Both days are included. For a datetime they are days in `timezone`, by default UTC. The field may be `_window`. */
  readonly dates?: { readonly field: string; readonly from: string; readonly to: string; readonly timezone?: string };
  readonly partition?: string;
  readonly exceptPartitions?: readonly string[];
  /** Rows fetched after this are newer than the read, and stay. Epoch milliseconds. */
  readonly fetchedAt: number;
}

export interface LoadFile extends LandedFile {
  /** Only the rows of these units are loaded. Left out, all are. */
  readonly units?: readonly string[];
}

export interface LoadRequest {
  /** A load is committed once, however often it is asked for. */
  readonly id: string;
  readonly ref: TableRef;
  readonly runId: string;
  readonly node: string;
  readonly shape: TableShape;
  readonly columns: readonly Column[];
  /** In source order. */
  readonly files: readonly LoadFile[];
  readonly letters: readonly LoadFile[];
  /** Rows and letters with one of these `_order` values were read again, and are left out. */
  readonly discarded: readonly string[];
  /** How many rows and delete markers that leaves. The load fails, changing nothing, if it finds another number. */
  readonly landed: number;
  readonly removals: readonly Removal[];
  readonly createIfEmpty: boolean;
  /** An older fetch may still be committed, so rows that did not change must get their new age too. */
  readonly contested: boolean;
  /** Ids of dead letters that this load replays. They are closed, unless they are among its `letters` again. */
  readonly replays?: readonly string[];
  /** Earlier dead letters that are closed in the same way. */
  readonly superseded?: readonly Superseded[];
  /** Where the load may keep its progress between steps. The caller removes it. */
  readonly workPrefix: string;
}

export interface LoadOptions {
  readonly redact: (text: string) => string;
  /** Once aborted, the load ends its step, keeps its progress and throws `Pause`. Each call does at least one step. */
  readonly pause: AbortSignal;
}

/** `out + duplicates + duplicateKeys = landed`. The same request always gives the same three. */
export interface LoadResult {
  readonly out: number;
  readonly duplicates: number;
  /** Rows that became `DuplicateKey` dead letters. */
  readonly duplicateKeys: number;
  /** For the run's log: a column added or widened, a field that the source began or ceased to send. */
  readonly notes: readonly string[];
}
