import { PenstockError } from "../core/errors.ts";
import { digest } from "../core/json.ts";
import type { Context, NodeShape } from "../sources/source.ts";
import { checkColumns } from "../tables/check.ts";
import { adopt } from "./adopt.ts";
import { type Agenda, type NodeAgenda, startEntries } from "./agenda.ts";
import type { Attempt } from "./attempt.ts";
import { childrenOf, deal, type Placed } from "./deal.ts";
import { unpack } from "./packed.ts";
import { keepPromise } from "./promised-state.ts";
import type { Session } from "./session.ts";
import { plannedState } from "./state.ts";
import { type Outcome, sortable } from "./tasks.ts";
import { tuningOf } from "./tuning.ts";

/** The connection's choice, narrowed to the nodes that this run was asked for. */
export function chosenNodes(shapes: NodeShape[], only: readonly string[] | undefined): NodeShape[] {
  const unknown = only?.find((name) => !shapes.some((shape) => shape.name === name && shape.table));
  if (unknown !== undefined) {
    const names = shapes.flatMap(({ name, table }) => (table ? name : []));
    throw new PenstockError("invalid_argument", `The connection has no node ${unknown}. Its nodes are: ${names.join(", ")}.`);
  }
  return only ? shapes.filter(({ name }) => only.includes(name)) : shapes;
}

/** Makes an agenda of the nodes whose tables can take their columns. `entriesOf` gives each one's units. */
export async function draftAgenda(
  { engine: { platform }, ref, pace, watch }: Attempt,
  { source, request, parameters }: Session,
  only: readonly string[] | undefined,
  entriesOf: (node: NodeAgenda, all: readonly NodeAgenda[], context: Context) => Promise<NodeAgenda["entries"]>,
): Promise<Agenda> {
  const context = { pace, observer: watch };
  const refused: Agenda["refused"][number][] = [];
  async function unlessRefused<T>({ name, table }: NodeShape, work: () => Promise<T>): Promise<T[]> {
    try {
      return [await work()];
    } catch (error) {
      if (!(error instanceof PenstockError)) throw error;
      refused.push({ node: name, table: table?.table ?? "", message: watch.redact(error.message) });
      return [];
    }
  }
  const prepare = async (shape: NodeShape): Promise<NodeAgenda> => {
    const { table, records } = shape;
    if (table)
      await checkColumns(
        platform,
        { project: ref.project, connection: ref.connection, table: table.table },
        records.fields,
        table,
      );
    if (table?.append) await keepPromise(platform, ref, shape.name);
    const { state, edition, wasReset } = await plannedState(platform, ref, shape);
    if (wasReset && !request.backfill && !request.replay) {
      watch.log(
        "warn",
        "its source, filter, keys or cursor changed, so its state was reset and it is read from the start",
        shape.name,
      );
    }
    return { shape, state, edition, entries: [] };
  };
  const shapes = chosenNodes(await source.nodes(context), only);
  const ready = (await Promise.all(shapes.map((shape) => unlessRefused(shape, () => prepare(shape))))).flat();
  const nodes: NodeAgenda[] = [];
  for (const node of ready) {
    nodes.push(...(await unlessRefused(node.shape, async () => ({ ...node, entries: await entriesOf(node, ready, context) }))));
  }
  return { fingerprint: digest([request.spec, parameters, request.selection]), nodes, refused, oldestAt: Date.now() };
}

async function firstAgenda(attempt: Attempt, session: Session): Promise<Agenda> {
  const { backfill, nodes: only } = session.request;
  const now = Date.parse(attempt.record.run.startedAt);
  const agenda = await draftAgenda(attempt, session, only, async ({ shape, state }, all, context) => {
    const states = Object.fromEntries(all.map((node) => [node.shape.name, node.state]));
    const units = await session.source.plan(shape.name, { state, states, now, backfill }, context);
    return units.map((unit) => ({ unit, status: "waiting" }));
  });
  if (!backfill) return agenda;
  const dated = agenda.nodes.filter(({ entries }) => entries.length > 0);
  if (dated.length + agenda.refused.length === 0) {
    throw new PenstockError(
      "invalid_argument",
      "There is nothing to backfill: no chosen node is read by date within those days.",
    );
  }
  return { ...agenda, nodes: dated };
}

/** The root of a round: it picks the units to read, and deals them out. The first also plans the run, and takes up an earlier one. */
export async function planRound(attempt: Attempt, session: Session): Promise<Outcome> {
  const { engine, ref, record, task, watch } = attempt;
  const { platform } = engine;
  const tuning = tuningOf(engine);
  const { agenda, readings, pending } = record.agenda
    ? { agenda: await unpack(platform, ref.project, record.agenda), readings: [], pending: [] }
    : await adopt(attempt, await firstAgenda(attempt, session));
  const started = startEntries(agenda, tuning.roundWindows);
  const fresh = agenda.nodes.flatMap(({ shape, entries }) =>
    entries.flatMap((entry, index): Placed[] => {
      const { key, account, window, work } = entry.unit;
      // The attempt's id keeps the order apart from those of pieces that other runs planned.
      const order = `${window?.from ?? ""}${sortable(index)}-${attempt.id}`;
      return started.has(entry) && work !== undefined ? [{ node: shape.name, account, piece: { unit: key, order, work } }] : [];
    }),
  );
  const tasks = await deal(platform, ref, [...pending, ...fresh], session.source.capacity, tuning);
  return { agenda, readings, children: childrenOf(task, tasks), warnings: [...watch.warnings] };
}
