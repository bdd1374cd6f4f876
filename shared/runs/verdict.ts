import type { Json } from "../core/json.ts";
import { total } from "../core/total.ts";
import type { Tally } from "../records/shape.ts";
import { type Agenda, allEntries, type Entry, indexEntries, type NodeAgenda, withLinked } from "./agenda.ts";
import { addTally, emptyTally, type Part, type Reading } from "./tasks.ts";

/** All that a round's tasks did for one unit. */
export interface Verdict {
  readonly parts: Part[];
  readonly tally: Tally;
  readonly discarded: string[];
  /** `whole` is committed, and `again` is read afresh in the next round. */
  result: "whole" | "failed" | "again";
  error?: string;
}

const MAX_RESTARTS = 2;

/** Takes back the rows of pieces that repeat an earlier piece of the unit. */
function dropRepeats(verdict: Verdict): void {
  const onces = verdict.parts.flatMap((part) => (part.error === undefined ? part.onces : []));
  const firsts = new Map<string, string>();
  for (const [name, first] of onces) if (first < (firsts.get(name) ?? "\uffff")) firsts.set(name, first);
  for (const [name, first, order, tally] of onces) {
    if (first === firsts.get(name)) continue;
    verdict.discarded.push(order);
    addTally(verdict.tally, tally, -1);
  }
}

/** Carries to a node's other units what befell one of them: a fault of the whole node, or a second read that they must follow. */
function spread({ shape, entries }: NodeAgenda, verdicts: ReadonlyMap<Entry, Verdict>, again: Set<Entry>): void {
  const fatal = entries.flatMap((entry) => verdicts.get(entry)?.parts ?? []).find(({ failsNode }) => failsNode);
  let mustFollow = false;
  for (const entry of entries) {
    const verdict = verdicts.get(entry);
    if (!verdict) continue;
    if (fatal) {
      Object.assign(verdict, { result: "failed", error: fatal.error });
      again.delete(entry);
    } else if (mustFollow && verdict.result === "whole") again.add(entry);
    mustFollow ||= shape.inOrder === true && again.has(entry);
  }
}

/** Says of each unit that the round read whether it is whole. The same outcomes always give the same verdicts. */
export function judge(agenda: Agenda, readings: readonly Reading[]): Map<Entry, Verdict> {
  const find = indexEntries(agenda);
  const reading = allEntries(agenda).filter(({ status }) => status === "reading");
  const verdicts = new Map(
    reading.map((entry): [Entry, Verdict] => [entry, { parts: [], tally: emptyTally(), discarded: [], result: "whole" }]),
  );
  const again = new Set<Entry>();
  for (const { node, parts } of readings) {
    for (const part of parts) {
      const entry = find(node, part.unit);
      const verdict = entry && verdicts.get(entry);
      if (!entry || !verdict) continue;
      verdict.parts.push(part);
      addTally(verdict.tally, part.tally);
      for (const order of part.discarded) verdict.discarded.push(order);
      if (part.error === undefined) continue;
      verdict.result = "failed";
      verdict.error ??= part.error;
      // A checkpoint of an earlier run may have expired at the source, which is no reason to fail this one.
      if (entry.fresh || (part.restart && (entry.restarts ?? 0) < MAX_RESTARTS)) again.add(entry);
    }
  }
  // Nodes are in order, parents first, so one pass carries a failure down any depth.
  for (const [{ unit }, verdict] of verdicts) {
    dropRepeats(verdict);
    for (const { node, key } of verdict.result === "whole" ? (unit.needs ?? []) : []) {
      const needed = find(node, key);
      const cause = needed && verdicts.get(needed);
      if (cause?.result === "whole") continue;
      verdict.result = "failed";
      verdict.error ??= `It depends on ${node}, which failed${cause?.error ? `: ${cause.error}` : "."}`;
    }
  }
  for (const node of agenda.nodes) spread(node, verdicts, again);
  for (const entry of withLinked(agenda, again)) {
    const verdict = verdicts.get(entry);
    if (verdict) verdict.result = "again";
  }
  return verdicts;
}

export function marksOf({ parts }: Verdict): Record<string, Json> {
  return Object.fromEntries(parts.flatMap(({ marks }) => marks));
}

/** A failed unit with less recorded work than this is read afresh by the next run, which costs little and gives newer rows. */
const WORTH_RESUMING = { requests: 100, rows: 50_000 };

/** Moves an entry on by its verdict. */
export function apply(entry: Entry, verdict: Verdict): void {
  const { fresh } = entry;
  entry.fresh = undefined;
  if (verdict.result === "whole") {
    entry.status = "committed";
    entry.marks = marksOf(verdict);
  } else if (verdict.result === "again") {
    entry.status = "waiting";
    entry.unit = { ...(fresh ?? entry.unit), ...verdict.parts.find(({ restart }) => restart)?.restart };
    entry.restarts = (entry.restarts ?? 0) + (fresh ? 0 : 1);
  } else {
    const good = verdict.parts.filter(({ error }) => error === undefined);
    const sum = (count: (part: Part) => number): number => total(good, count);
    const worthwhile =
      sum((part) => part.requests) >= WORTH_RESUMING.requests || sum((part) => part.tally.in) >= WORTH_RESUMING.rows;
    entry.status = "failed";
    entry.resumable = worthwhile && good.length < verdict.parts.length && !verdict.parts.some(({ restart }) => restart);
  }
}
