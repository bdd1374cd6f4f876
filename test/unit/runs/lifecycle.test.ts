import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { openLocalPlatform } from "../../../shared/adapters/local/platform.ts";
import { PenstockError } from "../../../shared/core/errors.ts";
import type { Message } from "../../../shared/ports/queue.ts";
import { cancelRun } from "../../../shared/runs/cancel.ts";
import { handleMessage } from "../../../shared/runs/handle.ts";
import { getRun, listRuns } from "../../../shared/runs/history.ts";
import { readLog } from "../../../shared/runs/log.ts";
import { runProgress } from "../../../shared/runs/progress.ts";
import { startRun } from "../../../shared/runs/start.ts";
import { resetState } from "../../../shared/runs/state.ts";
import { failTask, sweep } from "../../../shared/runs/sweep.ts";
import { vaultOf } from "../../../shared/secrets/vault.ts";
import { day, items, manifest, perProject, range, withToken } from "../../support/documents.ts";
import { loaderWith, pin } from "../../support/run.ts";

const feed = {
  uniqueKeys: undefined,
  write: { mode: "append" },
  incremental: { strategy: "token", tokenPath: ["token"], inject: { into: "query", name: "token" } },
};
const byAccount = [
  { request: { method: "GET", path: "/items", queryParameters: { account: "{{ account.id }}" } } },
  { parameters: { Ids: { requiredType: "string", default: "1,2" } }, accounts: { from: "{{ parameters.Ids }}" } },
];

/** An engine whose messages the test delivers itself. */
async function byHand(platform, document, more = {}, parameters = {}) {
  const messages: Message[] = [];
  const engine = { platform: { ...platform, queue: { send: async (sent) => void messages.push(...sent) } }, ...more };
  const request = { ...(await pin(platform, document, parameters)), trigger: "manual" as const };
  const deliver = async (wanted = (_: Message) => true) => {
    for (let at = messages.findIndex(wanted); at >= 0; at = messages.findIndex(wanted)) {
      await handleMessage(engine, { ...messages.splice(at, 1)[0], notBefore: undefined }, {});
    }
  };
  const { id } = await startRun(engine, request);
  return { engine, request, messages, deliver, id, run: () => getRun(platform, "default", id) };
}

test("a second run is recorded as Cancelled, naming the first, and a slot fires once", async () => {
  const { api, loader } = await loaderWith(() => ({ data: items(1, 2) }));
  const { engine, request, deliver, id, run } = await byHand(loader.platform, manifest(api));
  const second = await startRun(engine, { ...request, slot: 60_000 });
  expect([second.status, second.errors[0].message]).toEqual(["Cancelled", expect.stringContaining(id)]);
  await deliver();
  expect((await startRun(engine, { ...request, slot: 60_000 })).id).toBe(second.id);
  expect([(await run())?.status, api.requests.length]).toEqual(["Completed", 1]);
});

test("a run whose process died in its commit is finished by the next, which appends nothing twice", async () => {
  const { api, loader } = await loaderWith(({ query }) => ({ data: query.token ? items(3, 3) : items(1, 2), token: "t" }));
  const doomed = openLocalPlatform(loader.platform.home, loader.platform.policy);
  let dead = false;
  const catalog = Object.create(doomed.catalog, {
    get: { value: (ref) => doomed.catalog.get(ref) },
    swap: {
      async value(...args) {
        dead = await doomed.catalog.swap(...args);
        await new Promise(() => {});
      },
    },
  });
  const first = await byHand({ ...doomed, catalog }, manifest(api, feed), { ownsRuns: true, tuning: { heartbeatMs: 1e6 } });
  void first.deliver();
  await vi.waitFor(() => expect(dead).toBe(true), { timeout: 20_000 });
  await expect(cancelRun(first.engine, "default", first.id)).rejects.toThrow(/is committing/);
  doomed.close();
  expect((await loader.completes(manifest(api, feed))).out).toBe(1);
  expect(await getRun(loader.platform, "default", first.id)).toMatchObject({ status: "Completed", out: 2 });
  expect(await loader.ids()).toEqual([1, 2, 3]);
});

test("a load that swapped its table and then kept failing is counted, and moves its state", async () => {
  const { api, loader } = await loaderWith(({ query }) => ({ data: query.token ? items(3, 3) : items(1, 2), token: "t" }));
  const { platform } = loader;
  const swap = async (...args) => {
    await platform.catalog.swap(...args);
    throw new Error("connection reset");
  };
  const catalog = { get: (ref) => platform.catalog.get(ref), swap };
  const { deliver, run } = await byHand({ ...platform, catalog }, manifest(api, feed), { tuning: { attempts: 1 } });
  await deliver();
  expect(await run()).toMatchObject({ status: "Completed", out: 2, uncommitted: 0 });
  await loader.completes(manifest(api, feed));
  expect(await loader.ids()).toEqual([1, 2, 3]);
});

