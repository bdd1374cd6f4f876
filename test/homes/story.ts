// The source and the documents behind the stored homes. Every home that is kept depends on them: add to this, and change nothing.
import { once } from "node:events";
import type { Server } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "../../shared/api/client.ts";
import { connection, node, range, secret } from "../support/documents.ts";
import { reply } from "../support/sandbox.ts";

/** A secret is bound to the origin that it was entered for, so the port is part of a home. */
const PORT = 24917;
export const SECRETS = { CLIENT_SECRET: "client-secret-for-tests", REFRESH_TOKEN: "refresh-token-0" };
export const TABLES = ["orders", "events", "products", "visits"];

/** For a `Sandbox`. It waits for its turn at the port. */
export async function listen(server: Server): Promise<number> {
  for (let tries = 0; ; tries++) {
    try {
      await once(server.listen(PORT, "127.0.0.1"), "listening");
      return PORT;
    } catch (error) {
      if (tries === 100) throw error;
      await sleep(300);
    }
  }
}

const order = (id: number, edition: number, more = {}) => ({
  id,
  name: `order ${id} of edition ${edition}`,
  total: `${id}.25`,
  quantity: id,
  updated: `2025-06-0${edition}T10:00:00Z`,
  ...more,
});
const CHANGED_ORDERS = [
  [...range(1, 30).map((id) => order(id, 1)), order(31, 1, { quantity: 2.5 })],
  [order(2, 2, { name: "a walnut desk" }), order(32, 2)],
  [order(3, 3, { name: "a walnut shelf" }), order(33, 3)],
];

/** A home has loaded editions 1 and 2 of this API. */
export const shopApi = (edition: () => number) => (request) => {
  const { path, query, headers, text } = request;
  const now = edition();
  if (path === "/token") {
    const form = new URLSearchParams(text);
    if (form.get("client_secret") !== SECRETS.CLIENT_SECRET) return reply(401, { error: "invalid_client" });
    const turn = Number(form.get("refresh_token")?.split("-")[2]) + 1;
    return { access_token: `access-token-${turn}`, refresh_token: `refresh-token-${turn}`, expires_in: 3600 };
  }
  if (!headers.authorization?.startsWith("Bearer access-token-")) return reply(401);
  if (path === "/orders") {
    const latest = new Map(CHANGED_ORDERS.slice(0, now).flatMap((orders) => orders.map((each) => [each.id, each])));
    return { data: [...latest.values()].filter(({ updated }) => !query.since || new Date(updated) >= new Date(query.since)) };
  }
  if (path === "/events")
    return { data: range(+(query.token ?? 0) + 1, now).map((id) => ({ id, name: "event" })), token: `${now}` };
  if (path === "/products") return { data: range(now, now + 1).map((id) => ({ id, name: `product ${id}` })) };
  return { data: [{ id: now, name: query.day }] };
};

/** The first version has no `visits`, and the draft lets a quantity have a fraction. */
export function connector(stage: "first" | "second" | "draft") {
  const get = (path: string) => ({ request: { method: "GET", path } });
  const orders = node({
    ...get("/orders"),
    incremental: { strategy: "cursor", cursorPath: ["updated"], request: { into: "query", startName: "since" } },
    fields: {
      id: { type: "integer" },
      name: { type: "string" },
      total: { type: "decimal" },
      quantity: { type: stage === "draft" ? "number" : "integer" },
      updated: { type: "datetime" },
    },
    partitionBy: [{ field: "updated", transform: "month" }],
  });
  const events = node({
    ...get("/events"),
    uniqueKeys: undefined,
    write: { mode: "append" },
    incremental: { strategy: "token", tokenPath: ["token"], inject: { into: "query", name: "token" } },
  });
  const products = node({ ...get("/products"), isFullRefresh: true, fields: undefined });
  const daily = { strategy: "day-by-day", request: { into: "query", startName: "day" } };
  const visits = node({ ...get("/visits"), uniqueKeys: undefined, incremental: daily });
  const spec = {
    baseUrl: `http://127.0.0.1:${PORT}`,
    parameters: { Secret: secret, Refresh: secret },
    authentication: {
      type: "oauth2",
      tokenUrl: `http://127.0.0.1:${PORT}/token`,
      clientId: "app",
      clientSecret: "{{ parameters.Secret }}",
      refreshToken: "{{ parameters.Refresh }}",
    },
    nodes: { orders, events, products, ...(stage !== "first" && { visits }) },
  };
  return { apiVersion: "penstock/v1", kind: "Connector", metadata: { name: "Shop", connector_type: "http" }, spec };
}

const settings = connection("shop", {
  connector: "Shop",
  parameters: {
    Secret: "{{secret:CLIENT_SECRET}}",
    Refresh: "{{secret:REFRESH_TOKEN}}",
    StartDate: "2025-06-01",
    EndDate: "2025-06-05",
  },
  schedule: "0 3 * * *",
});
/** Its scope has its tables indexed for search. */
export const SHOP = { ...settings, metadata: { name: "shop", scopes: ["sales"] } };

/** These depend on the day, on the folder, or on a release's wording and ranking. */
const PASSING = ["nextRunAt", "nextRuns", "location", "diagnostics", "warnings", "brief", "score"];

/** All that the API shows of a home. */
export async function shownBy(client: Client): Promise<object> {
  const [ofConnector, ofConnection] = [{ connector: "Shop" }, { connection: "shop" }];
  const runs = await client.call("listRuns", {});
  const calls = {
    connector: ["getConnector", ofConnector],
    versions: ["listVersions", ofConnector],
    firstVersion: ["exportConnector", { ...ofConnector, version: 1 }],
    draft: ["getDraft", ofConnector],
    connection: ["getConnection", ofConnection],
    secrets: ["listSecrets", ofConnection],
    state: ["getState", ofConnection],
    letters: ["listDeadLetters", {}],
    log: ["getRunLog", { id: runs.items.at(-1)?.id }],
    tokens: ["listTokens", {}],
    members: ["listMembers", {}],
    audit: ["listAudit", {}],
    found: ["search", { text: "walnut" }],
    ...Object.fromEntries(TABLES.map((table) => [table, ["getTable", { ...ofConnection, table }]])),
    ...Object.fromEntries(TABLES.map((table) => [`rows of ${table}`, ["query", { sql: `from shop.${table} order by all` }]])),
  };
  const shown = { runs };
  for (const [name, [operation, input]] of Object.entries(calls)) shown[name] = await client.call(operation, input);
  return JSON.parse(JSON.stringify(shown, (key, value) => (PASSING.includes(key) ? undefined : value)));
}
