import { expect, test } from "vitest";
import { sample } from "../../../shared/runs/sample.ts";
import { byCursor, manifest } from "../../support/documents.ts";
import { loaderWith, pin } from "../../support/run.ts";
import { reply } from "../../support/sandbox.ts";

const data = [{ id: 1, name: "a", lines: [{ id: 5 }] }];
const linked = reply(200, { data }, { link: '</items?page=2>; rel="next"' });

/** A sample and a run warn alike. */
async function warningsOf(answer, overrides) {
  const { api, loader } = await loaderWith(() => answer);
  const document = manifest(api, overrides);
  const [{ warnings }] = await sample(loader.platform, await pin(loader.platform, document));
  expect((await loader.completes(document)).warnings).toEqual(warnings.map((warning) => `items: ${warning}`));
  return warnings;
}

test.each([
  ["a flag", { data, has_more: true }, {}, /\(has_more is true\), and no other was read. Add pagination/],
  ["a total", { data, total: 47 }, {}, /it gives a total of 47/],
  ["a Link header", linked, {}, /its Link header names a next page/],
  [
    "a cursor in another place",
    { data, meta: { next: "b" } },
    { pagination: byCursor },
    /meta.next has a value.*no cursor where/,
  ],
  ["a field in another spelling", { data: [{ id: 1, Name: "a" }] }, {}, /name is null.*dataPath: Name\?/],
  ["a misspelt explode", { data }, { transformations: [{ type: "explode", path: ["line"] }] }, /has line,.*: id, lines, name/],
])("%s gets a warning", async (_, answer, overrides, warning) => {
  expect(await warningsOf(answer, overrides)).toEqual([expect.stringMatching(warning)]);
});

test.each([
  ["a last page", { data, has_more: false, next: "b", total: 1 }, {}],
  ["a last page that still has its place", { data, paging: { cursors: { after: "b" } } }, { pagination: byCursor }],
  ["the total of an order", { id: 7, total: 99, data }, {}],
  ["a field that no record has", { data: [{ id: 1 }] }, {}],
  ["a renamed field", { data: [{ id: 1, Name: "a" }] }, { transformations: [{ type: "rename", field: "Name", to: "name" }] }],
  ["a lowered field", { data: [{ id: 1, Name: "a" }] }, { transformations: [{ type: "keysToLower" }] }],
])("%s gets none", async (_, answer, overrides) => {
  expect(await warningsOf(answer, overrides)).toEqual([]);
});

test.each([
  ["a flag", { data, has_more: true, next_cursor: "b" }],
  ["a Link header", linked],
])("a cursor that is not found beside %s fails the node, and removes no row", async (_, answer) => {
  const source = { answer: { data: [{ id: 1 }, { id: 2 }] } };
  const { api, loader } = await loaderWith(() => source.answer);
  const document = manifest(api, { uniqueKeys: undefined, pagination: byCursor });
  await loader.completes(document);
  source.answer = answer;
  expect((await loader.fails(document)).errors[0].message).toMatch(/there is more.*no cursor where pagination.cursor looks/);
  expect(await loader.ids()).toEqual([1, 2]);
});
