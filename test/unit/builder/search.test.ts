import { expect, test } from "vitest";
import { Control, refusal, scoped } from "../../support/control.ts";
import { connection, manifest } from "../../support/documents.ts";

async function shopWith(rows: () => object[], overrides = { isFullRefresh: true } as object) {
  const control = new Control();
  const api = await control.api(() => ({ data: rows() }));
  await control.apply(manifest(api, overrides), scoped(connection("shop", { connector: "Acme" }), "sales"));
  await control.run("shop");
  const ids = async (text, client = control.admin) => (await client.call("search", { text })).hits.map(({ row }) => row.id);
  const index = async () => (await control.platform.objects.list("default/search/")).map(({ key }) => key);
  return { control, ids, index };
}

test("rows are ranked by how many of the words they have, and by rarity, whatever the case or accents", async () => {
  const filler = "word ".repeat(900);
  const names = [
    "Refund for Zürich",
    "refund",
    "a refund that was asked for twice",
    "zurich",
    "東京の注文",
    `${filler} needle ${filler}`,
    "it's",
    '"quoted",\r\nsecond\u0000line',
  ];
  const { control, ids } = await shopWith(() => names.map((name, id) => ({ id: id + 100, name })));
  expect(await ids("ZURICH refund")).toEqual([100, 103, 101, 102]);
  expect([await ids("東京"), await ids("needle"), await ids("103"), await ids("absent")]).toEqual([[104], [105], [103], []]);
  expect(await ids("it's'); drop table found; --")).toEqual([106]);
  expect([await ids("quoted"), await ids("second"), await ids("line")]).toEqual([[107], [107], [107]]);
  expect((await control.admin.call("search", { text: "zürich", limit: 1 })).hits).toEqual([
    { table: "shop.items", key: { id: 103 }, score: expect.any(Number), matches: ["name"], row: { id: 103, name: "zurich" } },
  ]);
  expect((await refusal(control.admin.call("search", { text: "?!" }))).message).toMatch(/from 1 to 32 different words/);
});

test("a commit indexes only what it wrote, and updated and deleted rows leave", async () => {
  let rows = Array.from({ length: 50 }, (_, id) => ({ id, name: ["apple", "pear"][id] ?? "plum" }));
  const { control, ids, index } = await shopWith(() => rows);
  const before = await index();
  expect(before).toHaveLength(1);
  rows = [{ id: 0, name: "quince" }, ...rows.slice(2)];
  await control.run("shop");
  expect(await index()).toEqual(expect.arrayContaining(before));
  expect(await index()).toHaveLength(2);
  expect([await ids("apple"), await ids("pear"), await ids("quince")]).toEqual([[], [], [0]]);
  await control.admin.call("deleteConnection", { connection: "shop", dropTables: true });
  expect(await index()).toEqual([]);
});

test("a row that is deleted softly leaves too", async () => {
  let rows: object[] = [{ id: 1, name: "apple" }];
  const { control, ids } = await shopWith(() => rows, {
    deletes: { when: { path: ["gone"], operator: "isNotNull" }, mode: "soft" },
  });
  rows = [{ id: 1, gone: true }];
  await control.run("shop");
  expect([await ids("apple"), await control.rows("select name from shop.items")]).toEqual([[], [["apple"]]]);
});

test("a search sees only the caller's project and scopes, and no table without scopes", async () => {
  const { control, ids } = await shopWith(() => [{ id: 1, name: "apple" }]);
  await control.run("acme");
  const [seller, other] = [control.as("business", ["sales"]), control.as("technical", ["hr"])];
  const stranger = control.as("admin", ["sales"], { project: "elsewhere" });
  expect([await ids("apple"), await ids("apple", seller), await ids("apple", other), await ids("apple", stranger)]).toEqual([
    [1],
    [1],
    [],
    [],
  ]);
  expect((await refusal(other.call("search", { text: "apple", connection: "shop" }))).code).toBe("permission_denied");
  expect((await refusal(control.admin.call("search", { text: "apple", connection: "acme" }))).message).toMatch(/has no scopes/);
  await control.apply(scoped(connection("acme", { connector: "Acme" }), "hr"));
  expect(await ids("apple", other)).toEqual([1]);
});
