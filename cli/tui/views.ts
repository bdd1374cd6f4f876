// What `:sources`, `:runs` and `:dlq` show, and what their keys do.
import { type Client, itemsOf, type ListItem } from "../../shared/api/client.ts";
import { MAX_PAGE_SIZE } from "../../shared/api/limits.ts";
import { stringifyJson } from "../../shared/core/exact.ts";
import type { Run } from "../../shared/runs/types.ts";
import { CONNECTION_COLUMNS } from "../commands/connection.ts";
import { gridOf, tableLines } from "../output/grid.ts";
import type { Colour } from "../output/streams.ts";
import { moment } from "../output/text.ts";
import { isLive } from "../run/follow.ts";
import { cellsOf, progressByNode } from "../run/progress.ts";
import { headline, NODE_COLUMNS, runColumns } from "../run/report.ts";
import { logText } from "../run/watcher.ts";
import { listingOf, type Row, type View } from "./view.ts";

/** Starts runs in a way that lets them finish whether or not the UI stays open. */
export interface Starter {
  run(connection: string): Promise<Run>;
  replay(connection: string, id: string): Promise<Run | undefined>;
}

const COLOURS: Readonly<Record<string, Colour>> = {
  Failed: "red",
  Failing: "red",
  Interrupted: "yellow",
  Partial: "yellow",
  Degraded: "yellow",
  Cancelled: "dim",
};

function started(run: Run | undefined): string {
  if (!run) return "That dead letter is no longer open.";
  return isLive(run) ? `Run ${run.id} of ${run.connection} has started.` : (run.errors[0]?.message ?? headline(run));
}

function fields(values: Readonly<Record<string, unknown>>): string[] {
  const rows = Object.entries(values).filter(([, value]) => value !== undefined && value !== "");
  return tableLines({ headers: ["", ""], rows }, () => false).slice(1);
}

async function connectionDetails(client: Client, connection: string): Promise<string[]> {
  const [found, runs] = await Promise.all([
    client.call("getConnection", { connection }),
    client.call("listRuns", { connection, limit: 10 }),
  ]);
  const { connector, version, health, problem, schedule, window, timezone } = found;
  const times = { loaded: moment(found.loadedAt), "next run": found.paused ? "paused" : moment(found.nextRunAt) };
  return [
    ...fields({
      connection,
      connector,
      "pinned to": version,
      health,
      problem,
      schedule,
      window,
      timezone,
      ...times,
      scopes: found.scopes.join(", "),
    }),
    "",
    ...tableLines(gridOf(runs.items, runColumns("table"))),
  ];
}

async function runDetails(client: Client, id: string): Promise<string[]> {
  const run = await client.call("getRun", { id });
  const summary = [
    headline(run),
    "",
    ...(run.nodes.length > 0 ? tableLines(gridOf(run.nodes, NODE_COLUMNS)) : []),
    ...run.errors.map(({ node, account, message }) => `✗ ${[node, account, message].filter(Boolean).join(": ")}`),
    ...run.warnings.map((warning) => `! ${warning}`),
  ];
  try {
    const [{ tasks }, log] = await Promise.all([
      client.call("getRunProgress", { id }),
      client.call("getRunLog", { id, limit: MAX_PAGE_SIZE }),
    ]);
    const rows = isLive(run) ? progressByNode(tasks, Date.now()).map((node) => [node.node, ...cellsOf(node)]) : [];
    const more = log.next ? [`The log goes on: penstock runs get ${id}`] : [];
    return [...summary, ...tableLines({ headers: ["", "", "", "", "", ""], rows }), ...log.items.map(logText), ...more];
  } catch (error) {
    if (Object(error).code !== "permission_denied") throw error;
    return [...summary, "", "Its progress and log are left out: you may not read this connection's data."];
  }
}

function letterDetails({ record, scope, applied, ...letter }: ListItem<"listDeadLetters">): string[] {
  return [...fields(letter), "", ...stringifyJson(record, 2).split("\n")];
}

export function viewsOf(client: Client, starter: Starter): Readonly<Record<string, View>> {
  const page = (most: number): { limit: number } => ({ limit: Math.min(most + 1, MAX_PAGE_SIZE) });
  const runAction = (connection: string): Row["actions"] => ({
    r: { label: "run", perform: async () => started(await starter.run(connection)) },
  });
  const cancelAction = (id: string): Row["actions"] => ({
    c: { label: "cancel", question: `Cancel run ${id}?`, perform: async () => headline(await client.call("cancelRun", { id })) },
  });
  return {
    sources: {
      empty: "There is no connection yet. Make one with: penstock run -f manifest.yaml",
      list: (most) =>
        listingOf(
          itemsOf(client, "listConnections", page(most)),
          most,
          { ...CONNECTION_COLUMNS, "LAST RUN": ({ recentRuns }) => recentRuns[0]?.status },
          ({ name, health, mayManage, recentRuns: [last] }) => ({
            id: name,
            colour: COLOURS[health],
            actions: mayManage ? (last && !last.endedAt ? cancelAction(last.id) : runAction(name)) : {},
            details: () => connectionDetails(client, name),
          }),
        ),
    },
    runs: {
      empty: "There is no run yet. In :sources, r starts one.",
      list: (most) =>
        listingOf(itemsOf(client, "listRuns", page(most)), most, runColumns("table"), (run) => ({
          id: run.id,
          colour: COLOURS[run.status],
          actions: isLive(run) ? cancelAction(run.id) : runAction(run.connection),
          details: () => runDetails(client, run.id),
        })),
    },
    dlq: {
      empty: "There is no open dead letter.",
      list: (most) =>
        listingOf<ListItem<"listDeadLetters">>(
          itemsOf(client, "listDeadLetters", page(most)),
          most,
          {
            CONNECTION: (each) => each.connection,
            NODE: (each) => each.node,
            REASON: (each) => each.reason,
            MESSAGE: (each) => each.message,
          },
          (letter) => ({
            id: letter.id,
            actions: { r: { label: "replay", perform: async () => started(await starter.replay(letter.connection, letter.id)) } },
            details: async () => letterDetails(letter),
          }),
        ),
    },
  };
}
