import { expect, onTestFinished, test, vi } from "vitest";
import { startRun } from "../../../shared/runs/start.ts";
import { sweep } from "../../../shared/runs/sweep.ts";
import { manifest, range } from "../../support/documents.ts";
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
