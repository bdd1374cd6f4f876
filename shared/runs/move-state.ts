import { PenstockError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { DAY_MS } from "../manifest/date-format.ts";
import { noteDrift } from "../records/drift.ts";
import { foundIn } from "../records/hiding.ts";
import { noteMisnamed } from "../records/misnamed.ts";
import type { NodeAgenda } from "./agenda.ts";
import type { Attempt } from "./attempt.ts";
import { readRecord } from "./run-record.ts";
import type { Session } from "./session.ts";
import { type Memory, remember, showState } from "./state.ts";
import type { Reading } from "./tasks.ts";

type Days = NonNullable<Memory["days"]>;

/** Joins the stretches of each account that touch or overlap. */
function joined(days: Days): Days {
  const sorted = days.toSorted((a, b) => (`${a.account}\n${a.from}` < `${b.account}\n${b.from}` ? -1 : 1));
  const stretches: Days[number][] = [];
  for (const next of sorted) {
    const last = stretches.at(-1);
    if (!last || last.account !== next.account || Date.parse(next.from) > Date.parse(last.to) + DAY_MS) stretches.push(next);
    else if (next.to > last.to) stretches[stretches.length - 1] = { ...last, to: next.to };
  }
  return stretches;
}

/** Gives a warning if the source could not be told. The next commit tells it again. */
async function acknowledge(
  { engine, ref, pace, watch }: Attempt,
  { source }: Session,
  node: string,
  state?: Json,
): Promise<string[]> {
  const storedStates = async (): Promise<Map<string, Json>> =>
    new Map((await showState(engine.platform, ref.project, ref.connection)).map((each) => [each.node, each.state]));
  try {
    await source.acknowledge?.(node, state, { pace, observer: watch, storedStates });
    return [];
  } catch (error) {
    if (!(error instanceof PenstockError)) throw error;
    return [`its rows are committed, but the source could not be told so. ${watch.redact(error.message)}`];
  }
}

/** A loader that is late must not take the state back from where a later commit has put it. */
export async function isOvertaken({ engine, ref, record }: Attempt): Promise<boolean> {
  const now = await readRecord(engine.platform, ref.project, ref.run);
  return now?.phase !== "committing" || now.round !== record.round;
}

/** Stores what a node's commit has made true. It may be repeated. Gives notes on fields that came, went or are misnamed. */
export async function moveState(
  attempt: Attempt,
  session: Session,
  node: NodeAgenda,
  readings: readonly Reading[],
): Promise<string[]> {
  const { engine, ref, record } = attempt;
  const { source, request } = session;
  const { shape, entries, edition } = node;
  if (request.replay) return [];
  const committed = entries.filter(({ status }) => status === "committed");
  const days = committed.flatMap(({ unit: { account, window } }) => (window ? { account, ...window } : []));
  const results = entries.map(({ unit, status, marks = {} }) => ({ unit, committed: status === "committed", marks }));
  const state = request.backfill ? undefined : source.advance(shape.name, node.state, results);
  const complete = committed.length === entries.length;
  const seen = [...new Set(readings.flatMap((reading) => reading.seen ?? []))];
  let moved = false;
  let notes: string[] = [];
  await remember(engine.platform, ref, shape.name, async (stored, memory) => {
    const base = { ...stored, table: shape.table?.table };
    const hidden = [...new Set([...(memory.hidden ?? []), ...foundIn(readings.map(({ sought }) => sought))])];
    const known = { ...memory, days: joined([...(memory.days ?? []), ...days]), ...(hidden.length > 0 && { hidden }) };
    moved = !request.backfill && stored.edition === edition && !(await isOvertaken(attempt));
    if (!moved) return [base, known];
    const drift = noteDrift(memory.fields, seen, complete && node.state === undefined && record.round === 0);
    notes = [...drift.notes, ...(seen.length > 0 ? noteMisnamed(shape.records, drift.fields) : [])];
    const freshness = complete && { loadedAt: new Date().toISOString(), runId: ref.run };
    return [
      { ...base, ...freshness, stateKey: shape.stateKey },
      { ...known, state, promised: undefined, fields: drift.fields },
    ];
  });
  return moved ? [...notes, ...(await acknowledge(attempt, session, shape.name, state))] : notes;
}
