// `npm run bench:files -- [--runs 3] [--rows 1000000] [--times 10]`: the `bulk` workload's records as one CSV file, beside the same
// records as JSON from the API and beside DuckDB's own copy of the file to Parquet; then the memory of a file `times` as large.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { inFolder, measure, measureLoad, succeeded, typical } from "./measure.mjs";
import { fileConnector } from "./records/serve.mjs";

const here = (name) => join(import.meta.dirname, name);
const option = (value) => ({ type: "string", default: value });
const { values } = parseArgs({ options: { runs: option("3"), rows: option("1000000"), times: option("10") } });
const [runs, rows, times] = [values.runs, values.rows, values.times].map(Number);
const bulk = JSON.parse(readFileSync(here("workloads/bulk.json"), "utf8"));
const columns = Object.entries(bulk.nodes.orders.fields);
const fields = Object.fromEntries(columns.map(([name, { type }]) => [name, { type }]));
const COPY = `const [, from, to] = process.argv;
  const duck = await (await (await import("@duckdb/node-api")).DuckDBInstance.create()).connect();
  await duck.run(\`COPY (FROM read_csv('\${from}')) TO '\${to}' (COMPRESSION zstd)\`);`;

/** Writes the API's records `copies` times, each time under new ids. */
async function writeCsv(path, base, copies) {
  writeFileSync(path, `${Object.keys(fields)}\n`);
  const paths = columns.slice(1).map(([name, { dataPath = name }]) => dataPath.split("."));
  for (let query = ""; query !== undefined; ) {
    const { data, next } = await (await fetch(`${base}/bulk/orders${query}`)).json();
    const rests = data.map((record) => paths.map((keys) => keys.reduce((value, key) => value[key], record)).join());
    for (let copy = 0; copy < copies; copy++) {
      appendFileSync(path, data.map(({ id }, index) => `${id + copy * rows},${rests[index]}\n`).join(""));
    }
    query = next ? `?cursor=${next}` : undefined;
  }
}

const sql = "select count(*) as rows, sum(quantity)::bigint as sum from bulk.orders";
const load = (document, base, expected) => measureLoad(document, base, { sql, expected: [expected] });

const api = spawn(process.execPath, [here("api.mjs"), "--rows", String(rows)], { stdio: ["ignore", "pipe", "inherit"] });
try {
  const base = String(await once(api.stdout, "data")).trim();
  const { sumOfQuantity } = (await (await fetch(`${base}/_expected`)).json()).bulk;
  const expected = (copies) => ({ rows: rows * copies, sum: sumOfQuantity * copies });
  await inFolder(async (path) => {
    const connector = (glob, node) => fileConnector("bulk", path, { glob, uniqueKeys: ["id"], ...node });
    const [csv, parquet] = ["one.csv", "one.parquet"].map((name) => join(path, name));
    await writeCsv(csv, base, 1);
    if (times > 1) await writeCsv(join(path, "large.csv"), base, times);
    const loaders = {
      "DuckDB's copy": async () =>
        succeeded(await measure([process.execPath, "--input-type=module", "-e", COPY, csv, parquet], { cwd: here(".") })),
      "bulk JSON": () => load({ ...bulk, baseUrl: base }, base, expected(1)),
      "CSV, declared": () => load(connector("one.csv", { fields }), base, expected(1)),
      "CSV, inferred": () => load(connector("one.csv"), base, expected(1)),
    };
    const results = new Map(Object.keys(loaders).map((name) => [name, []]));
    for (let round = 0; round < runs; round++) {
      for (const [name, run] of Object.entries(loaders)) results.get(name).push(await run());
    }
    if (times > 1)
      results.set(`CSV, ${times} times the size`, [await load(connector("large.csv", { fields }), base, expected(times))]);
    const [duck, json, declared] = [...results.values()].map(typical);
    console.log(`${rows} rows, ${(statSync(csv).size / 1e6).toFixed(0)} MB of CSV\n`);
    console.log(
      "| load | seconds | CPU seconds | peak MB | × DuckDB | × JSON | × the CSV's memory |\n|---|---|---|---|---|---|---|",
    );
    for (const [name, each] of results) {
      const { seconds, cpu, megabytes } = typical(each);
      const ratios = [seconds / duck.seconds, seconds / json.seconds, megabytes / declared.megabytes];
      console.log(
        `| ${[name, seconds.toFixed(2), cpu.toFixed(2), megabytes.toFixed(0), ...ratios.map((ratio) => ratio.toFixed(2))].join(" | ")} |`,
      );
    }
  });
} finally {
  api.kill();
}
