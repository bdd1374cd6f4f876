import { describe, expect, test } from "vitest";
import { STAMP } from "../../../shared/landing/format.ts";
import { bearer, byCursor, node, perProject, report, secret, withToken } from "../../support/documents.ts";
import { acme, get, problemsOf, text } from "./support.ts";

const add = (value) => ({ transformations: [{ type: "add", field: "a", value }] });
const query = (value) => get("/a", { queryParameters: { q: value } });
const under = (parent, partitionField = "p") => ({
  partitionRouter: { type: "substream", parent: { key: "id", ...parent }, partitionField },
});
const range = { strategy: "range", request: { startName: "from", endName: "to" } };
const since = { strategy: "cursor", cursorPath: ["at"], request: { startName: "since" } };
const oauth = (keys) => ({
  parameters: { A: text, B: text },
  authentication: {
    type: "oauth2",
    tokenUrl: "https://id.example.com/t",
    clientId: "app",
    clientSecret: "{{ parameters.A }}",
    refreshToken: "{{ parameters.B }}",
    ...keys,
  },
});

/** Each case is a node's keys, the top level's, and the start of the one diagnostic. `~` stands for `nodes.items`. */
function cases(rows) {
  test.each(rows.map(([node, top, expected]) => [expected, node, top]))("%s", async (expected, node, top) => {
    const problems = await problemsOf(acme(node, top));
    const start = expected.replace("~", "nodes.items");
    expect(problems.map((problem) => problem.slice(0, start.length))).toEqual([start]);
    expect(problems.join()).not.toContain("marker");
  });
}

describe("shapes", () =>
  cases([
    [{}, { auth: {} }, "error auth: unknown key → did you mean authentication?"],
    [get("/a", { queryParams: {} }), {}, "error ~.request.queryParams: unknown key → did you mean queryParameters?"],
    [{ recordSelector: { fieldPath: [] } }, {}, "error ~.recordSelector.fieldPath: unknown key → did you mean recordPath?"],
    [{ fields: { id: { type: "intger" } } }, {}, "error ~.fields.id.type: not one of the allowed values → did you mean integer?"],
    [{ request: { method: "get", path: "/a" } }, {}, "error ~.request.method: not one of the allowed values → did you mean GET?"],
    [{ request: undefined, reqest: {} }, {}, "error ~.reqest: unknown key → did you mean request?"],
    [{ fields: [{ name: "id" }] }, {}, "error ~.fields: expected an object, but found an array"],
    [{ recordSelector: { recordPath: "a.b" } }, {}, "error ~.recordSelector.recordPath: expected an array of keys"],
    [{ pagination: { type: "offset", offsetParam: "o" } }, {}, "error ~.pagination.pageSize: this key is required"],
    [{ pagination: { type: "curser" } }, {}, "error ~.pagination.type: not one of the allowed values → did you mean cursor?"],
    [
      { recordFilter: [{ path: ["a"], operator: "isNull" }, 5] },
      {},
      "error ~.recordFilter.1: expected an object, but found a number",
    ],
    [{ incremental: { ...range, step: "30D" } }, {}, "error ~.incremental.step: expected an ISO 8601 duration"],
    [{}, { concurrency: 0 }, "error concurrency: must be at least 1"],
    [{}, { version: "2.0" }, "error version: not one of the allowed values"],
    [{}, { name: "my-api" }, "error name: a name starts with a letter"],
    [{}, { parameters: undefined }, "error parameters: this key is required"],
    [{}, { nodes: {} }, "error nodes: a connector needs at least one node"],
  ]));

describe("templates", () =>
  cases([
    [
      query("{{ parameters.Regoin }}"),
      { parameters: { Region: text } },
      "error ~.request.queryParameters.q: the parameter Regoin is not declared → did you mean Region?",
    ],
    [
      query("{{ Region }}"),
      { parameters: { Region: text } },
      "error ~.request.queryParameters.q: a template names an unknown scope → did you mean parameters.Region?",
    ],
    [query("{{ marker_sk_123 }}"), {}, "error ~.request.queryParameters.q: a template names an unknown scope"],
    [query("marker {{ parameters"), {}, "error ~.request.queryParameters.q: a template is not of the form"],
    [query("{{secret:KEY}}"), {}, "error ~.request.queryParameters.q: a connector cannot name a stored secret"],
    ...[
      "account.id",
      "auth.token",
      "dateWindow.start",
      "cursor.start",
      "stream_slice.a",
      "job.id",
      "page.value",
      "record.a",
      "request.path",
    ].map((name) => [
      get(`/{{ ${name} }}`),
      withToken,
      `error ~.request.path: the scope ${name.split(".")[0]} does not exist here`,
    ]),
    [
      { ...perProject, ...get("/{{ stream_slice.projct }}") },
      {},
      "error ~.request.path: the scope stream_slice has no key projct here → did you mean project?",
    ],
    [
      under({ request: { path: "/{{ stream_slice.p }}" } }),
      {},
      "error ~.partitionRouter.parent.request.path: the scope stream_slice does not exist",
    ],
    [
      { ...get("/{{ page.value }}"), pagination: { ...byCursor, cursorParam: undefined } },
      {},
      "error ~.request.path: page.value is unset on the first page",
    ],
    [
      { recordFilter: { path: ["a"], operator: "equals", value: "{{ parameters.StartDate }}" } },
      {},
      "error ~.recordFilter.value: templates are not filled in here",
    ],
    [
      {},
      { baseUrl: "https://{{ parameters.Shop }}.example.com", parameters: { Shop: text } },
      "error baseUrl: a template in a host needs allowedHosts",
    ],
  ]));