test.each([
  ["its source cannot be opened any more", ({ secrets }) => secrets.delete("Token"), { status: "Completed", out: 2 }, "t"],
  ["its table cannot be read for a time", (world) => Object.assign(world, { isBlind: true }), { status: "Failed" }, undefined],
])("rows that were appended are not appended again when, before the state moves, %s", async (_, befall, ending, token) => {
  const { api, loader } = await loaderWith(({ query }) => ({ data: query.token ? items(3, 3) : items(1, 2), token: "t" }));
  const { platform } = loader;
  const world = { secrets: vaultOf(platform, "default", "acme"), isBlind: false };
  const catalog = {
    get: (ref) => (world.isBlind ? Promise.reject(new PenstockError("data_loss", "Damaged.")) : platform.catalog.get(ref)),
    async swap(...args) {
      await platform.catalog.swap(...args);
      await befall(world);
      throw new Error("connection reset");
    },
  };
  const parameters = { Token: "a token" };
  const { deliver, run } = await byHand({ ...platform, catalog }, manifest(api, feed, withToken), {}, parameters);
  await deliver();
  expect(await run()).toMatchObject(ending);
  expect((await loader.state())?.token).toBe(token);
  await loader.completes(manifest(api, feed, withToken), parameters);
  expect(await loader.ids()).toEqual([1, 2, 3]);
});

test.each([
  ["is writing its files", "objects", "put"],
  ["has sent its swap", "catalog", "swap"],
])("a slow loader that %s when its load is given up commits nothing", async (_, port, method) => {
  const { api, loader } = await loaderWith(({ query }) => ({ data: query.token ? items(3, 3) : items(1, 2), token: "t" }));
  const { platform } = loader;
  await loader.completes(manifest(api, feed));
  const { engine, messages, deliver, run } = await byHand(platform, manifest(api, feed));
  await deliver(({ lane }) => lane === "work");
  const [message] = messages.splice(0);
  const call = platform[port][method].bind(platform[port]);
  vi.spyOn(platform[port], method).mockImplementationOnce(async (...args) => {
    await failTask(engine, message, "It timed out.");
    await deliver();
    return call(...args);
  });
  await handleMessage(engine, message, {});
  expect(await run()).toMatchObject({ status: "Failed", out: 0, uncommitted: 1 });
  expect(await loader.ids()).toEqual([1, 2]);
});

test("the sweeper revives a task whose message was lost", async () => {
  const { api, loader } = await loaderWith(() => ({ data: items(1, 2) }));
  const { engine, messages, deliver, run } = await byHand(loader.platform, manifest(api), { tuning: { overdueMs: 1 } });
  messages.length = 0;
  await sleep(5);
  await sweep(engine);
  await deliver();
  expect((await run())?.status).toBe("Completed");
});

test.each([
  ["passes its deadline", (engine) => sweep(engine), /deadline/],
  ["has a poisoned message", (engine, message) => failTask(engine, message, "It crashed its worker."), /crashed/],
])("a run that %s commits the accounts that were read, and fails the rest", async (_, giveUp, reason) => {
  const { api, loader } = await loaderWith(({ query }) => ({ data: [{ id: query.account }] }));
  const { engine, messages, deliver, run } = await byHand(loader.platform, manifest(api, ...byAccount), {
    tuning: { deadlineMs: 0 },
  });
  await deliver(({ task }) => task.endsWith("plan"));
  const lost = messages.pop();
  await deliver();
  await giveUp(engine, lost);
  await deliver();
  expect(await run()).toMatchObject({ status: "Partial", errors: [{ account: "2", message: expect.stringMatching(reason) }] });
  expect(await loader.ids()).toEqual([1]);
});

test("a fault that does not pass fails the task with its cause", async () => {
  const { api, loader } = await loaderWith(() => ({ data: items(1, 2) }));
  const { objects } = loader.platform;
  const put = (key, bytes) => (key.endsWith(".parquet") ? Promise.reject(new Error("no space left")) : objects.put(key, bytes));
  const full = new Proxy(objects, { get: (target, name) => (name === "put" ? put : target[name].bind(target)) });
  const { deliver, run } = await byHand({ ...loader.platform, objects: full }, manifest(api));
  await deliver();
  expect(await run()).toMatchObject({
    status: "Failed",
    errors: [{ message: expect.stringMatching(/tried 6 times.*no space left/) }],
  });
});

