import { groupBy } from "../core/group.ts";
import { updateItem } from "../core/stored.ts";
import { total } from "../core/total.ts";
import { type Agenda, allEntries, type Entry, type NodeAgenda } from "./agenda.ts";
import type { Attempt } from "./attempt.ts";
import { type Committer, commitNode, type Loaded } from "./commit-node.ts";
import { holdersOf } from "./end.ts";
import { finished, type NodeReport, stopped, withErrors, withReports } from "./ledger.ts";
import { appendLog, logLine } from "./log.ts";
import { moveState } from "./move-state.ts";
import type { Survey } from "./outcomes.ts";
import { pack } from "./packed.ts";
import { keepPromise } from "./promised-state.ts";
import { type RunRecord, runKey, runPrefix } from "./run-record.ts";
import { addTally, emptyTally, type Reading } from "./tasks.ts";
import { tracksOf } from "./tracks.ts";
import { tuningOf } from "./tuning.ts";
import type { RunError } from "./types.ts";
import { apply, judge, type Verdict } from "./verdict.ts";

type Judged = readonly (readonly [Entry, Verdict])[];

const DEFAULT_DEAD_LETTER_RATIO = 0.01;

/** One error for each account that failed, with the first of its failed windows. */
function errorsOf(node: string, failed: Judged): RunError[] {
  return groupBy(failed, ([{ unit }]) => unit.account).flatMap(([first, ...others]) => {
    if (!first) return [];
    const [{ unit }, { error }] = first;
    const days =
      unit.window && (unit.window.from === unit.window.to ? unit.window.from : `${unit.window.from} to ${unit.window.to}`);
    const more = others.length > 0 ? ` (and ${others.length} more ${days ? "windows" : "parts"} failed)` : "";
    return { node, account: unit.account, message: `${days ? `${days}: ` : ""}${error}${more}` };
  });
}

/** One error for each account of which the source held rows back. */
function shortfallsOf(node: string, whole: Judged): RunError[] {
  const all = whole.flatMap(([{ unit }, { parts }]) =>
    parts.flatMap(({ shortfall }) => (shortfall === undefined ? [] : { node, account: unit.account, message: shortfall })),
  );
  return groupBy(all, ({ account }) => account).flatMap((alike) => alike.slice(0, 1));
}

function countsOf(judged: Judged, counted: Judged, loaded: Loaded): NodeReport["counts"] {
  const sum = (some: Judged, count: (verdict: Verdict) => number): number => total(some, ([, each]) => count(each));
  const tally = counted.reduce((all, [, verdict]) => addTally(all, verdict.tally), emptyTally());
  return {
    out: loaded.out,
    filtered: tally.filtered,
    duplicates: loaded.duplicates,
    deadLetters: tally.deadLetters + loaded.duplicateKeys,
    uncommitted: sum(judged, (verdict) => (verdict.result === "again" ? 0 : verdict.tally.in)) - tally.in,
    requests: sum(judged, ({ parts }) => total(parts, ({ requests }) => requests)),
    ignored: sum(counted, ({ parts }) => total(parts, ({ spared }) => spared.length)),
    nulled: tally.nulled,
  };
}

/** An account of which a whole round failed would fail in every later round too, so the rest of it waits for the next run. */
function giveUpDeadAccounts({ entries }: NodeAgenda, judged: Judged): void {
  const alive = new Set(judged.flatMap(([{ unit }, { result }]) => (result === "failed" ? [] : [unit.account])));
  const dead = new Set(
    judged.flatMap(([{ unit }]) => (alive.has(unit.account) || unit.window === undefined ? [] : [unit.account])),
  );
  for (const entry of entries) if (entry.status === "waiting" && dead.has(entry.unit.account)) entry.status = "failed";
}

async function settleNode(attempt: Attempt, committer: Committer, node: NodeAgenda, round: Round): Promise<NodeReport[]> {
  const { name, table } = node.shape;
  const judged = node.entries.flatMap((entry): Judged => {
    const verdict = round.verdicts.get(entry);
    return verdict ? [[entry, verdict]] : [];
  });
  const whole = judged.filter(([, { result }]) => result === "whole");
  const readings = round.readings.filter((reading) => reading.node === name);
  const loaded = table && (await commitNode(attempt, { node, table, whole, readings, ...round.facts }, committer));
  for (const [entry, verdict] of loaded?.error === undefined ? [] : whole) {
    // Files taken up from an earlier run may be damaged or gone.
    Object.assign(verdict, { result: entry.fresh && !loaded?.rejected ? "again" : "failed", error: loaded?.error });
  }
  for (const [entry, verdict] of judged) apply(entry, verdict);
  giveUpDeadAccounts(node, judged);
  if (!table || !loaded) return [];

  const committed = whole.length > 0 && loaded.error === undefined;
  if (committed && !committer.session) await keepPromise(attempt.engine.platform, attempt.ref, name);
  const drift = committed && committer.session ? await moveState(attempt, committer.session, node, readings) : [];
  for (const note of loaded.notes) attempt.watch.log("info", note, name);
  const failed = judged.filter(([, { result }]) => result === "failed");
  const counts = countsOf(judged, committed || loaded.rejected ? whole : [], loaded);
  return [
    {
      node: name,
      table: table.table,
      builtBy: node.shape.builtBy,
      counts,
      committed,
      errors: [...errorsOf(name, failed), ...(committed ? shortfallsOf(name, whole) : [])],
      warnings: drift.map((note) => `${name}: ${note}`),
    },
  ];
}

