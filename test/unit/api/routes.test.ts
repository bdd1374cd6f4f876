import { expect, test } from "vitest";
import { operator } from "../../../shared/access/principal.ts";
import { loadOperation } from "../../../shared/api/invoke.ts";
import { workOn } from "../../../shared/builder/chat/post.ts";
import { enterRoom } from "../../../shared/builder/chat/room.ts";
import { Control, hello, scoped, textOf } from "../../support/control.ts";
import { connection, manifest, withToken } from "../../support/documents.ts";

const DATA = "classified-value";
const SECRET = "token-8842";

/**
 * The rule of every route, stated apart from the code: the least role, and what a caller who lacks the connection's scope gets.
 * `refused` is a 403, `hidden` a 404, and `blind` an answer with nothing of the connection's data in it.
 */
function rulesFor({ acme, run, letter, token }) {
  const shop = { connection: "shop" };
  const connector = { connector: "Acme" };
  const document = scoped(connection("shop", { connector: "Acme", parameters: { Token: "{{secret:TOKEN}}" } }), "finance");
  const overlay = { ...connector, connection_id: "shop" };
  const signed = (request) => ({ ...request, ...shop, headers: { Authorization: "Bearer {{secret:TOKEN}}" } });
  const source = { kind: "CONNECTOR_KIND_SOURCE" };
  return {
    validate: ["business", "refused", { text: textOf(document) }],
    apply: ["business", "refused", { text: textOf(document) }],
    runDocument: ["technical", "refused", { text: textOf(document) }],
    importConnector: ["technical", "blind", { text: textOf(hello("imported")) }],
    testDocument: ["technical", "refused", { text: textOf(acme), ...shop }],
    testConnection: ["business", "refused", shop],
    inferResponse: ["technical", "blind", { body: "[]" }],
    readDocs: ["technical", "blind", { url: `${acme.baseUrl}/openapi.json` }],
    probe: ["technical", "refused", signed({ url: `${acme.baseUrl}/items` })],
    buildFromUrl: ["technical", "refused", signed({ request: `${acme.baseUrl}/items` })],
    buildFromOpenApi: ["technical", "blind", { url: `${acme.baseUrl}/openapi.json` }],
    listConnectors: ["business", "blind", {}],
    getConnector: ["business", "blind", connector],
    deleteConnector: ["technical", "blind", { connector: "spare" }],
    listVersions: ["business", "blind", connector],
    activateVersion: ["technical", "blind", { ...connector, version: 1 }],
    diffVersions: ["technical", "blind", connector],
    exportConnector: ["technical", "blind", connector],
    describeConnectorType: ["business", "blind", { type: "http" }],
    getLibraryConnector: ["business", "blind", { connector: "hello-world" }],
    getDraft: ["technical", "blind", connector],
    saveDraft: ["technical", "blind", { connector: "sketch", text: "name: sketch" }],
    checkDraft: ["technical", "blind", { connector: "sketch", text: "name: sketch" }],
    listDraftVersions: ["technical", "blind", connector],
    discardDraft: ["technical", "blind", connector],
    publishDraft: ["technical", "blind", connector],
    getChat: ["technical", "refused", connector],
    sendChat: ["technical", "refused", { ...connector, text: "Hello" }],
    answerChat: ["technical", "refused", { ...connector, question: "1", choice: "publish" }],
    stopChat: ["technical", "refused", connector],
    checkTable: ["business", "refused", { run }],
    startRepair: ["technical", "refused", { run }],
    continueRepair: ["technical", "refused", connector],
    listConnections: ["business", "blind", {}],
    getConnection: ["business", "blind", shop],
    saveConnection: ["business", "refused", { ...shop, scopes: ["finance"], spec: document.spec }],
    deleteConnection: ["business", "refused", { connection: "doomed" }],
    pauseConnection: ["business", "refused", shop],
    resumeConnection: ["business", "refused", shop],
    getWebhookKey: ["business", "refused", shop],
    previewSchedule: ["business", "blind", { schedule: "0 6 * * *" }],
    listSecrets: ["business", "refused", shop],
    setSecret: ["business", "refused", { ...shop, name: "OTHER", value: "other-value" }],
    renameSecret: ["business", "refused", { ...shop, name: "OLD", to: "NEW" }],
    approveSecret: ["technical", "refused", { ...shop, name: "TOKEN" }],
    deleteSecret: ["business", "refused", { ...shop, name: "GONE" }],
    startAuthorization: ["business", "refused", { ...shop, redirectUri: "https://console.example.com/callback" }],
    finishAuthorization: ["business", "refused", { ...shop, callbackUrl: "https://console.example.com/callback?state=s&code=c" }],
    startRun: ["business", "refused", shop],
    listRuns: ["business", "blind", {}],
    getRun: ["business", "blind", { id: run }],
    getRunProgress: ["business", "refused", { id: run }],
    getRunLog: ["business", "refused", { id: run }],
    cancelRun: ["business", "refused", { id: run }],
    getState: ["business", "refused", shop],
    setState: ["business", "refused", { ...shop, node: "items", state: {} }],
    resetState: ["business", "refused", shop],
    createSlots: ["technical", "refused", shop],
    query: ["business", "refused", { sql: "select * from shop.items" }],
    ask: ["business", "refused", { question: "How many?", ...shop }],
    search: ["business", "blind", { text: "classified" }],
    listTables: ["business", "blind", {}],
    getTable: ["business", "refused", { ...shop, table: "items" }],
    listDeadLetters: ["business", "blind", {}],
    getDeadLetter: ["business", "hidden", { id: letter }],
    groupDeadLetters: ["business", "blind", {}],
    replayDeadLetters: ["business", "hidden", { ids: [letter] }],
    discardDeadLetters: ["business", "refused", { ...shop, reason: "MissingKey" }],
    listCatalog: ["business", "blind", {}],
    getCatalogEntry: ["business", "blind", { ...connector, ...source }],
    validateConfig: ["business", "refused", { ...overlay, ...source }],
    discoverResources: ["business", "refused", overlay],
    getResourceColumns: ["business", "refused", { ...overlay, resources: ["items"] }],
    whoAmI: ["business", "blind", {}],
    listTokens: ["admin", "blind", {}],
    createToken: ["admin", "blind", { role: "business" }],
    revokeToken: ["admin", "blind", { id: token }],
    listMembers: ["admin", "blind", {}],
    setMember: ["admin", "blind", { id: "new@example.com", role: "business" }],
    removeMember: ["admin", "blind", { id: "old@example.com" }],
    listAudit: ["admin", "blind", {}],
  };
}

