import { expect, onTestFinished, test, vi } from "vitest";
import { Session } from "../../../shared/tables/session.ts";
import { Control } from "../../support/control.ts";
import { manifest, range } from "../../support/documents.ts";

/** Replays this many letters, and gives how many statements read their records. */
async function readsOfReplay(count: number) {
  const control = new Control();
  const api = await control.api(() => ({
    data: [{ id: -1, n: 0 }, ...range(1, count).map((n) => ({ id: n % 100, n: n + 0.5 }))],
  }));
  const typed = (type) => manifest(api, { fields: { id: { type: "integer" }, n: { type } } });
  await control.apply(typed("integer"));
  await control.run("acme", "Partial");
  await control.apply(typed("number"));
  const spies = ["rows", "batches"].map((name) => vi.spyOn(Session.prototype, name).mockClear());
  onTestFinished(() => vi.restoreAllMocks());
  const { runs } = await control.admin.call("replayDeadLetters", { connection: "acme" });
  expect(await control.finish(runs[0])).toMatchObject({ in: count, out: 100 });
  const reads = spies.flatMap(({ mock }) => mock.calls).filter(([sql]) => sql.includes('AS "record"')).length;
  // Of the letters under one key, the last in the source wins.
  expect(await control.rows("select min(n) from acme.items where id >= 0")).toEqual([[count - 98.5]]);
  return reads;
}

test("a replay scans the dead letters no more often when there are many", async () => {
  const few = await readsOfReplay(200);
  expect([few > 0, await readsOfReplay(12_000)]).toEqual([true, few]);
});
