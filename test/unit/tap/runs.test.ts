import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { findLandlock } from "../../../shared/adapters/local/tap-confinement.ts";
import { readLog } from "../../../shared/runs/log.ts";
import { sample } from "../../../shared/runs/sample.ts";
import { resetState } from "../../../shared/runs/state.ts";
import { testFolder } from "../../support/platform.ts";
import { Loader, loaderWith, pin } from "../../support/run.ts";
import { ITEMS, tapDocument, tapKeys } from "../../support/taps.ts";

const EVENTS = { stream: "events", schema: { properties: { n: { type: "integer" } } } };
const streams = [ITEMS, EVENTS];
const NEXT = 'const n = (state?.n ?? 0) + 1; record({ id: n }); record({ n }, "events"); save({ n });';

function isAlive(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test("one process loads every stream, typed by the catalog, and its state moves with the commit", async () => {
  const loader = new Loader();
  const starts = join(testFolder(), "starts");
  const code = `fs.appendFileSync(config.starts, "x"); ${NEXT} record({ id: n, at: "2026-01-02T03:04:05Z", extra: "kept" });`;
  const tap = tapDocument(code, { streams, settings: { starts } });
  expect(await loader.completes(tap)).toMatchObject({
    in: 3,
    out: 2,
    duplicates: 1,
    nodes: [{ builtBy: "tap" }, { builtBy: "tap" }],
  });
  await loader.completes(tap);
  expect(readFileSync(starts, "utf8")).toBe("xx");
  expect(await loader.query('select id, year("at")::int, extra from acme.items order by id')).toEqual([
    [1, 2026, "kept"],
    [2, 2026, "kept"],
  ]);
  expect((await loader.query("select n from acme.events order by n")).flat()).toEqual([1, 2]);
  expect([await loader.state(), await loader.state("events")]).toEqual([{ n: 2 }, { n: 2 }]);
  await vi.waitFor(async () =>
    expect((await loader.platform.objects.list("default/runs/")).filter(({ key }) => key.includes("tap-"))).toEqual([]),
  );
});

test("a node that was left out or reset is read from its own state", async () => {
  const loader = new Loader();
  const tap = tapDocument(NEXT, { streams });
  await loader.completes(tap);
  await loader.completes(tap, {}, { nodes: ["items"] });
  await loader.completes(tap);
  expect(await loader.ids()).toEqual([1, 2, 3]);
  expect((await loader.query("select n from acme.events order by n")).flat()).toEqual([1, 2]);
  await resetState(loader.platform, "default", "acme", "events");
  await loader.completes(tap);
  expect((await loader.query("select n from acme.events")).flat()).toEqual([1]);
});

test("the catalog selects only the nodes of the run", async () => {
  const loader = new Loader();
  const code = "record({ id: 1, chosen: catalog.streams.map((s) => JSON.stringify(s.metadata[0].metadata)).join() })";
  await loader.completes(tapDocument(code, { streams, nodes: { things: { stream: "items", metadata: { mode: "x" } } } }));
  expect(await loader.query("select chosen from acme.things")).toEqual([['{"mode":"x","selected":true},{"selected":false}']]);
});

test("fullLoad gives no state and replaces the table", async () => {
  const loader = new Loader();
  const code = "if (state) process.exit(9); for (const id of config.ids) record({ id }); save({ n: 1 })";
  await loader.completes(tapDocument(code, { fullLoad: true, settings: { ids: [1, 2] } }));
  await loader.completes(tapDocument(code, { fullLoad: true, settings: { ids: [1, 2] } }));
  await loader.completes(tapDocument(code, { fullLoad: true, settings: { ids: [2, 3] } }));
  expect([await loader.ids(), await loader.state()]).toEqual([[2, 3], null]);
});

test("a stream without keys that the tap's state leaves out is not added a second time", async () => {
  const loader = new Loader();
  const code = 'record({ id: 1 }); record({ n: 1 }, "events"); save({ bookmarks: { items: 1 } })';
  const tap = (events = {}) => tapDocument(code, { streams: [ITEMS, EVENTS], nodes: { items: {}, events } });
  await loader.completes(tap());
  expect((await loader.fails(tap())).errors[0].message).toMatch(/events has no keys.*isFullRefresh/);
  await loader.completes(tap({ isFullRefresh: true }));
  expect(await loader.query("select n from acme.events")).toEqual([[1]]);
});

test("a tap without keys, state or --discover is not loaded twice", async () => {
  const loader = new Loader();
  const lines = [{ type: "SCHEMA", ...EVENTS }, ...[1, 1].map((n) => ({ record: { n }, stream: "events", type: "RECORD" }))];
  const tap = tapDocument("");
  tap.spec.files["tap.cjs"] = lines.map((line) => `console.log(${JSON.stringify(JSON.stringify(line))});`).join("");
  await loader.completes(tap);
  await loader.completes(tap);
  expect((await loader.query("select n from acme.events")).flat()).toEqual([1, 1]);
});

test("a non-zero exit commits nothing, not even the streams of another process", async () => {
  const loader = new Loader();
  const code = `${NEXT} if (state?.n === 2) { console.error("it broke"); process.exit(3); }`;
  const tap = tapDocument(code, { streams });
  await loader.completes(tap);
  await loader.completes(tap, {}, { nodes: ["events"] });
  const { errors, out } = await loader.fails(tap);
  expect(errors.find(({ node }) => node === "events").message).toMatch(/exit code 3.*it broke/);
  expect([out, await loader.ids(), await loader.state(), await loader.state("events")]).toEqual([0, [1], { n: 1 }, { n: 2 }]);
});

test("the error of a tap that throws has the message, however long its stack is", async () => {
  const code = `const dive = (depth) => { if (depth === 0) throw new Error("the quota is spent"); dive(depth - 1); }; dive(20);`;
  const { errors } = await new Loader().fails(tapDocument(code));
  expect(errors[0].message).toMatch(/Error: the quota is spent\n +at dive .*\n\nNode/);
});

test("numbers keep their digits in records and in state, and nothing is lost to process.exit", async () => {
  const loader = new Loader();
  const code = `
    const had = state ? fs.readFileSync(process.argv[process.argv.indexOf("--state") + 1], "utf8") : "";
    for (let id = 1; id <= 60000; id++) record({ id, had, pad: "é".repeat(100) });
    console.log('{"type":"RECORD","stream":"items","record":{"id":9007199254740993}}');
    console.log('{"type":"STATE","value":{"at":9007199254740993}}');
    process.exit(0);`;
  await loader.completes(tapDocument(code));
  await loader.completes(tapDocument(code), {}, { tuning: { checkpointMs: 0 } });
  expect(
    await loader.query("select count(*)::int, max(id)::varchar, min(had), count(distinct pad)::int from acme.items"),
  ).toEqual([[60001, "9007199254740993", '{"at":9007199254740993}', 1]]);
});

test("a line that is no message is a dead letter with its line", async () => {
  const loader = new Loader();
  const code = `record({ id: 1 }); console.log("Fetching…"); console.log('{"type": "RECORD", "stream": "events", "record": {'); record({ id: "x" }); record({ n: 1 }, "events");`;
  expect(await loader.completes(tapDocument(code, { streams }))).toMatchObject({ in: 5, out: 2, deadLetters: 3 });
  const letters = (await loader.letters()).map(({ node, reason, message }) => [node, reason, /line \d/.exec(message)?.[0]]);
  expect(letters.sort()).toEqual([
    ["events", "MalformedSource", "line 3"],
    ["items", "CastFailed", "line 4"],
    ["items", "MalformedSource", "line 2"],
  ]);
});

test.each([
  ['record({ id: 1 }, "hidden")', {}, /records of hidden, a stream that it does not discover/],
  ['console.log(\'{"type":"BATCH"}\')', {}, /BATCH/],
  ['process.stdout.write(\'{"type":"RECORD","stream":"items","rec\')', {}, /cut short in line 1/],
  ['process.stdout.write(Buffer.from(\'{"type":"RECORD","stream":"items","\\xe2\\x82\', "latin1"))', {}, /cut short in line 1/],
  ['process.stdout.write(Buffer.from(\'{"K\\xf6ln":1}\\n\', "latin1"))', {}, /not valid utf-8\. The tap must/],
  ["", { nodes: { itmes: {} } }, /no stream itmes.*It has: items/],
  ["", { streams: [] }, /listed no stream/],
  ["", { streams: [ITEMS, { ...ITEMS, stream: "Items" }] }, /one name or table/],
  ['process.kill(process.pid, "SIGKILL")', {}, /signal SIGKILL/],
])("%s %j fails, and says why", async (code, keys, message) => {
  expect((await new Loader().fails(tapDocument(code, keys))).errors[0].message).toMatch(message);
});

test.runIf(await findLandlock()).each([
  ["at its time limit", "setInterval(() => {}, 1000)", "Failed"],
  ["when it ends", "child.unref()", "Completed"],
])("all that a tap started is killed %s", async (_, then, status) => {
  const loader = new Loader();
  const file = join(testFolder(), "pid");
  const code = `
    const child = require("node:child_process").spawn("/bin/sleep", ["600"], { stdio: "inherit" });
    fs.writeFileSync(config.file, String(child.pid)); record({ id: 1 }); ${then}`;
  const { errors } = await loader.ends(status, tapDocument(code, { timeout: "PT2S", settings: { file } }));
  if (status === "Failed") expect(errors[0].message).toMatch(/time limit of 2 s/);
  await vi.waitFor(() => expect(isAlive(Number(readFileSync(file, "utf8")))).toBe(false));
});

test("a tap gets its own settings and no variable, and its log is redacted", async () => {
  const loader = new Loader();
  const code = `
    record({ id: 1, variables: Object.keys(process.env).filter((name) => !name.startsWith("__CF")).join(), keys: Object.keys(config).join(), ok: config.auth === "Bearer s3cr3t-value" });
    console.error("using", config.auth); if (state) process.exit(1); save({ n: 1 });`;
  const parameters = { Other: { requiredType: "string", attributes: ["SECRET"] }, Unset: { requiredType: "string" } };
  const tap = tapDocument(code, { parameters, settings: { auth: "Bearer {{secret:KEY}}", unset: "{{ parameters.Unset }}" } });
  const given = { KEY: "s3cr3t-value", Other: "another-secret" };
  const { id } = await loader.completes(tap, given);
  expect(await loader.query("select variables, keys, ok from acme.items")).toEqual([["", "auth", true]]);
  const log = await readLog(loader.platform, "default", id, { limit: 100 });
  expect(log.map(({ message }) => message)).toContain("tap: using Bearer <redacted>");
  expect((await loader.fails(tap, given)).errors[0].message).toMatch(/using Bearer <redacted>$/);
});

test("a sample stops each endless stream at 100 records, and writes nothing", async () => {
  const loader = new Loader();
  const tap = tapDocument('for (let id = 1; ; id++) { record({ id }); record({ n: id }, "events"); save({ id }); }', { streams });
  const samples = await sample(loader.platform, await pin(loader.platform, tap));
  expect(samples.map(({ node, rows, error }) => [node, rows.length, error])).toEqual([
    ["items", 100, undefined],
    ["events", 100, undefined],
  ]);
  expect([await loader.platform.objects.list("default/"), await loader.state()]).toEqual([[], undefined]);
});

test("an http connector loads its nodes and its tap's, and each says which built it", async () => {
  const { api, loader } = await loaderWith(() => [{ id: 7 }]);
  const nodes = { users: { request: { path: "/users" }, recordSelector: { recordPath: [] }, uniqueKeys: ["id"] } };
  const manifest = { version: "1.0", name: "Acme", parameters: {}, baseUrl: api.url, nodes, tap: tapKeys(NEXT, { streams }) };
  const run = await loader.completes(manifest);
  expect(Object.fromEntries(run.nodes.map(({ node, builtBy }) => [node, builtBy]))).toEqual({
    users: "http",
    items: "tap",
    events: "tap",
  });
  expect([await loader.ids("acme.users"), await loader.ids()]).toEqual([[7], [1]]);
  await loader.ends("Partial", { ...manifest, tap: tapKeys("process.exit(1)") });
  const clash = await loader.fails({ ...manifest, nodes: { items: nodes.users } });
  expect(clash.errors[0].message).toMatch(/one name or table/);
});