/** What these need is not there (a webhook, a model, a live run, state, a slot, a consent flow): the caller was let in, and then told so. */
const MAY_OBJECT = [
  "getWebhookKey",
  "sendChat",
  "answerChat",
  "startRepair",
  "continueRepair",
  "ask",
  "cancelRun",
  "setState",
  "createSlots",
  "startAuthorization",
  "finishAuthorization",
];
const OPEN = { health: "/health", openApi: "/v1/openapi.json" };
const RANK = { business: 0, technical: 1, admin: 2 };

/** A connection for finance whose table, dead letter and run errors all hold `DATA`. */
async function world() {
  const control = new Control();
  const { admin } = control;
  const answers = {
    "/items": { data: [1, DATA].map((id) => ({ id, name: DATA })) },
    "/openapi.json": { swagger: "2.0", paths: { "/items": { get: { responses: { 200: { schema: { type: "array" } } } } } } },
  };
  const api = await control.api(({ path }, response) => answers[path] ?? void response.writeHead(400).end(DATA));
  const acme = manifest(api, {}, withToken);
  acme.nodes.broken = { ...acme.nodes.items, request: { method: "GET", path: "/broken" } };
  const spec = { connector: "Acme", parameters: { Token: "{{secret:TOKEN}}" } };
  await control.apply(acme, hello("spare"), ...["shop", "doomed"].map((name) => scoped(connection(name, spec), "finance")));
  for (const name of ["TOKEN", "OLD", "GONE"]) await admin.call("setSecret", { connection: "shop", name, value: SECRET });
  const run = await control.run("shop", "Partial");
  expect(JSON.stringify(run.errors)).toContain(DATA);
  await workOn(await enterRoom(control.engine, operator(), "Acme"), "shop");
  await admin.call("setMember", { id: "old@example.com", role: "business" });
  const { id: token } = await admin.call("createToken", { role: "business" });
  const [letter] = (await admin.call("listDeadLetters", {})).items;
  return { control, rules: rulesFor({ acme, run: run.id, letter: letter.id, token }), marks: [run.id, letter.id, token] };
}

