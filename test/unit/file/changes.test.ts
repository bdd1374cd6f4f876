import { renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { csvOf, Folder, typed } from "../../support/files.ts";

const fields = typed({ id: "integer", value: "string" });
const keyed = { fields, uniqueKeys: ["id"] };
const appending = { fields, write: { mode: "append" } };
const row = (value) => `id,value\n1,${value}\n`;
const rename = ({ path }, from, to) => renameSync(join(path, from), join(path, to));

test.each([
  ["no keys", { fields }, "b.csv"],
  ["keys", keyed, "b.csv"],
  ["append", appending, "a.csv"],
])("a renamed file is not loaded twice: %s", async (_, node, file) => {
  const folder = new Folder({ "a.csv": row("x") });
  await folder.completes(node);
  rename(folder, "a.csv", "b.csv");
  await folder.completes(node);
  expect(await folder.rows("value, _file")).toEqual([["x", file]]);
  expect(Object.keys((await folder.loader.state()).files)).toEqual(["b.csv"]);
  expect(await folder.completes(node)).toMatchObject({ in: 0 });
});

test.each([
  ["no keys", { fields }, ["mon", "tue", "wed"]],
  ["keys", keyed, ["wed"]],
  ["append", appending, ["mon", "tue", "wed"]],
])("rotated files are loaded once, and the newest wins: %s", async (_, node, values) => {
  const folder = new Folder({ "log.csv": row("mon") });
  await folder.completes(node);
  rename(folder, "log.csv", "log1.csv");
  folder.write({ "log.csv": row("tue") });
  await folder.completes(node);
  rename(folder, "log1.csv", "log2.csv");
  rename(folder, "log.csv", "log1.csv");
  folder.write({ "log.csv": row("wed") });
  await folder.completes(node);
  expect((await folder.rows("value", "value")).flat()).toEqual(values);
  expect(await folder.completes(node)).toMatchObject({ in: 0 });
});

test("files that swap names add no rows", async () => {
  const folder = new Folder({ "a.csv": row("a"), "b.csv": row("bb") });
  await folder.completes(appending);
  rename(folder, "a.csv", "c");
  rename(folder, "b.csv", "a.csv");
  rename(folder, "c", "b.csv");
  expect(await folder.completes(appending)).toMatchObject({ in: 0 });
  expect(await folder.completes(appending)).toMatchObject({ in: 0 });
});

test("a later file is no rename for having the content, or the size and time, of one that is gone", async () => {
  const folder = new Folder({ "mon.csv": row("x") });
  utimesSync(join(folder.path, "mon.csv"), 1000, 1000);
  await folder.completes({ fields });
  rmSync(join(folder.path, "mon.csv"));
  folder.write({ "tue.csv": row("x"), "wed.csv": row("y") });
  utimesSync(join(folder.path, "wed.csv"), 1000, 1000);
  await folder.completes({ fields });
  expect((await folder.rows("_file", "_file")).flat()).toEqual(["mon.csv", "tue.csv", "wed.csv"]);
});

test("a file that is written again under its name is the only one read, and wins", async () => {
  const folder = new Folder({ "mon.csv": row("mon"), "tue.csv": row("tue") });
  await folder.completes(keyed);
  folder.write({ "mon.csv": row("next mon") });
  expect(await folder.completes(keyed)).toMatchObject({ in: 1 });
  expect(await folder.rows("value")).toEqual([["next mon"]]);
});

test("a renamed file does not overwrite the keys of a later one", async () => {
  const folder = new Folder({ "jan.csv": csvOf(2, () => "jan") });
  await folder.completes(keyed);
  folder.write({ "feb.csv": row("feb") });
  await folder.completes(keyed);
  rename(folder, "jan.csv", "z.csv");
  await folder.completes(keyed);
  expect((await folder.rows("value")).flat()).toEqual(["feb", "jan"]);
});

test.each([
  ["earlier", { "a.csv": row('"never closed'), "b.csv": row("b") }],
  ["later", { "a.csv": row("a"), "b.csv": row('"never closed') }],
])("once the %s file that failed is mended, the later file wins", async (_, files) => {
  const folder = new Folder(files);
  await folder.ends("Partial", keyed);
  for (const [name, text] of Object.entries(files)) if (text.includes("never")) folder.write({ [name]: row(name[0]) });
  await folder.completes(keyed);
  expect(await folder.rows("value")).toEqual([["b"]]);
});

test("numbers in names sort by their value", async () => {
  const folder = new Folder({ "part-9.csv": row("nine"), "part-10.csv": row("ten") });
  await folder.completes(keyed);
  expect(await folder.rows("value")).toEqual([["ten"]]);
});

test.each([
  ["no keys", { fields }],
  ["keys", keyed],
  ["a full refresh", { fields, isFullRefresh: true }],
])("mending a line closes its dead letter, and no other: %s", async (_, node) => {
  const folder = new Folder({ "a.csv": "id,value\n1,a,extra\n2,b\nx,c\n", "b.csv": "id,value\n4,d\n5,e,extra\n" });
  await folder.completes(node);
  folder.write({ "a.csv": "id,value\n1,a\n2,b\nx,c\n" });
  await folder.completes(node);
  const open = (await folder.loader.letters()).map(({ partition, reason }) => `${partition} ${reason}`);
  expect(open.sort()).toEqual(["a.csv CastFailed", "b.csv MalformedSource"]);
});

test.each([
  ["keys", keyed],
  ["append", appending],
])("a new export under an old name leaves the dead letters of the one before, even once mended: %s", async (_, node) => {
  const folder = new Folder({ "changes.csv": "id,value\n1,a\n2,b,extra\n" });
  await folder.completes(node);
  folder.write({ "changes.csv": "id,value\n3,c\n4,d,extra\n5,e,extra\n" });
  await folder.completes(node);
  expect(await folder.loader.letters()).toHaveLength(3);
  for (const rest of ["4,d\n5,e,extra\n", "4,d\n5,e\n"]) {
    folder.write({ "changes.csv": `id,value\n3,c\n${rest}` });
    await folder.completes(node);
  }
  expect((await folder.loader.letters()).map(({ record }) => record)).toEqual([expect.stringContaining("2,b,extra")]);
});

test("a full refresh with keys sets a row of totals aside, and still removes the rows that are gone", async () => {
  const node = { fields: typed({ id: "string", note: "string", sum: "integer" }), uniqueKeys: ["id"], isFullRefresh: true };
  const folder = new Folder({ "a.csv": "id,note,sum\na,x,1\nb,y,2\nTotal,,3\n" });
  await folder.completes(node);
  folder.write({ "a.csv": "id,note,sum\na,x,1\nTotal,,1\n" });
  expect(await folder.completes(node)).toMatchObject({ deadLetters: 1 });
  expect(await folder.rows("id, sum")).toEqual([["a", 1]]);
});
