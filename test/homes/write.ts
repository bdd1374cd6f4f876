// Writes this release's stored home, test/homes/VERSION.tgz: node scripts/on-node24.mjs test/homes/write.ts
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { create } from "tar";
import { openHome } from "../../cli/home.ts";
import { Sqlite } from "../../shared/adapters/local/database.ts";
import { startClock } from "../support/clock.cjs";
import { Sandbox } from "../support/sandbox.ts";
import { connector, listen, SECRETS, SHOP, shopApi, shownBy } from "./story.ts";

const { version } = JSON.parse(readFileSync(join(import.meta.dirname, "../../package.json"), "utf8"));
const sandbox = new Sandbox({ listen });
let edition = 1;
await sandbox.api(shopApi(() => edition));
process.env.PENSTOCK_ALLOW_HOSTS = sandbox.allowed.join();
// A day in the past, so that the home is old wherever and whenever it is opened.
startClock(Date.parse("2025-06-10T12:00:00Z") - Date.now());

function open() {
  const home = openHome({ folder: sandbox.home });
  // Iceberg's addresses are absolute. These name a folder that no machine has.
  home.platform.objects.url = (key) => `file:///former/home/objects/${key}`;
  return home;
}

const { client, platform, runs, work } = open();

async function run(): Promise<void> {
  const { id } = await client.call("startRun", { connection: "shop", verbose: true });
  const over = new AbortController();
  runs.once("ended", () => over.abort());
  await work(over.signal, id);
  assert.equal((await client.call("getRun", { id })).status, "Completed");
}

for (const document of [connector("first"), connector("second"), SHOP])
  await client.call("apply", { text: JSON.stringify(document) });
for (const [name, value] of Object.entries(SECRETS)) await client.call("setSecret", { connection: "shop", name, value });
for (; edition <= 2; edition++) await run();
const { revision } = await client.call("getDraft", { connector: "Shop" });
await client.call("saveDraft", { connector: "Shop", text: JSON.stringify(connector("draft"), null, 2), revision });
await client.call("setMember", { id: "analyst@example.com", role: "business", scopes: ["sales"] });
const { token } = await client.call("createToken", { name: "reports", role: "business", scopes: ["sales"] });
// Nothing works this run, so it is left as a killed process leaves one.
await client.call("startRun", { connection: "shop" });
platform.presence.close();

const later = open();
sandbox.file("expected.json", { token, shown: await shownBy(later.client) });
for (const each of [platform, later.platform]) each.close();
new Sqlite(join(sandbox.home, "penstock.db")).all("pragma wal_checkpoint(truncate)");
assert.deepEqual(sandbox.filesHolding(sandbox.dir), []);
const file = join(import.meta.dirname, `${version}.tgz`);
const filter = (path: string): boolean => !/(processes|-wal|-shm)$/.test(path);
create({ file, filter, cwd: sandbox.dir, gzip: true, portable: true, noMtime: true, sync: true }, ["home", "expected.json"]);
sandbox.close();
console.log(`Wrote ${file}`);
