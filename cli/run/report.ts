import type { Ledger, NodeLedger, Run, RunStatus } from "../../shared/runs/types.ts";
import { type Columns, gridOf } from "../output/grid.ts";
import { type Format, print } from "../output/print.ts";
import { type Colour, say } from "../output/streams.ts";
import { clip, counted, duration, grouped, moment } from "../output/text.ts";

const MARKS: Readonly<Record<RunStatus, readonly [string, Colour]>> = {
  Queued: ["•", "bold"],
  Running: ["•", "bold"],
  Interrupted: ["!", "yellow"],
  Completed: ["✓", "green"],
  Partial: ["!", "yellow"],
  Failed: ["✗", "red"],
  Cancelled: ["✗", "yellow"],
};

export const NODE_COLUMNS: Columns<NodeLedger> = {
  NODE: (node) => node.node,
  STATUS: (node) => node.status,
  IN: (node) => node.in,
  OUT: (node) => node.out,
  FILTERED: (node) => node.filtered,
  DUPLICATES: (node) => node.duplicates,
  "DEAD-LETTERS": (node) => node.deadLetters,
  REQUESTS: (node) => node.requests,
};

const NOTHING: Ledger = { in: 0, out: 0, skipped: 0, filtered: 0, duplicates: 0, deadLetters: 0, uncommitted: 0 };

export function runColumns(format: Format | undefined): Columns<Run> {
  const nodesOf = (run: Run): string => run.nodes.map(({ node }) => node).join(",");
  return {
    ID: (run) => run.id,
    CONNECTION: (run) => run.connection,
    NODE: (run) => (format === "csv" ? nodesOf(run) : clip(nodesOf(run), 32)),
    STATUS: (run) => run.status,
    IN: (run) => run.in,
    OUT: (run) => run.out,
    SKIPPED: (run) => run.skipped,
    "DEAD-LETTERS": (run) => run.deadLetters,
    STARTED: (run) => moment(run.startedAt),
    ENDED: (run) => moment(run.endedAt),
  };
}

export function headline(run: Run): string {
  const title = `${MARKS[run.status][0]} ${run.status}: run ${run.id} of ${run.connection}`;
  if (!run.endedAt) return title;
  const took = duration(Date.parse(run.endedAt) - Date.parse(run.startedAt));
  const uncommitted = run.uncommitted > 0 ? `, ${grouped(run.uncommitted)} read but not committed` : "";
  return `${title}, ${took}. ${counted(run.in, "row")} in, ${grouped(run.out)} out, ${grouped(run.skipped)} skipped${uncommitted}.`;
}

export function sayOutcome(run: Run): void {
  say(headline(run), MARKS[run.status][1]);
  for (const { node, account, message } of run.errors) {
    const where = node === null ? "" : `${node}${account === undefined ? "" : ` (account ${account})`}: `;
    say(`  ✗ ${where}${message.replaceAll("\n", "\n    ")}`, "red");
  }
  for (const warning of run.warnings) say(`  ! ${warning}`, "yellow");
  for (const { node, ignored, nulled } of run.nodes) {
    if (ignored > 0) say(`  ! ${node}: ${counted(ignored, "answer")} ignored or blank`, "yellow");
    if (nulled > 0) say(`  ! ${node}: ${counted(nulled, "value")} did not fit, and became null`, "yellow");
  }
  if (run.deadLetters > 0) say(`  → ${counted(run.deadLetters, "row")} set aside: penstock dlq list --run ${run.id}`);
}

/** The ledger on stdout, and its summary on stderr. */
export async function printRun(format: Format | undefined, run: Run): Promise<void> {
  if (run.nodes.length > 0 || (format ?? "table") !== "table") await print(format, run, gridOf(run.nodes, NODE_COLUMNS));
  sayOutcome(run);
}

/** A script that reads the run still gets one object when none could be started. */
export async function printUnstarted(format: Format | undefined, message: string): Promise<void> {
  if (format !== "json" && format !== "yaml") return;
  const run = { id: null, status: "Failed", ...NOTHING, nodes: [], errors: [{ node: null, message }], warnings: [] };
  await print(format, run, gridOf([], NODE_COLUMNS));
}
