import { PenstockError } from "../core/errors.ts";
import type { Platform } from "../ports/platform.ts";
import type { Key } from "../ports/store.ts";
import type { Agenda } from "./agenda.ts";
import type { Packed } from "./packed.ts";
import type { Run } from "./types.ts";

export interface RunRef {
  readonly project: string;
  readonly connection: string;
  readonly run: string;
}

/**
 * The one item that says where a run stands. Every change of phase is a conditional write on it.
 * starting → reading ⇄ committing, and from each to ended.
 */
export interface RunRecord {
  readonly project: string;
  readonly run: Run;
  readonly phase: "starting" | "reading" | "committing" | "ended";
  /** Runs of one track exclude each other, and take up each other's unfinished work. */
  readonly track: string;
  readonly round: number;
  readonly deadline: number;
  /** The process that works the run, where one does. */
  readonly owner?: string;
  /** What the last commit left to do. */
  readonly agenda?: Packed<Agenda>;
  /** Runs whose process died while they were committing. Their commits are finished before this run is planned. */
  readonly finishes?: readonly string[];
  /** It ended in a commit, and was not stopped. */
  readonly concluded?: boolean;
  /** Once it has ended: the runs whose files its unfinished work is in. Left out if it never had an agenda. */
  readonly holds?: readonly string[];
  /** It is only recorded, and ends so at once. */
  readonly refusal?: { readonly status: "Cancelled" | "Failed"; readonly message: string };
  /** It never started, so nobody is told of its end. */
  readonly skipped?: boolean;
}

/** Lists the runs that the sweeper must look after, until all that follows their end is done. */
export const ACTIVE = "active-runs";

export function runKey(project: string, id: string): Key {
  return { pk: `${project}#runs`, sk: id };
}

export function activeKey({ project, run }: RunRef): Key {
  return { pk: ACTIVE, sk: `${project}#${run}` };
}

/** A partition of the store that is the run's own. */
export function runPartition(
  { project, run }: Omit<RunRef, "connection">,
  name: "open" | "done" | "loads" | "fences" | "log",
): string {
  return `${project}#run#${run}#${name}`;
}

/** Where the run's objects are. */
export function runPrefix({ project, run }: Omit<RunRef, "connection">): string {
  return `${project}/runs/${run}/`;
}

export function refOf({ project, run }: RunRecord): RunRef {
  return { project, connection: run.connection, run: run.id };
}

export async function readRecord(platform: Platform, project: string, id: string): Promise<RunRecord | undefined> {
  return (await platform.store.get<RunRecord>(runKey(project, id)))?.value;
}

/** The process that worked the run has died. */
export async function isOrphan({ presence }: Platform, { owner }: RunRecord): Promise<boolean> {
  return owner !== undefined && presence.isGone(owner);
}

export async function requireRecord(platform: Platform, project: string, id: string): Promise<RunRecord> {
  const record = await readRecord(platform, project, id);
  if (!record) throw new PenstockError("not_found", `There is no run ${id}.`);
  return record;
}

/** When a run's tasks and log may be dropped. The run itself and its ledger stay. */
export function detailExpiry(): number {
  return Date.now() + 90 * 86_400_000;
}
