import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test, vi } from "vitest";
import { openLocalPlatform } from "../../shared/adapters/local/platform.ts";
import { testPlatform } from "../support/platform.ts";
import { catalogContract } from "./catalog.ts";
import { objectsContract } from "./objects.ts";
import { queueContract } from "./queue.ts";
import { schedulesContract } from "./schedules.ts";
import { secretsContract } from "./secrets.ts";
import { storeContract } from "./store.ts";

storeContract(() => testPlatform().store);
objectsContract(() => testPlatform().objects);
secretsContract(() => testPlatform().secrets);
catalogContract(() => testPlatform().catalog);
queueContract(() => testPlatform());
schedulesContract(() => {
  const { schedules, store } = testPlatform();
  const nextSlot = async ({ project, connection }) =>
    (await store.get<{ nextAt: number }>({ pk: "schedules", sk: `${project}#${connection}` }))?.value.nextAt;
  return { schedules, nextSlot };
});

test("secrets are encrypted under a key that only the owner can read", async () => {
  const { secrets, home, policy } = testPlatform();
  await secrets.put("default/token", "marker-5512");
  const files = readdirSync(home).filter((name) => statSync(join(home, name)).isFile());
  expect(files.filter((name) => readFileSync(join(home, name)).includes("marker-5512"))).toEqual([]);
  expect(statSync(join(home, "secrets.key")).mode & 0o777).toBe(0o600);
  rmSync(join(home, "secrets.key"));
  await expect(testPlatform(policy, home).secrets.get("default/token")).rejects.toThrow(/secrets\.key is missing/);
});

test("a process's messages go to another only once it is gone", async () => {
  const survivor = testPlatform();
  const other = openLocalPlatform(survivor.home, survivor.policy);
  await other.queue.send([{ lane: "work", project: "default", connection: "shop", run: "r", task: "t" }]);
  const handle = vi.fn(async () => undefined);
  await survivor.work(handle, { signal: AbortSignal.timeout(100) });
  expect([handle.mock.calls.length, await survivor.presence.isGone(other.presence.id)]).toEqual([0, false]);
  other.close();
  await survivor.work(handle, { signal: AbortSignal.timeout(100) });
  expect([handle.mock.calls.length, await survivor.presence.isGone(other.presence.id)]).toEqual([1, true]);
});

test("a dead process is gone to each of two that ask at once, and asking leaves nothing behind", async () => {
  const { presence, home } = testPlatform();
  const folder = join(home, "processes", "dead");
  mkdirSync(folder);
  expect([await presence.isGone("dead"), readdirSync(folder)]).toEqual([true, []]);
  const otherAsker = new Database(join(folder, "lock"));
  otherAsker.exec("begin; pragma schema_version");
  expect(await presence.isGone("dead")).toBe(true);
  otherAsker.close();
});

test("an item of a later format is refused", async () => {
  const { store, home } = testPlatform();
  const { Sqlite } = await import("../../shared/adapters/local/database.ts");
  const sqlite = new Sqlite(join(home, "penstock.db"));
  sqlite.run(`insert into items values ('p', 's', 'v', '{"format":99,"value":1}', null)`);
  sqlite.close();
  await expect(store.get({ pk: "p", sk: "s" })).rejects.toThrow(/format 99.*Upgrade/);
});
