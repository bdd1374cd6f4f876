// Each release leaves a home in test/homes, and every later one must open it and run on.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { extract } from "tar";
import { expect, onTestFinished, test } from "vitest";
import { tableHome } from "../../shared/tables/home.ts";
import { openTable, readTable } from "../../shared/tables/table.ts";
import { listen, SECRETS, shopApi, shownBy, TABLES } from "../homes/story.ts";
import { Control } from "../support/control.ts";
import { range } from "../support/documents.ts";
import { Sandbox } from "../support/sandbox.ts";

const HOMES = join(import.meta.dirname, "../homes");
const archives = readdirSync(HOMES).filter((name) => name.endsWith(".tgz"));
const { version } = JSON.parse(readFileSync(join(HOMES, "../../package.json"), "utf8"));

test("this release has a stored home", () => {
  expect(archives, "Write it with: node scripts/on-node24.mjs test/homes/write.ts").toContain(`${version}.tgz`);
});

test.each(archives)("the home %s opens in another folder, shows all that it held, and runs on", async (archive) => {
  const sandbox = new Sandbox({ listen });
  onTestFinished(() => sandbox.close());
  await extract({ file: join(HOMES, archive), cwd: sandbox.dir });
  const { token, shown } = JSON.parse(readFileSync(join(sandbox.dir, "expected.json"), "utf8"));
  const api = await sandbox.api(shopApi(() => 3));
  const control = new Control({}, sandbox.home);
  const { admin, platform } = control;
  const rows = (sql) => control.rows(sql);
  const index = () => platform.objects.list("default/search/");

  const indexed = await index();
  expect(await shownBy(admin)).toMatchObject(shown);
  // A later release may build the search index anew.
  if (archive === `${version}.tgz`) expect([indexed.length > 0, await index()]).toEqual([true, indexed]);
  expect(await control.http(token).call("whoAmI", {})).toMatchObject({ role: "business", scopes: ["sales"] });

  // It goes on from its state, with its secret and the refresh token that was rotated.
  expect(await sandbox.json("run", "shop")).toMatchObject({ status: "Completed", deadLetters: 0 });
  const asked = (path) => api.requests.filter((request) => request.path === path);
  expect(asked("/token").map(({ text }) => new URLSearchParams(text).get("refresh_token"))).toEqual(["refresh-token-1"]);
  expect(asked("/orders").map(({ query }) => new Date(query.since))).toEqual([new Date("2025-06-02T09:55:00Z")]);
  expect(asked("/events").map(({ query }) => query.token)).toEqual(["2"]);
  const { items: runs } = await admin.call("listRuns", {});
  expect(runs.map(({ status }) => status)).toEqual(["Completed", "Failed", "Completed", "Completed"]);
  expect((await rows("select id from shop.orders order by id")).flat()).toEqual([...range(1, 30), 32, 33]);
  expect((await rows("select id from shop.events order by id")).flat()).toEqual([1, 2, 3]);
  expect((await rows("select id from shop.products order by id")).flat()).toEqual([3, 4]);
  expect((await rows("select id from shop.visits order by name")).flat()).toEqual([1, 1, 3, 3, 3]);
  expect((await admin.call("search", { text: "walnut" })).hits.map(({ key }) => key.id).sort()).toEqual([2, 3]);

  // Other engines find its files in the new folder.
  for (const table of TABLES) {
    const { data, deletes } = await openTable(
      await readTable(tableHome(platform, { project: "default", connection: "shop", table })),
    );
    for (const { path } of [...data, ...deletes]) expect(path).toContain(sandbox.home);
  }

  // Its draft makes room for its dead letter.
  await admin.call("publishDraft", { connector: "Shop" });
  await sandbox.json("dlq", "replay", "--connection", "shop");
  expect(await rows("select quantity, total from shop.orders where id = 31")).toEqual([[2.5, "31.250000000"]]);
  expect((await admin.call("listDeadLetters", {})).items).toEqual([]);
  for (const value of [...Object.values(SECRETS), "refresh-token-", token]) expect(sandbox.filesHolding(value)).toEqual([]);
});
