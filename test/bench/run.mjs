// `npm run bench -- [WORKLOAD...] [--runs 3] [--rows 1000000] [--seed 1] [--peer COMMAND]`: see docs/benchmarks.md.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { inFolder, measure, measureLoad, succeeded, typical } from "./measure.mjs";

const WORKLOADS = ["bulk", "paged", "fanout", "limited", "reports"];
const CANNOT = 3;
const here = (name) => join(import.meta.dirname, name);
const option = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: option("3"),
    rows: option("1000000"),
    seed: option("1"),
    peer: { type: "string", multiple: true, default: [] },
  },
});

async function floor(base, workload, expected) {
  const result = succeeded(await measure([process.execPath, here("floor.mjs"), base, workload]));
  assert.equal(Number(result.stdout), expected.rows);
  return result;
}

function penstock(base, workload, expected) {
  const manifest = JSON.parse(readFileSync(here(`workloads/${workload}.json`), "utf8"));
  const sql = `select count(*) as rows, sum(quantity)::bigint as "sumOfQuantity" from ${workload}.orders`;
  return measureLoad({ ...manifest, baseUrl: base }, base, { sql, expected: [expected] });
}

const peer = (command) => (base, workload, expected) =>
  inFolder(async (cwd) => {
    const result = await measure(["sh", "-c", `${command} "$@"`, "peer", base, workload], { cwd });
    if (result.code === CANNOT) return undefined;
    assert.deepEqual(JSON.parse(succeeded(result).stdout.trim().split("\n").at(-1)), expected);
    return result;
  });

const loaders = { floor, penstock, ...Object.fromEntries(values.peer.map((command, n) => [`peer ${n + 1}`, peer(command)])) };
const api = spawn(process.execPath, [here("api.mjs"), "--rows", values.rows, "--seed", values.seed], {
  stdio: ["ignore", "pipe", "inherit"],
});
try {
  const base = String(await once(api.stdout, "data")).trim();
  const control = async (name) => (await fetch(`${base}/${name}`, { headers: { connection: "close" } })).json();
  const expected = await control("_expected");
  console.log(
    "| workload | loader | seconds | CPU seconds | peak MB | × floor | × Penstock | 429s |\n|---|---|---|---|---|---|---|---|",
  );
  for (const workload of positionals.length > 0 ? positionals : WORKLOADS) {
    const runs = Object.fromEntries(Object.keys(loaders).map((name) => [name, []]));
    for (let round = 0; round < Number(values.runs); round++) {
      for (const [name, load] of Object.entries(loaders)) {
        // The API's rate window must empty between loaders.
        await sleep(workload === "limited" ? 1000 : 0);
        await control("_reset");
        const result = await load(base, workload, expected[workload]);
        if (result) runs[name].push({ ...result, throttled: (await control("_stats")).throttled });
      }
    }
    for (const [name, results] of Object.entries(runs)) {
      const { seconds, cpu, megabytes } = typical(results);
      const ratios = [runs.floor, runs.penstock].map((baseline) => (seconds / typical(baseline).seconds).toFixed(2));
      const throttled = Math.max(...results.map((result) => result.throttled));
      const cells =
        results.length > 0 ? [seconds.toFixed(2), cpu.toFixed(2), megabytes.toFixed(0), ...ratios, throttled] : ["cannot"];
      console.log(`| ${[workload, name, ...cells].join(" | ")} |`);
    }
  }
} finally {
  api.kill();
}
