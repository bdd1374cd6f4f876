// `npm run bench:jobs -- [CASE...] [--through cli,api,console,lambda] [--size small,large] [--runs 1] [--seed 1]`: see docs/benchmarks.md.
// `jobs` stands for every case of cases.ts, and `records` for every case of `npm run bench:records`.
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { inFolder, typical } from "../measure.mjs";
import { jobCases } from "./cases.ts";
import { api, cli } from "./interfaces.ts";
import { recordCases } from "./records.ts";
import { World } from "./world.ts";

const SHARES = { small: 0.1, large: 1 };
/** What ten times the input may cost. */
const TARGETS = { seconds: 11, megabytes: 2 };
const INTERFACES = {
  cli,
  api,
  console: async () => (await import("./console.ts")).console(),
  lambda: async () => (await import("./lambda.ts")).lambda(),
};

const option = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { through: option("cli"), size: option("small,large"), runs: option("1"), seed: option("1") },
});

function among(names, known) {
  for (const name of names) assert.ok(Object.hasOwn(known, name), `${name} is not one of ${Object.keys(known).join(", ")}.`);
  return names;
}

const groups = { jobs: jobCases(Number(values.seed)), records: recordCases(Number(values.seed)) };
const cases = { ...groups.jobs, ...groups.records };
const chosen = positionals.length > 0 ? positionals : ["jobs"];
const names = among(chosen, { ...groups, ...cases }).flatMap((name) => (name in groups ? Object.keys(groups[name]) : name));
const sizes = among(values.size.split(","), SHARES).sort((a, b) => SHARES[a] - SHARES[b]);

function once(face, { prepare }, size) {
  return inFolder(async (folder) => {
    const world = new World(folder);
    try {
      face.enter?.(world);
      const { step, check } = await prepare(world, size);
      const { answer, ...result } = await face.perform(world, step);
      await check(answer);
      return result;
    } finally {
      await world.close();
    }
  });
}

function growth(small, large, what) {
  if (!small) return "";
  const ratio = large[what] / small[what];
  return `${ratio.toFixed(2)}${ratio > TARGETS[what] ? " MISSED" : ""}`;
}

console.log("| case | through | size | seconds | CPU seconds | peak MB | × time | × memory |\n|---|---|---|--:|--:|--:|--:|--:|");
for (const through of among(values.through.split(","), INTERFACES)) {
  const face = await INTERFACES[through]();
  try {
    for (const name of names) {
      const { full, fullThrough, of } = cases[name];
      let smaller;
      for (const size of sizes.map((each) => Math.round(SHARES[each] * (fullThrough?.[through] ?? full)))) {
        const runs = [];
        while (runs.length < Number(values.runs)) runs.push(await once(face, cases[name], size));
        const result = typical(runs);
        const figures = [result.seconds.toFixed(2), result.cpu.toFixed(2), result.megabytes.toFixed(0)];
        const ratios = Object.keys(TARGETS).map((what) => growth(smaller, result, what));
        console.log(`| ${[name, through, `${size.toLocaleString("en")} ${of}`, ...figures, ...ratios].join(" | ")} |`);
        smaller = result;
      }
    }
  } finally {
    await face.close?.();
  }
}
process.exit();
