import { messageOf, PenstockError } from "../core/errors.ts";
import { Pause } from "../core/pause.ts";
import type { TableRef } from "../ports/catalog.ts";
import { hidingFault } from "../records/hiding.ts";
import { committedLoad } from "../tables/check.ts";
import { listLetters } from "../tables/letters.ts";
import { loadTable } from "../tables/load.ts";
import type { LoadRequest, LoadResult, TableShape } from "../tables/requests.ts";
import { indexTable } from "../tables/search/postings.ts";
import { upkeep } from "../tables/upkeep.ts";
import type { Entry, NodeAgenda } from "./agenda.ts";
import type { Attempt } from "./attempt.ts";
import { fenceOff, unlessFenced } from "./fence.ts";
import { filesOf, removalsOf } from "./load-request.ts";
import { promiseState } from "./promised-state.ts";
import { detailExpiry, runPartition, runPrefix } from "./run-record.ts";
import type { Session } from "./session.ts";
import { recall } from "./state.ts";
import { addTally, emptyTally, type Reading } from "./tasks.ts";
import { noteUpkeep } from "./upkeep.ts";
import { marksOf, type Verdict } from "./verdict.ts";

/** What came of one node's load. It is recorded once, so a loader that is killed later does not do it again. */
export interface Loaded extends LoadResult {
  /** The rows were not committed, and why. */
  readonly error?: string;
  /** Every row was a dead letter. The letters were kept. */
  readonly rejected?: boolean;
}

export interface NodeLoad {
  readonly node: NodeAgenda;
  readonly table: TableShape;
  readonly whole: readonly (readonly [Entry, Verdict])[];
  readonly readings: readonly Reading[];
  readonly contested: boolean;
  readonly plannedAt: number;
}

export interface Committer {
  /** Left out when the source cannot be opened. */
  readonly session?: Session;
  /** Why the next load is given up. Without a session, every load is. */
  readonly refusal?: string;
  /** It has made a load, or given one up. */
  hasWorked?: boolean;
}

const NOTHING: LoadResult = { out: 0, duplicates: 0, duplicateKeys: 0, notes: [] };

/** What follows a commit. A failure here loses nothing, and the next commit does the work. */
async function lookAfter(
  { engine: { platform, ownsRuns }, pace, watch }: Attempt,
  table: TableRef,
  searchable = false,
): Promise<void> {
  const warnOf =
    (chore: string) =>
    (error: unknown): void => {
      if (!(error instanceof Pause)) watch.log("warn", `${table.table} could not be ${chore}: ${messageOf(error)}`);
    };
  // Where a process ends with its run, no sweeper may ever come.
  await (ownsRuns ? upkeep(platform, table, pace).catch(warnOf("compacted")) : noteUpkeep(platform, table));
  if (searchable) await indexTable(platform, table, pace.pause).catch(warnOf("indexed for search"));
}

function targetOf({ ref, record }: Attempt, { table: { table } }: NodeLoad): Pick<LoadRequest, "id" | "ref"> {
  return { id: `${ref.run}-${record.round}-${table}`, ref: { project: ref.project, connection: ref.connection, table } };
}

/** Removes what was landed, and throws, if a value that the node hides may be raw in it. */
async function checkHidden({ engine: { platform }, ref }: Attempt, { node: { shape }, readings }: NodeLoad): Promise<void> {
  const sought = readings.map((reading) => reading.sought);
  if (hidingFault(shape.records, sought) === undefined) return;
  const { hidden, fields } = await recall(platform, ref, shape.name);
  // A key that is new may be the hidden field under another name.
  const hasNewKey = fields && readings.some(({ seen = [] }) => seen.some((key) => !fields.includes(key)));
  const fault = hidingFault(shape.records, sought, hasNewKey ? [] : hidden);
  if (fault === undefined) return;
  await platform.objects.delete(readings.flatMap(({ files, letters }) => [...files, ...letters]).map(({ key }) => key));
  throw new PenstockError("failed_precondition", fault);
}

