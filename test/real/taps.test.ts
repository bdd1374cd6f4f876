// Taps under the built command line, with real Python, pip and npm.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { testFolder } from "../support/platform.ts";
import { Sandbox } from "../support/sandbox.ts";
import { requiringTap, tapDocument } from "../support/taps.ts";

function open() {
  const t = new Sandbox({ timeout: 120_000, env: { TEAM_PASSWORD: "not-for-taps" } });
  onTestFinished(() => t.close());
  return t;
}

const example = (name) => join(import.meta.dirname, `../../examples/taps/${name}.yaml`);

test("the examples load what they compute", async () => {
  const t = open();
  await t.json("run", "-f", example("squares"));
  await t.json("run", "squares");
  await t.hasRows(
    ["n", "square"],
    Array.from({ length: 20 }, (_, n) => [n + 1, (n + 1) ** 2]),
    "squares.squares",
  );
  await t.json("run", "-f", example("calendar"));
  await t.json("run", "-f", example("calendar"), "-p", "Year=2027");
  const days = Array.from({ length: 365 }, (_, n) => [new Date(Date.UTC(2027, 0, n + 1)).toISOString().slice(0, 10)]);
  await t.hasRows(["day"], days, "calendar.days");
});

test.each(["python", "node"])("requirements in %s are installed once for a version", async (runtime) => {
  const t = open();
  const tap = requiringTap(runtime);
  await t.completes(tap);
  const first = await t.json("query", "select greeting, stamp from acme.items");
  expect(first[0].greeting).toBe("hello from a package");
  await sleep(1000);
  await t.completes(tap);
  expect(await t.json("query", "select greeting, stamp from acme.items")).toEqual(first);
  const broken = await t.fails({ ...tap, spec: { ...tap.spec, requirements: [...tap.spec.requirements, "./absent.tgz"] } });
  expect(broken.errors[0].message).toMatch(/requirements could not be installed/);
});

test("a Python tap reads an API with its secret, sees no variable, and leaks nothing when it fails", async () => {
  const t = open();
  const rows = Array.from({ length: 500 }, (_, id) => ({ id, name: `Zoë ${id}` }));
  const api = await t.api(({ headers }) => (headers.authorization === "token-55123" ? rows : []));
  const code = `
import urllib.request, helper
if state: raise Exception("refused " + config["token"])
for row in json.load(urllib.request.urlopen(urllib.request.Request(config["url"], headers={"authorization": config["token"]}))):
    record({**row, "variables": helper.count(os.environ)})
save({"done": True})`;
  const settings = { url: api.url, token: "{{secret:TOKEN}}" };
  await t.apply(tapDocument(code, { runtime: "python", settings, files: { "helper.py": "count = len" } }));
  await t.setSecret("acme", "TOKEN", "token-55123");
  expect(await t.json("run", "acme")).toMatchObject({ status: "Completed", nodes: [{ builtBy: "tap" }] });
  await t.hasRows(
    ["id", "name", "variables"],
    rows.map(({ id, name }) => [id, name, 0]),
  );
  const failed = await t.cli("run", "acme");
  expect([failed.code, t.filesHolding("token-55123")]).toEqual([1, []]);
  expect(failed.text).toMatch(/refused <redacted>/);
});

test("a tap does not outlive a command line that is killed, and the next run starts it again", async () => {
  const t = open();
  const file = join(testFolder(), "pid");
  const code =
    "if (fs.existsSync(config.file)) record({ id: 1 }); else { fs.writeFileSync(config.file, String(process.pid)); setInterval(() => {}, 1000); }";
  const tap = tapDocument(code, { settings: { file } });
  const running = t.start(tap);
  const pid = await vi.waitFor(() => Number(readFileSync(file, "utf8")) || expect.fail(), 30_000);
  running.kill();
  await running;
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), 10_000);
  await t.completes(tap);
  await t.hasIds([1]);
});
