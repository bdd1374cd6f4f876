// Times whole processes, with GNU time for their processor time and peak memory.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { findProgram } from "../../scripts/programs.mjs";

const CLI = join(import.meta.dirname, "../../dist/penstock.cjs");

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function inFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), "penstock-bench-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Gives `{ code, stdout, stderr, seconds, cpu, megabytes }`. Memory is the largest single process's. */
export function measure(command, options = {}) {
  const time = findProgram("time");
  if (!time) throw new Error("GNU time is missing. Install it with: node scripts/install-programs.mjs time");
  return inFolder(async (folder) => {
    const usage = join(folder, "usage");
    const began = performance.now();
    const child = spawn(time, ["-q", "-f", "%U %S %M", "-o", usage, ...command], {
      ...options,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const [[code], stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    const seconds = (performance.now() - began) / 1000;
    const [user, system, kilobytes] = readFileSync(usage, "utf8").trim().split("\n").at(-1).split(" ").map(Number);
    return { code, stdout, stderr, seconds, cpu: user + system, megabytes: kilobytes / 1024 };
  });
}

/** The medians of several measurements of one thing. */
export function typical(runs) {
  return Object.fromEntries(["seconds", "cpu", "megabytes"].map((name) => [name, median(runs.map((run) => run[name]))]));
}

export function succeeded(result) {
  assert.equal(result.code, 0, result.stderr);
  return result;
}

/** Measures `penstock run` of a document in an empty home, and checks that a query then gives the expected rows. */
export function measureLoad(document, base, { sql, expected }) {
  return inFolder(async (cwd) => {
    const options = {
      cwd,
      env: { ...process.env, PENSTOCK_HOME: join(cwd, "home"), PENSTOCK_ALLOW_HOSTS: base && new URL(base).host },
    };
    const cli = async (...args) => succeeded(await measure([process.execPath, CLI, ...args, "-o", "json"], options));
    writeFileSync(join(cwd, "document.json"), JSON.stringify(document));
    const result = await cli("run", "-f", "document.json");
    assert.deepEqual(JSON.parse((await cli("query", sql)).stdout), expected);
    return result;
  });
}