describe("credentials", () =>
  cases([
    [
      {},
      { parameters: { Key: { ...secret, default: "marker" } } },
      "error parameters.Key.default: a secret parameter cannot have a default",
    ],
    [
      {},
      { ...withToken, parameters: { Token: { ...text, default: "marker" } } },
      "error parameters.Token.default: a secret parameter cannot have a default",
    ],
    [
      query('{{ parameters.Token | default: "marker" }}'),
      withToken,
      "error ~.request.queryParameters.q: a secret parameter cannot have a default",
    ],
    [{}, oauth({ clientSecret: "marker" }), "error authentication.clientSecret: a credential is written into the manifest"],
    [
      {},
      oauth({ refreshToken: '{{ "marker" }}' }),
      "error authentication.refreshToken: a credential is written into the manifest",
    ],
    [{}, oauth({ refreshToken: undefined }), "error authentication.refreshToken: the refresh_token grant needs"],
    [{}, oauth({ inject: bearer("parameters.A") }), "error authentication.inject: no request would carry auth.token"],
    [{}, { headers: { authorization: "Bearer marker" } }, "error headers.authorization: a credential is written"],
    [get("/a", { headers: { Authorization: "marker" } }), {}, "error ~.request.headers.Authorization: a credential is written"],
    [
      {},
      { authentication: { type: "apiKey", inject: { into: "query", name: "k", format: "marker" } } },
      "error authentication: this authenticator uses no parameter",
    ],
    [
      {},
      { authentication: { type: "basic", username: "jo", password: "marker" } },
      "error authentication.password: a credential is written",
    ],
    [{}, { baseUrl: "https://jo:marker@api.example.com" }, "error baseUrl: a URL cannot hold a user or a password"],
    [add("{{ parameters.Token }}"), withToken, "error ~.transformations.0.value: the parameter Token is secret"],
    [{}, { ...withToken, accounts: { from: "{{ parameters.Token }}" } }, "error accounts.from: the parameter Token is secret"],
    [{}, { headers: { "X-Api-Key": "marker" } }, "warning headers.X-Api-Key: this looks like a credential"],
    [{}, { parameters: { BotToken: text } }, "warning parameters.BotToken: this looks like a credential"],
  ]));

describe("tables and columns", () =>
  cases([
    [{}, { nodes: { "a-b": node(), A_B: node() } }, "error nodes.A_B: A_B and a-b would both load the table a_b"],
    [{}, { nodes: { a: node(), b: node({ destinationName: "A" }) } }, "error nodes.b.destinationName: b and a would both load"],
    [{ fields: { id: { type: "integer" }, ID: { type: "string" } } }, {}, "error ~.fields.ID: this is the same column as id"],
    ...[...Object.values(STAMP), "_RUN_ID", "_deleted_at"].map((name) => [
      { fields: { id: { type: "integer" }, [name]: { type: "string" } } },
      {},
      `error ~.fields.${name}: Penstock keeps this name`,
    ]),
    [{ uniqueKeys: ["Id"] }, {}, "error ~.uniqueKeys.0: Id is not one of the fields of items → did you mean id?"],
    [{ defaultFields: ["id", "title"] }, {}, "error ~.defaultFields.1: title is not one of the fields"],
    [
      { partitionBy: [{ field: "name", transform: "day" }] },
      {},
      "error ~.partitionBy.0.field: name must be a date or a datetime",
    ],
    [
      { fields: { id: { type: "decimal", precision: 5 } } },
      {},
      "error ~.fields.id.scale: the scale (9) is over the precision (5)",
    ],
    [{ fields: { id: { type: "date", format: "%Y-%m-%d" } } }, {}, "error ~.fields.id.format: not a date format"],
  ]));