test("a state that is reset during a run stays reset", async () => {
  const { api, loader } = await loaderWith(() => ({ data: items(1, 1), token: "t" }));
  const { deliver } = await byHand(loader.platform, manifest(api, feed));
  await deliver(({ lane }) => lane === "work");
  await resetState(loader.platform, "default", "acme");
  await deliver();
  expect([await loader.ids(), await loader.state()]).toEqual([[1], null]);
});

test("a backfill that commits late does not overwrite a newer fetch", async () => {
  let name = "old";
  const { api, loader } = await loaderWith(() => ({ data: [{ id: 1, name }] }));
  const document = manifest(api, {
    incremental: { strategy: "range", request: { into: "query", startName: "from", endName: "to" } },
  });
  const slow = await byHand(loader.platform, document);
  await cancelRun(slow.engine, "default", slow.id);
  await startRun(slow.engine, { ...slow.request, trigger: "backfill", backfill: { from: day(-3), to: day(0) } });
  await slow.deliver(({ lane }) => lane === "work");
  name = "new";
  await loader.completes(document);
  await slow.deliver();
  expect(await loader.query("select name from acme.items")).toEqual([["new"]]);
});

test("tasks are released only as fast as the rate limit can feed them", async () => {
  const { api, loader } = await loaderWith(() => ({ data: [] }));
  const [request, top] = byAccount;
  const parameters = { Ids: { requiredType: "string", default: range(1, 200).join() } };
  const document = manifest(api, request, { ...top, parameters, rateLimit: { requests: 60, perSeconds: 60 } });
  const { messages, deliver } = await byHand(loader.platform, document);
  await deliver(({ task }) => task.endsWith("plan"));
  expect(messages).toHaveLength(2);
});

test("too many dead letters make a run Partial, and only dead letters fail it", async () => {
  let good = 50;
  const { api, loader } = await loaderWith(() => ({ data: [...items(1, good), ...range(1, 101).map((n) => ({ id: `x${n}` }))] }));
  const document = manifest(api, { isFullRefresh: true });
  expect((await loader.ends("Partial", document)).errors[0].message).toMatch(/101 of its 151 rows/);
  await loader.completes({ ...document, maxDeadLetterRatio: 0.9 });
  good = 0;
  expect((await loader.fails(document)).errors[0].message).toMatch(/All 101 of its rows.*x\d+/);
  expect(await loader.ids()).toEqual(range(1, 50));
});

test("runs are listed by connection and status, with their tasks and log", async () => {
  const { api, loader } = await loaderWith(({ path }) => ({
    data: path === "/projects" ? items(1, 60) : [{ id: path.split("/")[2] }],
  }));
  const { platform } = loader;
  const first = await loader.completes(manifest(api, perProject), {}, { verbose: true });
  const skipped = await loader.ends("Cancelled", manifest(api), {}, { skip: "Outside the window." });
  const other = await loader.fails(manifest(api, {}, { name: "Other" }), {}, { fail: "A parameter is missing." });
  const ids = async (filter) => (await listRuns(platform, "default", { limit: 10, ...filter })).runs.map(({ id }) => id);
  expect(await ids({})).toEqual([other.id, skipped.id, first.id]);
  expect(await ids({ connection: "acme", status: "Completed" })).toEqual([first.id]);
  expect([await ids({ connector: "other" }), await ids({ status: "Running" })]).toEqual([[other.id], []]);
  const page = await listRuns(platform, "default", { connection: "acme", limit: 1 });
  expect([page.next, await ids({ connection: "acme", after: page.next })]).toEqual([skipped.id, [first.id]]);

  const tasks = await runProgress(platform, "default", first.id);
  expect(tasks.map(({ kind, rows, requests }) => [kind, rows, requests])).toEqual([
    ["plan", 0, 0],
    ["read", 0, 1],
    ["read", 60, 60],
    ["load", 0, 0],
  ]);
  const head = await readLog(platform, "default", first.id, { limit: 7 });
  const rest = await readLog(platform, "default", first.id, { after: head[6].id, limit: 100 });
  expect(
    new Set([...head, ...rest].filter(({ level }) => level === "request").map(({ message }) => message.split(" ")[1])).size,
  ).toBe(61);
  expect(new Set([...head, ...rest].map(({ id }) => id)).size).toBe(7 + rest.length);
});