async function load(attempt: Attempt, session: Session, job: NodeLoad): Promise<Loaded> {
  const { request: run, source } = session;
  const { engine, ref, record, pace, watch } = attempt;
  const { node, table, whole, readings } = job;
  const { name, records } = node.shape;
  await checkHidden(attempt, job);
  const units = new Set(whole.map(([{ unit }]) => unit.key));
  const tally = whole.reduce((sum, [, verdict]) => addTally(sum, verdict.tally), emptyTally());
  const loadedBefore = record.run.nodes.some((ledger) => ledger.node === name && ledger.out > 0);
  const rejected = tally.landed === 0 && tally.deadLetters > 0 && !loadedBefore;
  const request: LoadRequest = {
    ...targetOf(attempt, job),
    runId: ref.run,
    node: name,
    shape: table,
    columns: records.fields,
    files: rejected ? [] : filesOf(readings, units, "files"),
    letters: filesOf(readings, units, "letters"),
    discarded: whole.flatMap(([, { discarded }]) => discarded),
    landed: tally.landed,
    removals: rejected ? [] : whole.flatMap(([{ unit }, verdict]) => removalsOf(unit, verdict, table, job.plannedAt)),
    createIfEmpty: !rejected && run.parameters.CreateEmptyTables !== false,
    contested: job.contested,
    replays: run.replay?.[name],
    superseded: rejected ? [] : whole.flatMap(([, verdict]) => source.superseded?.(marksOf(verdict)) ?? []),
    workPrefix: `${runPrefix(ref)}load-${record.round}-${table.table}/`,
  };
  if (!rejected) await promiseState(attempt, session, node, { id: request.id, whole: new Map(whole) });
  const result = await loadTable(unlessFenced(attempt), request, { redact: watch.redact, pause: pace.pause });
  if (!rejected) {
    if (tally.landed > 0 || request.removals.length > 0) await lookAfter(attempt, request.ref, run.searchable);
    return result;
  }
  const { letters } = await listLetters(engine.platform, {
    project: ref.project,
    connections: [ref.connection],
    node: name,
    run: ref.run,
    limit: 1,
  });
  const example = letters[0] ? ` One of them: ${letters[0].message}` : "";
  return { ...result, rejected, error: `All ${tally.deadLetters} of its rows were set aside as dead letters.${example}` };
}

/** Commits a node's whole units, once. */
export async function commitNode(attempt: Attempt, job: NodeLoad, committer: Committer): Promise<Loaded> {
  const { engine, ref, record, pace, watch } = attempt;
  const { session, refusal } = committer;
  const { store } = engine.platform;
  if (job.whole.length === 0) return NOTHING;
  const key = { pk: runPartition(ref, "loads"), sk: `${record.round}#${job.node.shape.name}` };
  const known = await store.get<Loaded>(key);
  if (known) return known.value;
  // The next table gets a worker's time, and attempts, of its own.
  if (committer.hasWorked && session && (pace.isLate || refusal !== undefined)) throw new Pause();
  committer.hasWorked = true;
  // An attempt that seemed to fail may have swapped the table. Rows that are in it must be counted, and their state must move.
  const unlessCommitted = async (error: string): Promise<Loaded> =>
    (await committedLoad(engine.platform, targetOf(attempt, job))) ?? { ...NOTHING, error: watch.redact(error) };
  const giveUp = async (reason: string): Promise<Loaded> => {
    await fenceOff(attempt, targetOf(attempt, job).ref, watch.redact(reason));
    return unlessCommitted(reason);
  };
  const loaded = await (session && refusal === undefined
    ? load(attempt, session, job).catch((error: unknown) =>
        error instanceof PenstockError ? unlessCommitted(error.message) : Promise.reject(error),
      )
    : giveUp(refusal ?? ""));
  const recorded = await store.put(key, loaded, { ifVersion: null, expiresAt: detailExpiry() });
  return recorded ? loaded : ((await store.get<Loaded>(key))?.value ?? loaded);
}
