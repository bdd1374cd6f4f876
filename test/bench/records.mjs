// `npm run bench:records -- [CASE...] [--runs 1] [--rows 300000] [--seed 1] [--times 10]`: see docs/benchmarks.md.
import { parseArgs } from "node:util";
import { measureLoad, typical } from "./measure.mjs";
import { CASES as API_CASES, FILE_CASES } from "./records/cases.mjs";
import { prepare } from "./records/serve.mjs";

const CASES = { ...API_CASES, ...FILE_CASES };
const BASELINE_RUNS = 3;
const option = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: option("1"), rows: option("300000"), seed: option("1"), times: option("10") },
});
const [runs, rows, seed, times] = [values.runs, values.rows, values.seed, values.times].map(Number);
const unknown = positionals.find((name) => !Object.hasOwn(CASES, name));
if (unknown) throw new Error(`There is no case ${unknown}. The cases are: ${Object.keys(CASES).join(", ")}.`);
if (!(rows >= 1000 && rows < 1e7 && times >= 1 && times <= 10))
  throw new Error("--rows is 1000 to 9999999, and --times 1 to 10.");

async function load(serve, count, copies = 1) {
  const { base, document, check, stop, ...size } = await serve(copies);
  try {
    const results = [];
    while (results.length < count) results.push(await measureLoad(document, base, check));
    return { ...typical(results), ...size };
  } finally {
    stop();
  }
}

const line = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const head = (...names) => console.log(`\n| ${names.join(" | ")} |\n|---${"|--:".repeat(names.length - 1)}|`);
const usage = ({ rows, seconds, cpu, megabytes }) => [rows, seconds.toFixed(2), cpu.toFixed(2), megabytes.toFixed(0)];
const USAGE = ["rows", "seconds", "CPU seconds", "peak MB"];

// What any run costs is left out of the ratios, which it would otherwise flatter.
const empty = await load(prepare(CASES.json, { rows: 1, seed }), BASELINE_RUNS);
console.log(
  `A run of one row takes ${empty.seconds.toFixed(2)} s, and ${empty.cpu.toFixed(2)} s of CPU. The ratios leave that out.`,
);
head("case", ...USAGE, "bytes a record", "× JSON", "× JSON, CPU", "× JSON, a byte");
const grown = [];
let plain;
for (const name of new Set(["json", ...(positionals.length > 0 ? positionals : Object.keys(CASES))])) {
  const serve = prepare(CASES[name], { rows, seed });
  const result = await load(serve, plain ? runs : Math.max(runs, BASELINE_RUNS));
  plain ??= result;
  const cost = (run, figure, unit) => (run[figure] - empty[figure]) / run[unit];
  const ratio = (figure, unit) => (cost(result, figure, unit) / cost(plain, figure, unit)).toFixed(2);
  const ratios = [ratio("seconds", "rows"), ratio("cpu", "rows"), ratio("seconds", "bytes")];
  line(`\`${name}\``, ...usage(result), Math.round(result.bytes / result.rows), ...ratios);
  if (CASES[name].grows && times > 1) grown.push([name, result, await load(serve, 1, times)]);
}

if (grown.length > 0) head(`case, at ${times} times the size`, ...USAGE, "× the time", "× the CPU", "× the memory");
for (const [name, small, large] of grown) {
  line(
    `\`${name}\``,
    ...usage(large),
    ...["seconds", "cpu", "megabytes"].map((figure) => (large[figure] / small[figure]).toFixed(2)),
  );
}
