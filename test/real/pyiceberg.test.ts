import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { describeTable } from "../../shared/tables/describe.ts";
import { runQuery } from "../../shared/tables/query.ts";
import { items } from "../support/documents.ts";
import { testFolder, testPlatform } from "../support/platform.ts";
import { program } from "../support/programs.ts";
import { changeThroughItsLife, keepDeleted, readThroughUpkeep, rowOf, TYPES } from "../support/table-life.ts";
import { TestTable } from "../support/tables.ts";

const SCRIPT = fileURLToPath(new URL("./pyiceberg-table.py", import.meta.url));

afterEach(() => vi.useRealTimers());

async function start(table, ...args) {
  const { location } = await table.platform.catalog.get(table.ref);
  const running = promisify(execFile)(program("pyiceberg"), [SCRIPT, location, ...args]);
  onTestFinished(() => void running.child.kill());
  return { child: running.child, answer: running.then(({ stdout }) => JSON.parse(stdout)) };
}

const pyiceberg = async (table, ...args) => (await start(table, ...args)).answer;

/** It deletes the row 2 by writing its file again, and adds the rows 5 and 6. */
async function letPyicebergChange(table) {
  const version = await table.version();
  await table.platform.catalog.swap(table.ref, version, { location: await pyiceberg(table, "change"), columns: [] });
}

const inOrder = (rows) => rows.toSorted((a, b) => Number(a.id) - Number(b.id));

async function expectSameRows(table, step, filter = "true") {
  const sql = `FROM shop.items WHERE ${filter}`;
  const { columns, rows } = await runQuery(table.platform, { project: "default", sql, mayRead: async () => true });
  const ours = rows.map((row) => Object.fromEntries(columns.map(({ name }, index) => [name, row[index]])));
  expect(inOrder(await pyiceberg(table, "read", filter)), step).toEqual(inOrder(ours));
  return ours.length;
}

test("pyiceberg reads the same rows as a query after every kind of change", async () => {
  const table = new TestTable(testPlatform(), { types: TYPES });
  await changeThroughItsLife(table, (step) => expectSameRows(table, step));
});

test.each([
  ["day", "month", "day >= '2026-02-01'"],
  ["day", "identity", "day = '2026-02-02'"],
  ["seen", "day", "seen < '2026-03-02T00:00:00+00:00'"],
  ["seen", "identity", "seen = '2026-03-02T23:00:00.000002+00:00'"],
  ["cost", "identity", "cost < 0.00"],
  ["name", "identity", "name = 'Köln/2'"],
  ["active", "identity", "active = true"],
])("pyiceberg prunes partitions by the %s's %s without missing a row", async (field, transform, filter) => {
  const table = new TestTable(testPlatform(), { types: TYPES, partitionBy: [{ field, transform }] });
  await table.load([...[1, 2, 3, 4, 5, 6].map((id) => rowOf(id)), { id: 7 }]);
  await table.load([rowOf(2, { score: 9 }), rowOf(3, { score: 9 })]);
  expect(await expectSameRows(table, field, filter)).toBeGreaterThan(0);
});

test("rows that pyiceberg deletes and adds stay so through later loads", async () => {
  const table = new TestTable(testPlatform());
  await table.load(
    [1, 2, 3, 4].map((id) => ({ id, name: "ours" })),
    { at: 1000 },
  );
  await letPyicebergChange(table);
  const [theirs] = (await describeTable(table.platform, table.ref)).snapshots;
  expect(await table.rows()).toEqual([
    [1, "ours"],
    [3, "ours"],
    [4, "ours"],
    [5, "theirs"],
    [6, "theirs"],
  ]);

  await table.load([{ id: 5, name: "ours" }]);
  await table.upkeep();
  expect(await table.rows()).toEqual([
    [1, "ours"],
    [3, "ours"],
    [4, "ours"],
    [5, "ours"],
    [6, "theirs"],
  ]);
  expect((await describeTable(table.platform, table.ref)).snapshots).toContainEqual(theirs);
  await expectSameRows(table, "after another writer");
});

test("a row that pyiceberg deletes, from a file that has position deletes, does not come back", async () => {
  const table = new TestTable(testPlatform());
  await table.load([...items(1, 4), ...items(7, 40)]);
  await table.load([{ id: 3, name: "changed" }]);
  await letPyicebergChange(table);
  await keepDeleted(table, [2], (step) => expectSameRows(table, step));
});

test("a scan by pyiceberg outlasts compaction and expiry", async () => {
  const table = new TestTable(testPlatform());
  await readThroughUpkeep(table, async () => {
    const { child, answer } = await start(table, "pause");
    await Promise.race([once(child.stdout, "data"), answer]);
    return () => {
      child.stdin.end();
      return answer;
    };
  });
});

test("pyiceberg reads the table of a home that was moved, once it has had a load", async () => {
  const table = new TestTable(testPlatform());
  await table.load(items(1, 50));
  await table.load([{ id: 1, name: "changed" }]);
  const home = testFolder();
  cpSync(table.platform.home, home, { recursive: true });
  rmSync(join(table.platform.home, "objects"), { recursive: true });
  table.platform = testPlatform(undefined, home);
  await table.load([{ id: 2, name: "changed" }]);
  await table.upkeep();
  expect(await expectSameRows(table, "moved")).toBe(50);
});
