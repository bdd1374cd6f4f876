import { expect, onTestFinished, test, vi } from "vitest";
import { builtInNames, findBuiltIn } from "../../../shared/connectors/library.ts";
import { Control, hello, refusal } from "../../support/control.ts";
import { connection, items, manifest, node, secret, withToken } from "../../support/documents.ts";

const kind = "CONNECTOR_KIND_SOURCE";
const example = { url: "https://api.example.com" };

async function catalog(client, input) {
  const found = [];
  for (let page_token = ""; ; ) {
    const page = await client.call("listCatalog", { ...input, page_token });
    found.push(...page.connectors);
    page_token = page.next_page_token;
    if (!page_token) return found;
  }
}

/** A connector whose host is a parameter, whose fields come from the API, and a connection to the first of two servers. */
async function tenants() {
  const control = new Control();
  const answer = ({ path }) => ({ data: path === "/fields" ? [{ name: "id", type: "int" }] : items(1, 2) });
  const [home, other] = [await control.api(answer), await control.api(answer)];
  const fields = node({
    request: { method: "GET", path: "/fields" },
    uniqueKeys: ["name"],
    fields: { name: { type: "string" } },
  });
  const fieldsFrom = { node: "fields", namePath: ["name"], typePath: ["type"], typeMap: { int: "integer" } };
  const top = {
    ...withToken,
    parameters: { Token: secret, Port: { requiredType: "number", isRequired: true } },
    baseUrl: "http://127.0.0.1:{{ parameters.Port }}",
    allowedHosts: ["127.0.0.1"],
    nodes: { fields, items: node({ fieldsFrom }) },
  };
  await control.apply(
    manifest(home, {}, top),
    connection("shop", { connector: "Acme", parameters: { Token: "token-8842", Port: home.port } }),
  );
  return { admin: control.admin, home, other };
}

test("every built-in connector is valid, and its file has its name", async () => {
  for (const name of await builtInNames()) expect((await findBuiltIn(name)).name.toLowerCase()).toBe(name);
});

test("the catalog lists built-in and published connectors and the sink, at any page size, and no draft", async () => {
  const control = new Control();
  const { admin } = control;
  await control.apply(manifest(example), hello("zulu"), hello("iceberg"));
  await admin.call("saveDraft", { connector: "aaa", text: "" });
  const sources = [...(await builtInNames()), "acme", "iceberg", "zulu"].sort();
  for (const page_size of [1, 2, 0]) {
    expect((await catalog(admin, { page_size })).map(({ name }) => name.toLowerCase())).toEqual([...sources, "iceberg"]);
  }
  const listed = await catalog(admin, { kind });
  expect(listed.filter(({ is_custom }) => is_custom).map(({ name }) => name)).toEqual(["Acme", "iceberg", "zulu"]);
  expect(listed).toHaveLength(sources.length);
  expect(await catalog(admin, { kind: "CONNECTOR_KIND_SINK" })).toMatchObject([{ name: "iceberg", is_custom: false }]);
  expect((await refusal(admin.call("getCatalogEntry", { connector: "aaa", kind }))).code).toBe("not_found");
});

test("an entry has what a form needs, and is ALPHA unless it says otherwise", async () => {
  const control = new Control();
  await control.apply(manifest(example, {}, { ...withToken, docUrl: "javascript:alert(1)" }));
  const get = (input) => control.admin.call("getCatalogEntry", input);
  const { connector } = await get({ connector: "acme", kind });
  expect(connector).toMatchObject({ name: "Acme", version: "1", maturity: "ALPHA", modes: ["STANDARD"], doc_url: "" });
  expect(connector.config_schema.fields[0]).toMatchObject({ name: "Token", type: "string", secret: true, required: true });
  expect((await get({ connector: "hello-world", kind })).connector.maturity).toBe("STABLE");
  expect((await refusal(get({ connector: "acme" }))).message).toBe("kind: required");
  expect((await refusal(get({ connector: "acme", kind: "CONNECTOR_KIND_SINK" }))).code).toBe("not_found");
});

test("a built-in connector is used by name, and a published copy takes its place", async () => {
  const control = new Control();
  await control.apply(connection("smoke", { connector: "Hello-World" }));
  expect((await control.run("smoke")).out).toBe(3);
  expect((await refusal(control.apply(connection("pin", { connector: "hello-world", version: 1 })))).message).toMatch(
    /^spec.version/,
  );
  const { text } = await control.admin.call("getLibraryConnector", { connector: "hello-world" });
  await control.admin.call("apply", { text: text.replace("rows: 3", "rows: 5") });
  expect((await control.run("smoke")).out).toBe(5);
  expect((await refusal(control.admin.call("deleteConnector", { connector: "hello-world" }))).message).toMatch(
    /in use, by smoke/,
  );
});

test("a bad config is an answer with every field's error, and nothing is dialled", async () => {
  const { admin, home, other } = await tenants();
  const check = (input) => admin.call("validateConfig", { connector: "Acme", kind, ...input });
  const { valid, errors } = await check({ config: { Port: "eighty", Colour: "red" } });
  expect([valid, errors.map(({ field }) => field).sort()]).toEqual([false, ["Colour", "Port", "Token"]]);
  expect(await check({ connection_id: "shop", config: { Token: "********" } })).toEqual({ valid: true, errors: [] });
  expect((await check({ connection_id: "shop", config: { Port: other.port } })).errors).toMatchObject([{ field: "Token" }]);
  expect((await check({ config: { Port: home.port, Token: "{{secret:Token}}" } })).errors).toMatchObject([{ field: "Token" }]);
  expect([...home.requests, ...other.requests]).toEqual([]);
});

