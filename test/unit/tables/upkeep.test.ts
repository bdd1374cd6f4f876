import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { cpSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { Pause } from "../../../shared/core/pause.ts";
import { describeTable } from "../../../shared/tables/describe.ts";
import { tableHome } from "../../../shared/tables/home.ts";
import { GRACE_MS } from "../../../shared/tables/sweep.ts";
import { openTable, readTable } from "../../../shared/tables/table.ts";
import { items } from "../../support/documents.ts";
import { testFolder, testPlatform } from "../../support/platform.ts";
import { readThroughUpkeep } from "../../support/table-life.ts";
import { asRemote, TestTable } from "../../support/tables.ts";

afterEach(() => vi.useRealTimers());

const keysOf = async ({ platform }) => (await platform.objects.list("default/tables/")).map(({ key }) => key).sort();

async function upkeepAfter(table, ms) {
  vi.setSystemTime(Date.now() + ms);
  await table.upkeep();
}

test("files and snapshots stay few over many small loads", async () => {
  const table = new TestTable(testPlatform());
  for (let run = 1; run <= 40; run++) {
    await table.load([run, Math.ceil(run / 2)].map((id) => ({ id, name: `run ${run}` })));
    await table.upkeep();
  }
  const { rows, files, snapshots } = await describeTable(table.platform, table.ref);
  expect([rows, snapshots.length]).toEqual([40, 20]);
  expect(files).toBeLessThan(6);
  expect(await table.rows()).toEqual(Array.from({ length: 40 }, (_, at) => [at + 1, `run ${at < 20 ? 2 * at + 2 : at + 1}`]));
});

test("unused files go only when two sweeps have found them, and then upkeep rests", async () => {
  const table = new TestTable(testPlatform());
  for (const name of ["a", "b", "c"]) await table.load([{ id: 1, name }]);
  const [orphan, foreign] = [randomUUID(), "00000-0-being-written"].map(
    (name) => `default/tables/shop/items/data/${name}.parquet`,
  );
  for (const key of [orphan, foreign]) await table.platform.objects.put(key, Buffer.from("x"));
  const before = await keysOf(table);
  await upkeepAfter(table, 25 * GRACE_MS);
  await upkeepAfter(table, GRACE_MS / 2);
  expect(await keysOf(table)).toEqual(expect.arrayContaining(before));
  await upkeepAfter(table, GRACE_MS);
  expect((await keysOf(table)).filter((key) => key.includes("/data/"))).toEqual([foreign, expect.not.stringContaining(orphan)]);
  const version = await table.version();
  await upkeepAfter(table, 25 * GRACE_MS);
  expect(await table.version()).toBe(version);
  expect(await table.rows()).toEqual([[1, "c"]]);
});

test.each([
  ["has found the table", "get", (platform) => platform],
  ["has begun to download it", "download", asRemote],
])("a query that %s outlasts compaction and expiry", async (_, method, viewOf) => {
  const table = new TestTable(testPlatform());
  await readThroughUpkeep(table, async () => {
    const platform = viewOf(table.platform);
    const gate = new EventEmitter().setMaxListeners(0);
    const [reached, resumed] = [once(gate, "reached"), once(gate, "resumed")];
    async function held(...args) {
      gate.emit("reached");
      await resumed;
      return platform.objects[method](...args);
    }
    const objects = new Proxy(platform.objects, { get: (real, name) => (name === method ? held : real[name]?.bind(real)) });
    const rows = new TestTable({ ...platform, objects }).query("SELECT id FROM shop.items");
    await reached;
    return async () => {
      gate.emit("resumed");
      return (await rows).flat();
    };
  });
});

test("a table that was moved is listed at its new address, and none of its rows is written again", async () => {
  const table = new TestTable(testPlatform());
  await table.load(items(1, 50));
  await table.load([{ id: 1, name: "changed" }]);
  const dataKeys = async () => (await keysOf(table)).filter((key) => /\/data\/[\da-f-]{36}\.parquet/.test(key));
  const [rows, before] = [await table.rows(), await dataKeys()];
  const home = testFolder();
  cpSync(table.platform.home, home, { recursive: true });
  table.platform = testPlatform(undefined, home);
  for (const _ of [1, 2, 3]) await upkeepAfter(table, 25 * GRACE_MS);
  const { data, deletes } = await openTable(await readTable(tableHome(table.platform, table.ref)));
  expect([...data, ...deletes].map(({ path }) => path.startsWith(`file://${home}/`))).toEqual([true, true, true]);
  expect([await table.rows(), await dataKeys()]).toEqual([rows, before]);
});

test("a paused load whose files were swept writes them again", async () => {
  const table = new TestTable(testPlatform());
  await table.load([{ id: 1 }]);
  const requests = await Promise.all([2, 3].map((id) => table.request([{ id }])));
  const request = { ...requests[0], landed: 2, files: requests.map(({ files }) => ({ ...files[0], bytes: 2 ** 28 })) };
  await expect(table.commit(request, { pause: AbortSignal.abort() })).rejects.toBeInstanceOf(Pause);
  for (const _ of [1, 2]) await upkeepAfter(table, GRACE_MS);
  await table.commit(request);
  expect((await table.rows("id")).flat()).toEqual([1, 2, 3]);
});

test("old rows follow a new partitionBy", async () => {
  const table = new TestTable(testPlatform(), { types: { id: "integer", day: "date" } });
  await table.load(["2026-01-01", "2026-01-31", "2026-02-01", null].map((day, id) => ({ id, day })));
  await table.load([], { shape: { partitionBy: [{ field: "day", transform: "month" }] } });
  await table.upkeep();
  expect(await describeTable(table.platform, table.ref)).toMatchObject({
    rows: 4,
    files: 3,
    partitionBy: [{ field: "day", transform: "month" }],
  });
});
