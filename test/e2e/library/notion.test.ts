import { expect, test } from "vitest";
import { Trial } from "../../support/library/harness.ts";
import { notion } from "../../support/library/notion.ts";

test("Notion loads nested blocks and rows past a query's cap, and then an edit in the same minute", async () => {
  const trial = await Trial.of(notion());
  const { second } = await trial.twice();
  expect(second.requests.map(({ path }) => path)).not.toContain("/v1/blocks/home/children");
  expect(await trial.emptyColumns()).toEqual([]);
  await trial.sweeps();
});

test("Notion fails when a search is cut short", async () => {
  const { errors } = await (await Trial.of(notion({ query: 100, search: 25 }))).ends("Partial");
  expect(errors.map(({ node }) => node)).toContain("pages");
});

test("Notion loads rows whose relations are cut short, and the run is Partial", async () => {
  const trial = await Trial.of(notion(undefined, { Blocks: { relation: [{ id: "home" }], has_more: true } }));
  const run = await trial.ends("Partial", {}, { nodes: ["rows"] });
  expect(run).toMatchObject({ out: 30, errors: [{ node: "rows", message: expect.stringContaining("first 25") }] });
});
