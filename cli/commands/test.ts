import type { Command } from "commander";
import type { NodeSample } from "../../shared/runs/sample.ts";
import { examples } from "../define.ts";
import { REFUSED, UnusableError } from "../failure.ts";
import { readTarget, type TargetOptions, targetOptions } from "../input/target.ts";
import { cellText, type Grid } from "../output/grid.ts";
import { jsonText, print } from "../output/print.ts";
import { say } from "../output/streams.ts";
import { clip, counted, oneLine } from "../output/text.ts";
import { type Session, withSession } from "../session.ts";

interface Options extends TargetOptions {
  readonly node?: string;
  readonly verbose?: boolean;
}

const CELL_WIDTH = 40;
const REJECTED_SHOWN = 5;

function gridOfSample({ columns, rows }: NodeSample, cell: (value: unknown) => unknown = (value) => value): Grid {
  return { headers: columns.map(({ name }) => name), rows: rows.map((row) => columns.map(({ name }) => cell(row[name]))) };
}

function shortened(value: unknown): unknown {
  return typeof value === "string" ? clip(cellText(value), CELL_WIDTH) : value;
}

function sayRequests({ node, requests }: NodeSample): void {
  say(node, "bold");
  for (const { method, url, status, error, ms, bytes, detail } of requests) {
    say(oneLine(`  ${method} ${url} → ${status ?? error} (${Math.round(ms)} ms, ${counted(bytes, "byte")})`), "dim");
    if (detail) say(jsonText(detail, 2).replace(/^/gm, "    "), "dim");
  }
}

function sayVerdict({ node, rows, filtered, rejected, warnings, error }: NodeSample): void {
  for (const warning of warnings) say(oneLine(`  ! ${warning}`), "yellow");
  for (const { reason, message } of rejected.slice(0, REJECTED_SHOWN)) say(oneLine(`  ! ${reason}: ${message}`), "yellow");
  if (error) say(`✗ ${node}: ${error}\n`, "red");
  else say(`✓ ${node}: ${counted(rows.length, "row")}, ${filtered.length} filtered, ${rejected.length} rejected\n`, "green");
}

async function test({ client, format = "table" }: Session, name: string | undefined, options: Options): Promise<number> {
  const request = { ...(await readTarget(name, options)), node: options.node, detail: options.verbose };
  const { nodes } = await ("text" in request ? client.call("testDocument", request) : client.call("testConnection", request));
  if (format === "csv" && nodes.length > 1) throw new UnusableError("CSV holds one node: choose it with --node.");
  const isGrid = format === "table" || format === "csv";
  if (!isGrid) await print(format, { nodes }, { headers: [], rows: [] });
  for (const sample of nodes) {
    sayRequests(sample);
    if (isGrid && sample.columns.length > 0)
      await print(format, sample, gridOfSample(sample, format === "table" ? shortened : undefined));
    sayVerdict(sample);
  }
  return nodes.some(({ error }) => error) ? REFUSED : 0;
}

export function define(command: Command): void {
  targetOptions(command)
    .description("Show a live sample, at most 100 records a node, and the requests made. It writes no table and no state.")
    .option("--node <name>", "only this node")
    .option("--verbose", "show the headers and bodies of the first requests, redacted")
    .action(withSession(test));
  examples(command, [
    "test -f shop.yaml --params secrets.yaml",
    "test -f shop.yaml --node orders --verbose",
    "test shop -o json",
  ]);
}