interface Round {
  readonly verdicts: Map<Entry, Verdict>;
  readonly readings: readonly Reading[];
  readonly facts: { readonly contested: boolean; readonly plannedAt: number };
}

async function reportsOf(
  attempt: Attempt,
  committer: Committer,
  agenda: Agenda,
  readings: readonly Reading[],
): Promise<NodeReport[]> {
  const { engine, ref, record } = attempt;
  const contested = (await tracksOf(engine.platform, ref)).some(({ key }) => key.sk !== record.track);
  const round = { verdicts: judge(agenda, readings), readings, facts: { contested, plannedAt: agenda.oldestAt } };
  const reports = (record.round === 0 ? agenda.refused : []).map(
    ({ node, table, message }): NodeReport => ({
      node,
      table,
      counts: {},
      committed: false,
      errors: [{ node, message }],
      warnings: [],
    }),
  );
  for (const node of agenda.nodes) reports.push(...(await settleNode(attempt, committer, node, round)));
  return reports;
}

/**
 * Commits a round whose tasks are all done, and then ends the run or opens its next round, in one conditional write. Up to that
 * write it may be repeated. With `stop` the run ends for that reason even if more is left. Gives the record as it then is.
 */
export async function commitRound(
  attempt: Attempt,
  committer: Committer,
  { done }: Survey,
  stop?: string,
): Promise<RunRecord | undefined> {
  const { engine, ref, record } = attempt;
  const { platform } = engine;
  const { agenda, failure = "The run could not be planned." } = done[0]?.outcome ?? {};
  const readings = done.flatMap(({ outcome }) => outcome.readings);
  const reports = agenda ? await reportsOf(attempt, committer, agenda, readings) : [];
  const run = {
    ...withReports(
      record.run,
      reports,
      done.flatMap(({ outcome }) => outcome.warnings),
    ),
    resumes: agenda?.resumes,
  };
  const errors = agenda ? reports.flatMap((report) => report.errors) : [{ node: null, message: failure }];
  await attempt.flushLog();
  await appendLog(
    platform,
    ref,
    errors.map(({ node, account, message }: RunError) =>
      logLine("error", account ? `account ${account}: ${message}` : message, node ?? undefined),
    ),
  );

  let next: Partial<RunRecord>;
  const entries = agenda ? allEntries(agenda) : [];
  const more = entries.some(({ status }) => status === "waiting");
  if (!agenda) {
    next = { phase: "ended", holds: record.agenda && [ref.run], run: finished(withErrors(run, errors), () => 1) };
  } else if (more && stop === undefined) {
    // Only the tasks of a run's last round are looked at by the next run.
    for (const entry of entries) entry.resumable = undefined;
    const packed = await pack(platform, runPrefix(ref), { ...agenda, oldestAt: Date.now() });
    next = { phase: "reading", round: record.round + 1, deadline: Date.now() + tuningOf(engine).deadlineMs, agenda: packed, run };
  } else {
    const ratioOf = (name: string): number =>
      agenda.nodes.find(({ shape }) => shape.name === name)?.shape.maxDeadLetterRatio ?? DEFAULT_DEAD_LETTER_RATIO;
    const unfinished = entries.some(({ status, resumable }) => resumable || (record.run.backfill && status !== "committed"));
    next = {
      phase: "ended",
      concluded: true,
      holds: unfinished
        ? holdersOf(
            ref,
            readings.flatMap(({ files, letters }) => [...files, ...letters]),
          )
        : [],
      agenda: unfinished ? await pack(platform, runPrefix(ref), agenda) : undefined,
      run: more && stop !== undefined ? stopped(run, "Failed", stop, []) : finished(run, ratioOf),
    };
  }
  return updateItem<RunRecord>(platform.store, runKey(ref.project, ref.run), (now) =>
    now?.phase === "committing" && now.round === record.round ? { ...now, ...next } : undefined,
  );
}