/** Calls every route of the OpenAPI document, with a request made from the document alone. */
async function walk(caller: (control: Control) => Promise<Record<string, string>>) {
  const { control, rules, marks } = await world();
  const headers = await caller(control);
  const { paths } = await (await control.app.request(OPEN.openApi)).json();
  const answers = [];
  for (const [template, methods] of Object.entries(paths)) {
    for (const [method, { operationId: name, requestBody, "x-access": access }] of Object.entries(methods)) {
      if (OPEN[name] === template) continue;
      expect(rules[name], `${method} ${template} has no stated rule`).toBeDefined();
      const [role, unscoped, { ...input }] = rules[name];
      expect(access.role, name).toBe(role);
      const path = template.replace(/\{(\w+)\}/g, (_, key) => [input[key], delete input[key]][0]);
      const [target, body] = requestBody ? [path, JSON.stringify(input)] : [`${path}?${new URLSearchParams(input)}`];
      const response = await control.app.request(target, { method: method.toUpperCase(), headers, body });
      const text = await response.text();
      expect(text, name).not.toContain(SECRET);
      answers.push({ name, role, unscoped, status: response.status, text });
    }
  }
  expect(answers.map(({ name }) => name).sort()).toEqual(Object.keys(rules).sort());
  return { answers, marks, control };
}

const bearer =
  (...grant: Parameters<Control["token"]>) =>
  async (control: Control) => ({ authorization: `Bearer ${await control.token(...grant)}` });

test.each([
  ["admin", []],
  ["technical", ["finance"]],
  ["business", ["finance"]],
])("%s, with the scope, gets what its role allows, in the documented form", async (caller, scopes) => {
  const { answers } = await walk(bearer(caller, scopes));
  for (const { name, role, status, text } of answers) {
    if (RANK[caller] < RANK[role]) expect(status, name).toBe(403);
    else if (MAY_OBJECT.includes(name)) expect([200, 400, 409], `${name}: ${text}`).toContain(status);
    else {
      expect(status, `${name}: ${text}`).toBe(200);
      const answer = JSON.parse(text);
      expect((await loadOperation(name)).operation.output().parse(answer), name).toEqual(answer);
    }
  }
  const reading = ["query", "testConnection", "getRun", "listDeadLetters"];
  for (const { name, text } of answers.filter(({ name }) => reading.includes(name))) expect(text, name).toContain(DATA);
});

test.each(["technical", "business"])("%s, without the scope, reaches no data", async (caller) => {
  const { answers } = await walk(bearer(caller, ["sales"]));
  for (const { name, role, unscoped, status, text } of answers) {
    expect(status, `${name}: ${text}`).toBe(
      RANK[caller] < RANK[role] ? 403 : { refused: 403, hidden: 404, blind: 200 }[unscoped],
    );
    expect(text, name).not.toContain(DATA);
  }
});

test("an admin of another project sees and changes nothing", async () => {
  const { answers, marks, control } = await walk(bearer("admin", ["finance"], "other"));
  for (const { name, unscoped, status, text } of answers) {
    expect(status, `${name}: ${text}`).toBeLessThan(500);
    if (unscoped !== "blind" && !["validate", "getChat"].includes(name))
      expect(status, `${name}: ${text}`).toBeGreaterThanOrEqual(400);
    if (status === 200) for (const mark of [DATA, "shop.items", ...marks]) expect(text, name).not.toContain(mark);
  }
  const changes = (await control.admin.call("listAudit", {})).items;
  expect(changes.filter(({ principal }) => principal !== "local")).toEqual([]);
  expect((await control.admin.call("listConnectors", {})).items.map(({ name }) => name)).toEqual(["Acme", "spare"]);
});

test("a token that names another project is refused everywhere", async () => {
  const { answers } = await walk(async (control) => ({
    ...(await bearer("admin", [], "other")(control)),
    "x-penstock-project": "default",
  }));
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([403]));
});

test("with no token, only the health check and the OpenAPI document answer", async () => {
  const { answers, control } = await walk(async () => ({}));
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([401]));
  for (const path of Object.values(OPEN)) expect((await control.app.request(path)).status).toBe(200);
  const { paths } = await (await control.app.request(OPEN.openApi)).json();
  const served = control.app.routes.map(({ method, path }) => `${method} ${path.replace(/:(\w+)/g, "{$1}")}`);
  const documented = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((m) => `${m.toUpperCase()} ${path}`),
  );
  expect(served.sort()).toEqual(documented.sort());
});
