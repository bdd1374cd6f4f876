import { expect, test } from "vitest";
import { sample } from "../../../shared/runs/sample.ts";
import { loaderWith, pin } from "../../support/run.ts";

const RAW = "ada@example.com";
const MASKED = "*".repeat(RAW.length);

async function masking(step, more = {}) {
  const source = { records: [] };
  const { api, loader } = await loaderWith(() => source.records);
  const items = { request: { path: "/items" }, uniqueKeys: ["id"], transformations: [{ type: "mask", ...step }], ...more };
  const document = { version: "1.0", name: "Acme", parameters: {}, baseUrl: api.url, nodes: { items } };
  const ends = (status, ...records) => {
    source.records = records;
    return loader.ends(status, document);
  };
  return { loader, document, ends };
}

test.each([
  ["inferred", {}],
  ["declared", { fields: { id: { type: "integer" }, email: { type: "string" } } }],
])("a misspelt field fails the node, and no row, letter or file is kept: %s fields", async (_, more) => {
  const { loader, document, ends } = await masking({ field: "emial" }, more);
  const run = await ends("Failed", { id: 1, email: RAW }, { email: RAW });
  expect(run.errors[0].message).toMatch(/^No record has the field emial, which is to be masked/);
  expect(run).toMatchObject({ out: 0, deadLetters: 0, uncommitted: 2 });
  expect(await loader.platform.objects.list("default/")).toEqual([]);
  expect(await sample(loader.platform, await pin(loader.platform, document))).toMatchObject([
    { rows: [], error: run.errors[0].message },
  ]);
});

test("a field is hidden in any letter case and spacing, at any depth", async () => {
  const { loader, ends } = await masking({ field: "user.e_mail" });
  await ends("Completed", { id: 1, User: [{ EMail: RAW }, { "e-mail": RAW }] });
  expect(await loader.query('select "User" from acme.items')).toEqual([[`[{"EMail":"${MASKED}"},{"e-mail":"${MASKED}"}]`]]);
});

test("every spelling of a field is hidden, and so is an attribute of its name", async () => {
  const { loader, ends } = await masking({ field: "email" });
  await ends("Completed", { id: 1, Email: RAW, "e-mail": RAW, "@email": RAW });
  expect(await loader.query('select "Email", "e-mail", "@email" from acme.items')).toEqual([[MASKED, MASKED, MASKED]]);
});

test.each([
  ["a wrong recordPath", "Failed", { recordSelector: { recordPath: ["data"] } }],
  ["a FAIL filter", "Failed", { errorHandler: { responseFilters: [{ httpCodes: [200], action: "FAIL" }] } }],
  ["a WARN filter", "Completed", { errorHandler: { responseFilters: [{ httpCodes: [200], action: "WARN" }] } }],
])("what a run says of %s quotes no record", async (_, status, more) => {
  const { ends } = await masking({ field: "email" }, more);
  const said = JSON.stringify(await ends(status, { id: 1, email: RAW }));
  expect(said).toContain("answered 200: (not quoted");
  expect(said).not.toContain(RAW);
});

test("a field that earlier records had may be absent, but not beside a key that is new", async () => {
  const { loader, ends } = await masking({ field: "email" });
  await ends("Completed");
  await ends("Completed", { id: 1, email: RAW }, { id: 2 });
  await ends("Completed", { id: 3 });
  await ends("Failed", { id: 4, address: RAW });
  expect(await loader.query("select email from acme.items order by id")).toEqual([[MASKED], [null], [null]]);
});

test.each([
  ["is optional", { optional: true }, {}],
  ["a declared field reads", {}, { fields: { id: { type: "integer" }, email: { type: "string" } } }],
])("every record may lack a field that %s", async (_, step, more) => {
  const { ends } = await masking({ field: "email", ...step }, more);
  expect(await ends("Completed", { id: 1 })).toMatchObject({ out: 1 });
});
