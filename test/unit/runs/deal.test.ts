import { expect, test } from "vitest";
import { backlogOf, deal } from "../../../shared/runs/deal.ts";
import { unpack } from "../../../shared/runs/packed.ts";
import { tuningOf } from "../../../shared/runs/tuning.ts";
import { range } from "../../support/documents.ts";
import { testPlatform } from "../../support/platform.ts";

test.for([256, 2048, 8001, 9000, 17_000])("%i pieces make batches that eight workers finish together", async (count) => {
  const platform = testPlatform();
  const ref = { project: "default", connection: "acme", run: "r" };
  const placed = range(1, count).map((n) => ({ node: "items", piece: { unit: "u", order: `${n}`, work: n } }));
  const tasks = await deal(platform, ref, placed, { inFlight: 256 }, tuningOf({ platform }));
  const backlogs = await Promise.all(tasks.map((task) => backlogOf(platform, ref, { ...task, id: "" })));
  const batches = [...tasks.map(({ batch }) => batch), ...backlogs.flat()];
  const sizes = await Promise.all(batches.map(async ({ pieces }) => (await unpack(platform, "default", pieces)).length));
  expect(sizes.reduce((sum, size) => sum + size)).toBe(count);
  expect(sizes.length % 8).toBe(0);
  expect(Math.max(...sizes)).toBe(Math.ceil(count / sizes.length));
  expect(Math.max(...sizes)).toBeLessThanOrEqual(1000);
});
