// Prices the benchmark's workloads on the rehearsal, and checks the targets.
// Usage: npm run bench:cloud -- [PART...] [--upsert-rows 10000000] [--children 2048]. The parts are the keys of PARTS.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { connection, manifest, minutes, range, withToken } from "../../support/documents.ts";
import { Cloud } from "../rehearsal/cloud.ts";
import { CloudSandbox } from "../rehearsal/sandbox.ts";
import { synthesiseForNow } from "../rehearsal/synthesise.ts";
import { meter } from "./meter.ts";
import { PRICES } from "./prices.ts";
import { HOURLY, quotas } from "./quotas.ts";
import { scaleOut } from "./scale-out.ts";
import { startUp } from "./start-up.ts";

const BENCH = join(import.meta.dirname, "../../bench");
const MINUTES_A_MONTH = 730 * 60;
/** A mapping keeps up to five long polls of 20 s open on an empty queue. */
const IDLE_POLLS_A_MINUTE = 5 * 3;
const options = {
  "upsert-rows": { type: "string", default: "10000000" },
  children: { type: "string", default: "2048" },
} as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const upsertRows = Number(values["upsert-rows"]);

async function startApi(rows) {
  const child = spawn(process.execPath, [join(BENCH, "api.mjs"), "--rows", `${rows}`], { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => child.kill());
  return `${await once(child.stdout, "data")}`.trim();
}

const assembly = await synthesiseForNow({ workers: 8, console: false });
const [api, largeApi] = await Promise.all([1_000_000, upsertRows].map(startApi));
const cloud = await Cloud.start(assembly, { workers: 6, allowHosts: [api, largeApi].map((url) => new URL(url).host) });
const t = new CloudSandbox(cloud);
process.on("exit", () => t.close());
const table = {};
const verdicts = [];
let slot = Date.UTC(2026, 0, 1);

function judge(what, value, target, side = "under") {
  const isMet = side === "under" ? value < target : value >= target;
  verdicts.push(`${what}: ${+value.toPrecision(3)} (target: ${side} ${+target.toPrecision(3)})${isMet ? "" : " MISSED"}`);
  if (!isMet) process.exitCode = 1;
}

/** Applies a connector with an hourly connection, and gives the way to run its next slot. */
async function prepare(document, parameters) {
  const name = document.name.toLowerCase();
  await t.apply(document, connection(name, { connector: name, parameters, schedule: HOURLY }));
  const schedule = await cloud.scheduler.find({ project: t.project, connection: name });
  return async () => {
    cloud.services.events = [];
    slot += 3_600_000;
    await cloud.scheduler.fire(schedule, slot);
    while (cloud.services.events.length === 0) await sleep(10);
    const [{ Detail }] = cloud.services.events;
    assert.equal(Detail.status, "Completed", JSON.stringify(Detail));
    return Detail;
  };
}

/** Runs a connector as a schedule would, with every function cold. */
async function scheduledRun(label, document, parameters) {
  const measured = await meter(cloud, await prepare(document, parameters));
  if (label) table[label] = { rows: measured.result.out, ...measured.counts, $: +measured.total.toPrecision(2) };
  return measured;
}

const workloadOf = (name, baseUrl) => ({ ...JSON.parse(readFileSync(join(BENCH, `workloads/${name}.json`), "utf8")), baseUrl });

async function workload(name) {
  const { total } = await scheduledRun(name, workloadOf(name, api));
  const { rows, sumOfQuantity } = (await (await fetch(`${api}/_expected`)).json())[name];
  await t.hasRows(["n", "q"], [[rows, sumOfQuantity]], `(select count(*) n, sum(quantity) q from ${name}.orders)`);
  if (name === "bulk") judge("bulk, $ for a million rows", total / (rows / 1e6), 0.002);
}

async function nothingNew() {
  const data = [{ id: 1, updated: minutes(-60) }];
  const source = await t.api(() => ({ data: data.splice(0) }));
  const incremental = { strategy: "cursor", cursorPath: ["updated"], request: { into: "query", startName: "since" } };
  const document = manifest(source, { incremental }, withToken);
  await scheduledRun(undefined, document, { Token: "token-of-the-benchmark" });
  const { total } = await scheduledRun("nothing new", document, { Token: "token-of-the-benchmark" });
  judge("a run that finds nothing new, $", total, 0.0003);
}

async function idle() {
  const { template, scheduler } = cloud;
  let month = template.all("AWS::CloudWatch::Alarm").length * PRICES.alarmMonth;
  month += template.all("AWS::Lambda::EventSourceMapping").length * IDLE_POLLS_A_MINUTE * MINUTES_A_MONTH * PRICES.sqs;
  for (const schedule of template.all("AWS::Scheduler::Schedule")) {
    const fire = () => scheduler.fire(schedule);
    const [cold, warm] = [await meter(cloud, fire), await meter(cloud, fire, { cold: false })];
    // Lambda replaces a sandbox in use every few hours. This takes it to be every hour.
    month += (MINUTES_A_MONTH / parseInt(schedule.ScheduleExpression.slice(5), 10)) * warm.total + 730 * cold.total;
  }
  judge("an idle deployment, $ a month", month, 3);
}

async function upsert() {
  await scheduledRun(`load of ${upsertRows}`, { ...workloadOf("bulk", largeApi), name: "large" });
  const prefix = `${t.project}/tables/large/`;
  const listing = await cloud.emulators.rest("s3", "GET", `/${cloud.template.outputs.DataBucket}?list-type=2&prefix=${prefix}`);
  const stored = [...`${listing}`.matchAll(/<Size>(\d+)</g)].reduce((sum, [, size]) => sum + Number(size), 0);
  const data = range(1, 10_000).map((n) => ({ id: 1 + ((n * 2_654_435_761) % upsertRows), note: "changed" }));
  const changes = await t.api(() => ({ data }));
  const { calls, result } = await scheduledRun("upsert of 10000", { ...workloadOf("bulk", changes.url), name: "large" });
  assert.equal(result.out, data.length);
  const read = calls.filter(({ key }) => key?.startsWith(prefix)).reduce((sum, { received }) => sum + received, 0);
  judge(`an upsert, share read of the table's ${Math.round(stored / 1e6)} MB`, read / stored, 0.2);
  await t.hasRows(["n", "c"], [[upsertRows, data.length]], "(select count(*) n, count_if(note = 'changed') c from large.orders)");
}

async function start() {
  const { empty, sdkLoad, worker } = await startUp(cloud);
  judge(`the worker's start, ms (empty process ${Math.round(empty)}, SDK ${Math.round(sdkLoad)})`, worker, 3 * empty + sdkLoad);
}

async function scale() {
  const run = async (document) => (await meter(cloud, await prepare(document), { cold: false })).ms;
  const rows = await scaleOut(t, run, Number(values.children), [1, 2, 4, 8]);
  console.table(rows.map((row) => ({ ...row, seconds: +row.seconds.toFixed(1), share: +row.share.toFixed(2) })));
  judge("8 workers, share of linear gain", rows.at(-1).share, 0.8, "at least");
}

async function fleet() {
  const { rows, dollarsADay } = await quotas(t, prepare);
  console.table(rows);
  console.log(`The fleet's requests and invocations, without its waits for the API: $${Math.round(dollarsADay)} a day`);
}

const workloads = ["bulk", "paged", "fanout", "limited", "reports"].map((name) => [name, () => workload(name)]);
const PARTS = {
  start,
  idle,
  "nothing-new": nothingNew,
  ...Object.fromEntries(workloads),
  upsert,
  "scale-out": scale,
  quotas: fleet,
};
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  assert.ok(PARTS[name], `The parts are ${Object.keys(PARTS).join(", ")}.`);
  console.error(`Measuring ${name}`);
  await PARTS[name]();
}
if (Object.keys(table).length > 0) console.table(table);
console.log(verdicts.join("\n"));
process.exit();
