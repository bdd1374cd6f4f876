import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { findLandlock, withNodePermissions } from "../../../shared/adapters/local/tap-confinement.ts";
import { runTap } from "../../../shared/adapters/local/tap-runner.ts";
import { installerEnvironment } from "../../../shared/adapters/local/tap-runtimes.ts";
import { testFolder } from "../../support/platform.ts";
import { Loader } from "../../support/run.ts";
import { tapDocument } from "../../support/taps.ts";

const TRIES = {
  node: `
const may = (act) => { try { act(); return true; } catch { return false; } };
record({ id: 1, key: may(() => fs.readFileSync(config.home + "/secrets.key")), store: may(() => fs.readFileSync(config.home + "/penstock.db")),
  write: may(() => fs.writeFileSync(config.home + "/note", "")), own: may(() => fs.writeFileSync("note", "")) });`,
  python: `
def may(path, mode):
    try: return not open(path, mode).close()
    except OSError: return False
home = config["home"]
record({"id": 1, "key": may(home + "/secrets.key", "r"), "store": may(home + "/penstock.db", "r"), "write": may(home + "/note", "w"), "own": may("note", "w")})`,
};
const streams = [{ stream: "items", key_properties: ["id"], schema: {} }];

test.each((await findLandlock()) ? ["node", "python"] : ["node"])("a tap in %s cannot open the home's files", async (runtime) => {
  const loader = new Loader();
  const { home, secrets } = loader.platform;
  await secrets.create("default/other", "value");
  expect(existsSync(join(home, "secrets.key"))).toBe(true);
  await loader.completes(tapDocument(TRIES[runtime], { runtime, streams, settings: { home } }));
  expect(await loader.query("select key, store, write, own from acme.items")).toEqual([[false, false, false, true]]);
});

test("an installer trusts the authorities that the machine trusts, and gets no other variable", () => {
  vi.stubEnv("SSL_CERT_DIR", "/certificates");
  vi.stubEnv("NPM_TOKEN", "secret");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(installerEnvironment("/home")).toMatchObject({ SSL_CERT_DIR: "/certificates", HOME: "/home" });
  expect(installerEnvironment("/home")).not.toHaveProperty("NPM_TOKEN");
});

test("under Node's own permissions a tap has its files and packages, and not the home's", async () => {
  const home = testFolder();
  const installed = join(home, "taps/default/1");
  mkdirSync(join(installed, "node_modules/greeter"), { recursive: true });
  writeFileSync(join(installed, "node_modules/greeter/index.js"), 'module.exports = "hello"');
  writeFileSync(join(home, "secrets.key"), "key");
  const code = `
    import fs from "node:fs";
    import greeting from "greeter";
    fs.writeFileSync("note", greeting);
    console.log(fs.readFileSync("note", "utf8"));
    try { fs.readFileSync(${JSON.stringify(join(home, "secrets.key"))}); } catch (error) { console.log(error.code); }`;
  const job = { runtime: "node", entry: "tap.mjs", files: { "tap.mjs": btoa(code) }, requirements: ["greeter"], inputs: {} };
  let output = "";
  const keep = async (chunks) => {
    output = await text(chunks);
  };
  const end = await runTap(job, installed, join(home, "scratch"), keep, {
    deadline: Date.now() + 60_000,
    confine: withNodePermissions,
  });
  expect([end.log, output]).toEqual(["", "hello\nERR_ACCESS_DENIED\n"]);
});
