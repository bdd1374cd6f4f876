import { expect, onTestFinished, test, vi } from "vitest";
import { openLocalPlatform } from "../../../shared/adapters/local/platform.ts";
import { handleMessage } from "../../../shared/runs/handle.ts";
import { listRuns } from "../../../shared/runs/history.ts";
import { startRun } from "../../../shared/runs/start.ts";
import { sweep } from "../../../shared/runs/sweep.ts";
import { items, manifest, range } from "../../support/documents.ts";
import { crashesAt } from "../../support/faults.ts";
import { loaderWith, pin } from "../../support/run.ts";

test("a task that waits in a long queue is sent again ever more seldom", async () => {
  const { api, loader } = await loaderWith(() => ({ data: [] }));
  const start = Date.now();
  const sentAt = [];
  const send = async () => void sentAt.push(Math.round((Date.now() - start) / 60_000));
  const engine = { platform: { ...loader.platform, queue: { send } } };
  vi.setSystemTime(start);
  onTestFinished(() => vi.useRealTimers());
  await startRun(engine, { ...(await pin(loader.platform, manifest(api))), trigger: "manual" });
  for (const minute of range(1, 100)) {
    vi.setSystemTime(start + minute * 60_000);
    await sweep(engine);
  }
  expect(sentAt).toEqual([0, 2, 4, 8, 16, 32, 64, 96]);
});

test.each(["a server", "the next run"])("a run whose process died as it started is ended at once by %s", async (heir) => {
  const { api, loader } = await loaderWith(() => ({ data: items(1, 2) }));
  const { platform } = loader;
  const request = { ...(await pin(platform, manifest(api))), trigger: "manual" as const };
  const messages = [];
  const server = { platform: { ...platform, queue: { send: async (sent) => void messages.push(...sent) } }, ownsRuns: true };
  for (let write = 1, crashed = true; crashed; write++) {
    const doomed = openLocalPlatform(platform.home, platform.policy);
    const engine = { platform: { ...doomed, queue: { send: async () => {} } }, ownsRuns: true };
    crashed = await crashesAt(doomed, write, () => startRun(engine, request));
    doomed.close();
    await (heir === "a server" ? sweep(server) : loader.completes(manifest(api)));
    while (messages.length > 0) await handleMessage(server, messages.shift(), {});
    const { runs } = await listRuns(platform, "default", { limit: 100 });
    expect(
      runs.filter(({ endedAt }) => !endedAt),
      `write ${write}`,
    ).toEqual([]);
  }
  expect(await loader.ids()).toEqual([1, 2]);
});
