import { total } from "../../shared/core/total.ts";
import type { TaskProgress } from "../../shared/runs/types.ts";
import { tableLines } from "../output/grid.ts";
import { paint, say } from "../output/streams.ts";
import { clip, counted, duration, grouped, oneLine } from "../output/text.ts";

export interface NodeProgress {
  readonly node: string;
  readonly phase: "queued" | "reading" | "waiting" | "committing" | "read" | "failed";
  readonly rows: number;
  readonly perSecond: number;
  readonly requests: number;
  readonly waits: number;
  readonly waitedMs: number;
}

function phaseOf(tasks: readonly TaskProgress[], isLoading: boolean): NodeProgress["phase"] {
  const open = tasks.filter(({ state }) => state === "queued" || state === "running");
  if (open.some(({ kind, state }) => kind === "read" && state === "running")) return "reading";
  if (open.length > 0) return open.length < tasks.length || open.some(({ kind }) => kind === "wait") ? "waiting" : "queued";
  if (tasks.some(({ state }) => state === "failed")) return "failed";
  return isLoading ? "committing" : "read";
}

export function progressByNode(tasks: readonly TaskProgress[], now: number): NodeProgress[] {
  const byNode = new Map<string, TaskProgress[]>();
  for (const task of tasks) {
    if (!task.node || task.kind === "load") continue;
    if (!byNode.has(task.node)) byNode.set(task.node, []);
    byNode.get(task.node)?.push(task);
  }
  const isLoading = tasks.some(({ kind, state }) => kind === "load" && state === "running");
  const inOrder = [...byNode].sort(([a], [b]) => (a < b ? -1 : 1));
  return inOrder.map(([node, own]) => {
    const sum = (key: "rows" | "requests" | "waits" | "waitedMs"): number => total(own, (task) => task[key]);
    const first = own.reduce((least, task) => Math.min(least, task.startedAt ?? now), now);
    const last = own.reduce((most, task) => Math.max(most, task.endedAt ?? now), first);
    const counts = { rows: sum("rows"), requests: sum("requests"), waits: sum("waits"), waitedMs: sum("waitedMs") };
    return { node, phase: phaseOf(own, isLoading), perSecond: (counts.rows * 1000) / Math.max(last - first, 100), ...counts };
  });
}

export function cellsOf({ phase, rows, perSecond, requests, waits, waitedMs }: NodeProgress): string[] {
  const waited = waits > 0 ? `${counted(waits, "wait")} (${duration(waitedMs)})` : "";
  return [phase, counted(rows, "row"), `${grouped(perSecond)}/s`, counted(requests, "request"), waited];
}

export interface Display {
  /** How often it wants `show` to be called. */
  readonly everyMs: number;
  show(nodes: readonly NodeProgress[]): void;
  /** Makes way for other output. The next `show` draws below that. */
  clear(): void;
}

/** For a pipe or a log: a line for each node that has moved on. */
function plainDisplay(): Display {
  const said = new Map<string, string>();
  return {
    everyMs: 2000,
    show(nodes) {
      for (const progress of nodes) {
        const news = `${progress.phase} ${progress.requests} ${progress.rows} ${progress.waits}`;
        if (said.get(progress.node) !== news) say(`${progress.node}: ${cellsOf(progress).filter(Boolean).join(", ")}`);
        said.set(progress.node, news);
      }
    },
    clear() {},
  };
}

const ERASE_LINE = "\x1b[2K";
const UP = "\x1b[A";
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** For a terminal: a line for each node, drawn again in place. It never outgrows the screen, which would leave lines behind. */
function liveDisplay(title: string): Display {
  const began = performance.now();
  let drawn = 0;
  let frame = 0;
  const draw = (lines: readonly string[]): void => {
    // Line by line: a terminal may keep in its history a screen that is erased from the top.
    const erase = `\r${ERASE_LINE}${(UP + ERASE_LINE).repeat(drawn)}`;
    process.stderr.write(erase + lines.map((line) => `${line}\n`).join(""));
    drawn = lines.length;
  };
  return {
    everyMs: 200,
    show(nodes) {
      const room = Math.max(1, (process.stderr.rows || 24) - 3);
      const busyFirst =
        nodes.length > room ? nodes.toSorted((a, b) => Number(a.phase === "read") - Number(b.phase === "read")) : nodes;
      const rows = busyFirst.slice(0, room).map((progress) => [`  ${progress.node}`, ...cellsOf(progress)]);
      const table = tableLines({ headers: ["", "", "", "", "", ""], rows }, (column) => column >= 2 && column <= 4).slice(1);
      const onScreen = (line: string): string => clip(line, (process.stderr.columns || 80) - 1);
      draw([
        paint("bold", onScreen(`${SPINNER[frame++ % SPINNER.length]} ${oneLine(title)}  ${duration(performance.now() - began)}`)),
        ...table.map(onScreen),
        ...(nodes.length > room ? [onScreen(`  and ${nodes.length - room} more`)] : []),
      ]);
    },
    clear: () => draw([]),
  };
}

export function openDisplay(title: string): Display {
  return process.stderr.isTTY && process.env.TERM !== "dumb" ? liveDisplay(title) : plainDisplay();
}
