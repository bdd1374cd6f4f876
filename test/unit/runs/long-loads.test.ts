// Loads that do not fit the time of one worker.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { handleMessage } from "../../../shared/runs/handle.ts";
import { getRun } from "../../../shared/runs/history.ts";
import { startRun } from "../../../shared/runs/start.ts";
import { items, manifest, node } from "../../support/documents.ts";
import { loaderWith, pin } from "../../support/run.ts";

const feed = node({
  uniqueKeys: undefined,
  write: { mode: "append" },
  incremental: { strategy: "token", tokenPath: ["token"], inject: { into: "query", name: "token" } },
});

/** Makes a run of two tables. `onCommit(table, worker)` comes before each commit, and a worker that is dead can write no more. */
async function runTwo(onCommit, timeOfLoader = Number.POSITIVE_INFINITY) {
  const { api, loader } = await loaderWith(({ query }) => ({ data: query.token ? [] : items(1, 3), token: "t" }));
  const { store, catalog } = loader.platform;
  const document = manifest(api, {}, { nodes: { big: feed, items: feed } });
  const messages = [];
  const queue = { send: async (sent) => void messages.push(...sent) };
  const request = { ...(await pin(loader.platform, document)), trigger: "manual" as const };
  const { id } = await startRun({ platform: { ...loader.platform, queue } }, request);
  for (let message = messages.shift(); message; message = messages.shift()) {
    const worker = { isDead: false };
    const unlessDead = (call) => (worker.isDead ? Promise.reject(new Error("killed")) : call());
    const swap = async (ref, ...rest) => {
      await onCommit(ref.table, worker);
      return unlessDead(() => catalog.swap(ref, ...rest));
    };
    const platform = {
      ...loader.platform,
      queue,
      store: { ...store, put: (...given) => unlessDead(() => store.put(...given)) },
      catalog: { get: (ref) => catalog.get(ref), swap },
    };
    const deadline = message.lane === "load" ? Date.now() + timeOfLoader : undefined;
    await handleMessage({ platform }, message, { deadline }).catch(() => messages.push(message));
  }
  return { loader, document, run: await getRun(loader.platform, "default", id) };
}

test("a table whose load kills every loader fails alone, says why, and is loaded whole by the next run", async () => {
  const { loader, document, run } = await runTwo((table, worker) => {
    if (table === "big") worker.isDead = true;
  });
  const message = expect.stringMatching(/tried 6 times.*loader was killed or ran out of time.*too many for one load/);
  expect(run).toMatchObject({ status: "Partial", out: 3, uncommitted: 3, errors: [{ node: "big", message }] });
  await loader.completes(document);
  expect(await loader.query("select id from acme.big order by id")).toEqual([[1], [2], [3]]);
  expect(await loader.ids()).toEqual([1, 2, 3]);
});

test("a loader that has spent half its time leaves the next table to another", async () => {
  const workers = new Set();
  const { run } = await runTwo((_, worker) => sleep(10).then(() => workers.add(worker)), 10);
  expect(run).toMatchObject({ status: "Completed", out: 6 });
  expect(workers.size).toBe(2);
});
