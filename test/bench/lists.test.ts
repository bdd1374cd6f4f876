// The CPU time of one page of every list, in a large project against a small one: npm run bench:lists
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { ROUTES } from "../../shared/api/routes.ts";
import { appendLog, logLine } from "../../shared/runs/log.ts";
import { readRecord } from "../../shared/runs/run-record.ts";
import { Control, hello } from "../support/control.ts";
import { manifest, range } from "../support/documents.ts";
import { addRuns, idOf, nameOf } from "../support/many-runs.ts";

const PAGE = 10;
const ROUNDS = 15;
const CALLS = 20;

/** `size` of each thing that is listed, and `runsEach` runs for each connection. */
async function project(size, runsEach) {
  const control = new Control();
  const { admin, platform } = control;
  for (const n of range(1, size)) {
    await control.apply(hello(nameOf(n), { schedule: "0 6 * * *" }), hello("versioned", { rows: n }));
    await admin.call("saveDraft", { connector: "drafted", text: `# ${n}`, revision: n - 1 });
    await admin.call("createToken", { role: "business" });
    await admin.call("setMember", { id: nameOf(n), role: "business" });
    await platform.catalog.swap({ project: "default", connection: nameOf(n), table: "greetings" }, null, {
      location: "",
      columns: [],
    });
  }
  const api = await control.api(() => ({ data: range(0, size).map((n) => ({ id: n && `bad-${n}` })) }));
  await control.apply(manifest(api));
  const { id } = await control.finish(await admin.call("startRun", { connection: "acme" }));
  const lines = range(1, size * runsEach).map((n) => logLine("info", `line ${n}`));
  await appendLog(platform, { project: "default", connection: "acme", run: id }, lines);
  const model = await readRecord(platform, "default", id);
  await addRuns(platform, { ...model, run: { ...model.run, status: "Completed", errors: [] } }, size, runsEach);
  return { client: control.http(await control.token("admin")), id, middle: idOf((size * runsEach) / 2) };
}

const page = { limit: PAGE };
const LISTS = [
  ["listConnections", () => page],
  ["listConnectors", () => page],
  ["listVersions", () => ({ ...page, connector: "versioned" })],
  ["listDraftVersions", () => ({ ...page, connector: "drafted" })],
  ["listCatalog", () => ({ page_size: PAGE })],
  ["listRuns", () => page],
  ["listRuns", () => ({ ...page, connection: nameOf(5) })],
  ["listRuns", () => ({ ...page, connector: nameOf(5) })],
  ["listRuns", () => ({ ...page, status: "Completed" })],
  ["listRuns", () => ({ ...page, status: "Failed" })],
  ["listRuns", () => ({ ...page, connection: nameOf(5), status: "Cancelled" })],
  ["listRuns", ({ middle }) => ({ ...page, after: middle })],
  ["getRunLog", ({ id }) => ({ ...page, id })],
  ["listTables", () => page],
  ["listDeadLetters", () => page],
  ["groupDeadLetters", () => page],
  ["listSecrets", () => ({ connection: nameOf(5) })],
  ["listTokens", () => page],
  ["listMembers", () => page],
  ["listAudit", () => page],
];

async function cpuMs(world, name, input) {
  // Keeps the caller under the API's rate limit.
  await sleep(CALLS / 2);
  const before = process.cpuUsage();
  for (let call = 0; call < CALLS; call++) await world.client.call(name, input(world));
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / CALLS;
}

test("with 1,000 connections and 100,000 runs, a page costs at most twice what it does with ten connections", async () => {
  expect(LISTS.map(([name]) => name)).toEqual(expect.arrayContaining(Object.keys(ROUTES).filter((name) => /^list/.test(name))));
  const worlds = [await project(10, 10), await project(1000, 100)];
  const results = [];
  for (const [name, input] of LISTS) {
    const best = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, world] of worlds.entries()) best[index] = Math.min(best[index], await cpuMs(world, name, input));
    }
    const { limit, page_size, id, ...filter } = input(worlds[0]);
    const [small, large, ratio] = [...best, best[1] / best[0]].map((value) => Number(value.toFixed(2)));
    results.push({ list: `${name} ${Object.keys(filter).join(", ")}`, "small, ms": small, "large, ms": large, ratio });
  }
  console.table(results);
  expect(results.filter(({ ratio }) => ratio > 2)).toEqual([]);
});