test("a listing is cached until it is refreshed", async () => {
  const { admin, home } = await tenants();
  const discover = (refresh) => admin.call("discoverResources", { connector: "Acme", connection_id: "shop", refresh });
  expect((await discover(false)).resources).toMatchObject([{ name: "items", primary_key: ["id"], selector: "items" }]);
  await discover(false);
  expect(home.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer token-8842"]);
  await discover(true);
  expect(home.requests).toHaveLength(2);
});

test("an overlay that changes the host never gets the stored secret", async () => {
  const { admin, other } = await tenants();
  const moved = { connector: "Acme", connection_id: "shop", config: { Port: other.port } };
  for (const call of [
    admin.call("discoverResources", moved),
    admin.call("getResourceColumns", { ...moved, resources: ["items"] }),
  ].map(refusal)) {
    expect((await call).message).toMatch(/^config.Token: the stored secret was not entered for/);
  }
  expect(other.requests).toEqual([]);
  await admin.call("discoverResources", { ...moved, config: { Port: other.port, Token: "their-own" } });
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer their-own"]);
});

test("columns are all of a node's fields, or those of its records, with its cursor marked", async () => {
  const control = new Control();
  const api = await control.api(() => ({ data: items(1, 2) }));
  const fields = { id: { type: "integer" }, at: { type: "datetime" }, note: { type: "string" }, born: { type: "date" } };
  const incremental = { strategy: "cursor", cursorPath: ["at"], clientSide: true };
  const nodes = { items: node({ fields, incremental, defaultFields: ["id"] }), loose: node({ fields: undefined }) };
  await control.apply(manifest(api, {}, { nodes }));
  const ask = (resources) => control.admin.call("getResourceColumns", { connector: "Acme", resources });
  const [declared, inferred] = (await ask(["items", "loose"])).resources;
  expect(declared.columns).toMatchObject([
    { name: "id", logical_type: "integer", is_primary_key: true, is_nullable: false, is_cursor_eligible: false },
    { name: "at", is_cursor_eligible: true, is_cursor_recommended: true, recommendation_rank: 1, supports_lookback: true },
    { name: "note", is_nullable: true, is_cursor_eligible: false },
    { name: "born", is_cursor_eligible: true, is_cursor_recommended: false, is_configurable: false },
  ]);
  expect(inferred.columns.map(({ name }) => name)).toEqual(["id", "name"]);
  expect((await refusal(ask(["absent"]))).code).toBe("not_found");
  expect((await refusal(control.admin.call("discoverResources", { connector: "hello-world" }))).code).toBe("unimplemented");
});

test("a source that does not answer meets the deadline", async () => {
  const control = new Control();
  let arrived;
  const asked = new Promise((resolve) => {
    arrived = resolve;
  });
  const api = await control.api(() => void arrived());
  await control.apply(manifest(api, { fields: undefined }));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const error = refusal(control.admin.call("getResourceColumns", { connector: "Acme", resources: ["items"] }));
  await asked;
  vi.advanceTimersByTime(28_000);
  expect(await error).toMatchObject({ code: "deadline_exceeded", message: "There was no answer within 28 s." });
});

test("discovery lists a node that loads only when it is chosen", async () => {
  const control = new Control();
  await control.apply(manifest(example, {}, { nodes: { items: node(), audits: node({ optIn: true }) } }));
  const { resources } = await control.admin.call("discoverResources", { connector: "Acme" });
  expect(resources.map(({ name }) => name)).toEqual(["items", "audits"]);
});

test("a page token that no answer gave is refused", async () => {
  const refused = await refusal(new Control().admin.call("listCatalog", { page_token: "junk" }));
  expect(refused).toMatchObject({ code: "invalid_argument", message: expect.stringContaining("page_token") });
});

test.each(["http", "file", "kafka", "tap"])("GetConnector describes the bare type %s", async (type) => {
  const { connector } = await new Control().admin.call("getCatalogEntry", { connector: type, kind });
  expect(connector).toMatchObject({ name: type, connector_type: type, is_custom: false });
});

test("a parameter that is named as a credential is secret, wherever it is used", async () => {
  const control = new Control();
  const parameters = Object.fromEntries(["ApiKey", "Token", "StartToken"].map((name) => [name, { requiredType: "string" }]));
  const request = { path: "/items", headers: { "X-Key": "{{ parameters.ApiKey }}" } };
  const given = { ApiKey: "key-8842", Token: "token-8842", StartToken: "page-7" };
  await control.apply(
    manifest(example, { request }, { parameters }),
    connection("shop", { connector: "Acme", parameters: given }),
  );
  expect(JSON.stringify(await control.platform.store.query("default#connections"))).not.toContain("8842");
  expect((await control.admin.call("getConnection", { connection: "shop" })).spec.parameters.StartToken).toBe("page-7");
});
