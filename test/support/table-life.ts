import { expect, vi } from "vitest";
import { OP } from "../../shared/landing/format.ts";
import { describeTable } from "../../shared/tables/describe.ts";
import { GRACE_MS } from "../../shared/tables/sweep.ts";
import { range } from "./documents.ts";

export const TYPES = {
  id: "integer",
  name: "string",
  big: "integer",
  count: "integer",
  score: "number",
  active: "boolean",
  day: "date",
  seen: "datetime",
  cost: { type: "decimal", precision: 12, scale: 2 },
};

export const rowOf = (id, change) => ({
  id,
  name: `Köln/${id}`,
  big: 9007199254740993n + BigInt(id),
  count: id,
  score: id / 4,
  active: id % 2 === 0,
  day: ["2026-01-01", "2026-02-01", "2026-02-02"][id % 3],
  seen: `2026-03-0${1 + ((id + 1) % 2)}T23:00:00.00000${id % 10}Z`,
  cost: `${3 - id}.25`,
  ...change,
});

const rowsUpTo = (count) => Array.from({ length: count }, (_, index) => rowOf(index + 1));

/** Takes a table of `TYPES` through every kind of change, and calls `check` after each. It moves the clock. */
export async function changeThroughItsLife(table, check) {
  await table.load([]);
  await check("no rows");
  await table.load([...rowsUpTo(30), { id: 99 }]);
  await check("first load");
  await table.load([rowOf(2, { name: "changed" }), { id: 3, _op: OP.delete }, rowOf(31)]);
  await check("upsert");
  await table.load(rowsUpTo(25), { removals: [{}] });
  await check("replace");
  table.types = { ...table.types, added: "string" };
  await table.load([rowOf(4, { added: "new" })]);
  await check("added column");
  table.types = { ...table.types, count: "number" };
  await table.load([rowOf(5, { count: 2.5 })]);
  await check("widened column");
  table.shape = {
    ...table.shape,
    partitionBy: [
      { field: "day", transform: "month" },
      { field: "active", transform: "identity" },
    ],
  };
  await table.load([rowOf(6, { name: "partitioned" })]);
  await check("partitioning");
  for (let run = 0; run < 12; run++) await table.load([rowOf(40 + 6 * run), rowOf(7 + run, { name: "again" })]);
  await compact(table);
  await check("compaction");
  table.types = { ...table.types, day: "datetime" };
  await table.load([rowOf(8, { day: "2026-05-05T05:05:05Z" })]);
  await check("widened partition column");
  for (const _ of [1, 2]) await expire(table);
  await check("expiry");
}

/** Has upkeep merge the table's files. */
async function compact(table) {
  const { files } = await describeTable(table.platform, table.ref);
  await table.upkeep();
  expect((await describeTable(table.platform, table.ref)).files).toBeLessThan(files);
}

/** Has upkeep expire every snapshot but the last. The first call finds their files unused, and the second removes them. */
async function expire(table) {
  vi.setSystemTime(Date.now() + 25 * GRACE_MS);
  await table.upkeep();
  expect((await describeTable(table.platform, table.ref)).snapshots).toHaveLength(1);
}

/** Checks that the ids which another engine has deleted stay away through upserts of their neighbours, compaction and expiry. */
export async function keepDeleted(table, deleted: number[], check) {
  const ids = async () => (await table.rows("id")).flat();
  const left = await ids();
  expect(left.filter((id) => deleted.includes(id))).toEqual([]);
  const upsert = async () => {
    for (const id of left.slice(0, 24)) await table.load([rowOf(id, { name: `changed at ${table.clock}` })]);
  };
  for (const step of [upsert, compact, expire, expire, upsert]) {
    await step(table);
    expect(await ids(), step.name).toEqual(left);
    await check(`${step.name} after another engine's deletes`);
  }
}

/**
 * Fills an empty table with many files, and compacts it and expires its snapshots under a reader. `begin` takes a query of the ids
 * part of the way, and gives the function that finishes it. It moves the clock.
 */
export async function readThroughUpkeep(table, begin: () => Promise<() => Promise<number[]>>) {
  for (const file of range(0, 14)) await table.load(range(file * 20 + 1, file * 20 + 20).map((id) => ({ id, name: "first" })));
  await table.load(range(1, 15).map((file) => ({ id: file * 20, name: "second" })));
  const [finish, finishTooLate] = [await begin(), await begin()];
  await compact(table);
  await expire(table);
  vi.setSystemTime(Date.now() + GRACE_MS - 60_000);
  await table.upkeep();
  expect((await finish()).sort((a, b) => a - b)).toEqual(range(1, 300));
  // The same query fails once the files are gone, so the one above did still need them.
  await expire(table);
  await expect(finishTooLate()).rejects.toThrow();
}