describe("reading and writing", () =>
  cases([
    [{ request: undefined }, {}, "error ~: this needs request or retriever"],
    [{ retriever: report.retriever, recordSelector: undefined }, {}, "error ~.retriever: give either request or retriever"],
    [get("/a", { body: { a: 1 } }), {}, "error ~.request.body: a GET has no body"],
    [{ pagination: { type: "page" } }, {}, "error ~.pagination: nothing says where the next page's value goes"],
    [
      { pagination: { type: "page", inject: { into: "body", name: "p" } } },
      {},
      "error ~.pagination.inject.into: the request is a GET",
    ],
    [
      { pagination: { type: "page", pageParam: "p", stopOn: "shortPage" } },
      {},
      "error ~.pagination.pageSize: stopOn: shortPage needs",
    ],
    [
      { uniqueKeys: undefined, incremental: since },
      {},
      "error ~: without uniqueKeys, a record that changes would be loaded twice",
    ],
    [{ uniqueKeys: undefined, incremental: range }, {}, "warning ~.incremental.strategy: items is read day by day"],
    [{ incremental: { strategy: "range" } }, {}, "warning ~.incremental: no request of items says which dates"],
    [{ incremental: { ...range, step: "PT6H" } }, {}, "error ~.incremental.step: a step is a whole number of days"],
    [{ write: { mode: "replaceWindow" } }, {}, "error ~.write.mode: replaceWindow needs date windows"],
    [{ uniqueKeys: [], deletes: { sweepEvery: "P1D" } }, {}, "error ~.deletes: deletes need uniqueKeys"],
    [under({ node: "itms" }), {}, "error ~.partitionRouter.parent.node: there is no node itms → did you mean items?"],
    [
      {},
      { nodes: { a: node(under({ node: "b" })), b: node(under({ node: "a" })) } },
      "error nodes.b.partitionRouter.parent.node: these nodes need each other: a → b → a",
    ],
    [
      { partitionRouter: { type: "list", partitionField: "p" } },
      {},
      "error ~.partitionRouter: this needs values or valuesFromParameter",
    ],
    [
      { errorHandler: { responseFilters: [{ action: "IGNORE" }] } },
      {},
      "error ~.errorHandler.responseFilters.0: this filter has no condition",
    ],
    [
      { transformations: [{ type: "regexExtract", field: "a", pattern: "(a)\\1" }] },
      {},
      "error ~.transformations.0.pattern: error parsing regexp",
    ],
    [{}, { baseUrl: "http://api.example.com" }, "warning baseUrl: plain HTTP is refused"],
    [{}, { baseUrl: "api.example.com" }, "error baseUrl: expected a URL"],
  ]));

test("rules are checked beside faults of shape, even in the same node", async () => {
  const broken = {
    ...get("/{{ parameters.Nope }}", { queryParams: {} }),
    uniqueKeys: ["key"],
    fields: { id: { type: "intger" } },
  };
  const problems = await problemsOf(acme(broken, { concurrency: "many", headers: { Authorization: "marker" } }));
  expect(problems.map((problem) => problem.split(/[ :]/)[1]).sort()).toEqual([
    "concurrency",
    "headers.Authorization",
    "nodes.items.fields.id.type",
    "nodes.items.request.path",
    "nodes.items.request.queryParams",
    "nodes.items.uniqueKeys.0",
  ]);
});

test("a child may use what its ancestors carry", async () => {
  const nodes = {
    orgs: node(),
    repos: node(under({ node: "orgs", carry: ["owner.login"] }, "org")),
    items: node({
      ...under({ node: "repos" }, "repo"),
      ...get("/{{ stream_slice.org }}/{{ stream_slice.repo }}/{{ stream_slice.owner.login }}"),
    }),
  };
  expect(await problemsOf(acme({}, { nodes }))).toEqual([]);
});

describe("hidden values", () => {
  const hiding = (field, ...later) => ({
    fields: { id: { type: "integer" }, email: { type: "string", dataPath: "contact.email" }, Phone: { type: "string" } },
    transformations: [{ type: "hash", field }, ...later],
  });
  cases([
    [hiding("email"), {}, "error ~.transformations.0.field: the field email reads contact.email, which this would leave raw"],
    [hiding("phone"), {}, "error ~.transformations.0.field: the field Phone reads Phone"],
  ]);

  test.each([
    ["as it is", [{ type: "hash", field: "email" }]],
    [
      "under a new name",
      [
        { type: "rename", field: "email", to: "who" },
        { type: "hash", field: "who" },
      ],
    ],
  ])("a key that its parent hides %s is refused", async (_, transformations) => {
    const nodes = { users: node({ transformations }), items: node(under({ node: "users", key: "email" })) };
    expect(await problemsOf(acme({}, { nodes }))).toEqual([
      expect.stringMatching(/^error nodes.items.partitionRouter.parent.key: the parent's \w+ is hashed/),
    ]);
  });

  test("a source, a value that is not loaded, and one that is moved later may be hidden", async () => {
    for (const keys of [
      hiding("contact.email"),
      hiding("ssn"),
      hiding("phone", { type: "rename", field: "phone", to: "Phone" }),
    ]) {
      expect(await problemsOf(acme(keys))).toEqual([]);
    }
  });
});
