import { PenstockError } from "../core/errors.ts";
import { groupBy } from "../core/group.ts";
import { mapParallel } from "../core/parallel.ts";
import type { Platform } from "../ports/platform.ts";
import type { Source } from "../sources/source.ts";
import { pack, unpack } from "./packed.ts";
import { type RunRef, runPrefix } from "./run-record.ts";
import { type Batch, childId, depthOf, type Piece, type Task } from "./tasks.ts";
import type { Tuning } from "./types.ts";

/** A piece, with the node and account that it is for. */
export interface Placed {
  readonly node: string;
  readonly account?: string;
  readonly piece: Piece;
}

export type NewTask = Omit<Task, "id">;

const MAX_DEPTH = 100_000;
/** Tasks take turns at the limiter, so a few more than it can feed keep it busy while one of them starts or ends. */
const SURPLUS = 2;

function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));
}

/** Gives each worker as many batches as the next, so that none is left to read the last one alone. */
function batchSize(pieces: number, workers: number, width: number, most: number): number {
  const batches = workers * Math.ceil(pieces / (workers * most));
  return Math.min(most, Math.max(width, Math.ceil(pieces / batches)));
}

export async function batchOf(platform: Platform, ref: RunRef, place: Omit<Placed, "piece">, pieces: Piece[]): Promise<Batch> {
  return { node: place.node, account: place.account, pieces: await pack(platform, runPrefix(ref), pieces) };
}

/** The task that starts on the first of these batches, and hands on the rest. */
export async function laneOf(platform: Platform, ref: RunRef, [batch, ...rest]: readonly Batch[]): Promise<NewTask[]> {
  if (!batch) return [];
  return [{ kind: "read", batch, backlog: rest.length > 0 ? await pack(platform, runPrefix(ref), rest) : undefined }];
}

export async function backlogOf(platform: Platform, { project }: RunRef, task: Task): Promise<Batch[]> {
  return task.backlog ? unpack(platform, project, task.backlog) : [];
}

/**
 * Makes tasks of pieces: batches of one node and account, in only as many lanes as the source can feed. Awaited pieces each get a
 * task, as they cost nothing while they wait.
 */
export async function deal(
  platform: Platform,
  ref: RunRef,
  placed: readonly Placed[],
  { inFlight, perSecond = Number.POSITIVE_INFINITY, perTask }: Source["capacity"],
  { width: widest, batch }: Tuning,
): Promise<NewTask[]> {
  const width = perTask ?? widest;
  const capacity = Math.max(1, Math.min(inFlight, Math.ceil(perSecond * SURPLUS)));
  const awaited = placed.filter(({ piece }) => piece.pollAt !== undefined);
  const ready = placed.filter(({ piece }) => piece.pollAt === undefined);
  const groups = groupBy(ready, ({ node, account }) => JSON.stringify([node, account]));
  const workers = Math.ceil(capacity / width);
  const batches = groups.flatMap((group) => chunks(group, batchSize(group.length, workers, width, batch)));
  let lanes = 0;
  for (let fed = 0; fed < capacity * SURPLUS && lanes < Math.min(batches.length, capacity); lanes++) {
    fed += Math.min(width, batches[lanes]?.length ?? 0);
  }
  const packed = await mapParallel(batches, 16, (group) =>
    batchOf(
      platform,
      ref,
      group[0] as Placed,
      group.map(({ piece }) => piece),
    ),
  );
  const reads = await mapParallel(Array.from({ length: lanes }), 16, (_, lane) =>
    laneOf(
      platform,
      ref,
      packed.filter((_, index) => index % lanes === lane),
    ),
  );
  const waits = await mapParallel(awaited, 16, async (each): Promise<NewTask> => {
    return { kind: "wait", notBefore: each.piece.pollAt, batch: await batchOf(platform, ref, each, [each.piece]) };
  });
  return [...reads.flat(), ...waits];
}

export function childrenOf(parent: Task, tasks: readonly NewTask[]): Task[] {
  if (tasks.length > 0 && depthOf(parent.id) >= MAX_DEPTH) {
    throw new PenstockError(
      "resource_exhausted",
      `The read has gone on through ${MAX_DEPTH} tasks in a row, which is the limit.`,
    );
  }
  return tasks.map((task, index) => ({ ...task, id: childId(parent.id, index) }));
}
