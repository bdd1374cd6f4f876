import { digest, type Json } from "../core/json.ts";
import type { LandedFile } from "../landing/format.ts";
import type { Sought } from "../records/hiding.ts";
import type { Tally } from "../records/shape.ts";
import type { Unit } from "../sources/source.ts";
import type { Agenda } from "./agenda.ts";
import type { Packed } from "./packed.ts";
import type { TaskProgress } from "./types.ts";

/** One call of `Source.read`, or of `Source.poll`. */
export interface Piece {
  readonly unit: string;
  /** Sorts in source order, and is the piece's own through all its continuations. */
  readonly order: string;
  readonly work: Json;
  /** Of a unit's pieces under one name, only those with the least `first` count. What a piece spawns inherits this. */
  readonly once?: { readonly name: string; readonly first: string };
  /** For awaited work: when to poll first. */
  readonly pollAt?: number;
  /** It comes from an earlier run. */
  readonly resumed?: boolean;
  /** What it emitted in earlier tasks, which a discard takes back. */
  readonly tally?: Tally;
  /** How many pieces it spawned in earlier tasks. */
  readonly spawned?: number;
  /** How many tasks in a row ran out of time before it got anywhere. */
  readonly stalls?: number;
}

/** Pieces of one node and account. */
export interface Batch {
  readonly node: string;
  readonly account?: string;
  readonly pieces: Packed<Piece[]>;
}

export interface Task {
  readonly id: string;
  readonly kind: TaskProgress["kind"];
  readonly notBefore?: number;
  readonly batch?: Batch;
  /** Batches that follow this one, one at a time. */
  readonly backlog?: Packed<Batch[]>;
}

/** What one task did for one unit. With an `error`, none of it is kept, and the task's pieces of that unit are still to be read. */
export interface Part {
  readonly unit: string;
  readonly startedAt: number;
  readonly tally: Tally;
  requests: number;
  /** Partitions whose stored rows must stay; `null` stands for the whole unit. */
  readonly spared: (string | null)[];
  readonly replaced: string[];
  /** What each piece with a `once` added to the tally. */
  readonly onces: [name: string, first: string, order: string, tally: Tally][];
  readonly marks: [name: string, value: Json][];
  /** The orders of pieces that were read again. */
  readonly discarded: string[];
  /** A record could not be read, so its key is unknown. */
  malformed?: boolean;
  /** What the source said of rows that it held back. */
  shortfall?: string;
  error?: string;
  failsNode?: boolean;
  restart?: Partial<Omit<Unit, "key">>;
}

export interface Reading {
  readonly node: string;
  readonly files: readonly LandedFile[];
  readonly letters: readonly LandedFile[];
  readonly parts: readonly Part[];
  /** The files hold rows of other units than those of `parts`. */
  readonly narrowed?: boolean;
  /** The keys of the raw records. */
  readonly seen?: readonly string[];
  readonly sought?: Sought;
}

/** All that a task did. It is recorded once, and only what is recorded counts. */
export interface Outcome {
  readonly readings: readonly Reading[];
  readonly children: readonly Task[];
  readonly warnings: readonly string[];
  /** A round's root has the round's agenda, or the reason why there is none. */
  readonly agenda?: Agenda;
  readonly failure?: string;
}

const DEPTH_DIGITS = 6;

/** Ids sort by round and then by depth, so that a scan of the open tasks meets a parent before its children. */
function taskId(round: number, depth: number, name: string): string {
  return `${roundPrefix(round)}${String(depth).padStart(DEPTH_DIGITS, "0")}.${name}`;
}

export function roundPrefix(round: number): string {
  return `${String(round).padStart(4, "0")}.`;
}

export function roundOf(id: string): number {
  return Number(id.split(".")[0]);
}

export function depthOf(id: string): number {
  return Number(id.split(".")[1]);
}

export function rootTask(round: number): Task {
  return { id: taskId(round, 0, "plan"), kind: "plan" };
}

export function loadTask(round: number): Task {
  return { id: taskId(round, 10 ** DEPTH_DIGITS - 1, "load"), kind: "load" };
}

export function childId(parent: string, index: number): string {
  return taskId(roundOf(parent), depthOf(parent) + 1, digest([parent, index]).slice(0, 20));
}

/** Text that sorts as the number does. */
export function sortable(n: number): string {
  const digits = n.toString(36);
  return digits.length.toString(36) + digits;
}

export function emptyTally(): Tally {
  return { in: 0, landed: 0, filtered: 0, deadLetters: 0, nulled: 0 };
}

export function addTally(sum: Tally, more: Tally, sign: 1 | -1 = 1): Tally {
  sum.in += sign * more.in;
  sum.landed += sign * more.landed;
  sum.filtered += sign * more.filtered;
  sum.deadLetters += sign * more.deadLetters;
  sum.nulled += sign * more.nulled;
  return sum;
}

export function emptyPart(unit: string, startedAt: number): Part {
  return { unit, startedAt, tally: emptyTally(), requests: 0, spared: [], replaced: [], onces: [], marks: [], discarded: [] };
}
