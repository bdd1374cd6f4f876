import type { Role } from "../access/principal.ts";
import type { Group, OperationName } from "./groups.ts";

export interface Route {
  readonly method: "GET" | "POST" | "PUT" | "DELETE";
  /** `{name}` takes the input's key of that name. The other keys go in the query of a GET or DELETE, and in the body otherwise. */
  readonly path: string;
  /** The least role that may call it. */
  readonly role: Role;
  /** What the caller must be allowed on the connection that the call concerns: see docs/access.md. */
  readonly needs?: "read" | "manage";
  readonly group: Group;
}

type Entry = readonly [Route["method"], path: string, Role, Route["needs"]?];

function group<N extends OperationName>(name: Group, entries: Record<N, Entry>): Record<N, Route> {
  const routes = Object.entries<Entry>(entries).map(([operation, [method, path, role, needs]]) => [
    operation,
    { method, path: `/v1${path}`, role, needs, group: name },
  ]);
  return Object.fromEntries(routes);
}

/**
 * Where each operation is, and who may call it. Its schemas and its handler are in `operations/GROUP.ts`, under the same name,
 * so that a browser can load this table without them.
 */
export const ROUTES: Readonly<Record<OperationName, Route>> = {
  ...group("documents", {
    validate: ["POST", "/validate", "business", "manage"],
    apply: ["POST", "/apply", "business", "manage"],
    runDocument: ["POST", "/run", "technical", "manage"],
    importConnector: ["POST", "/import", "technical"],
  }),
  ...group("samples", {
    testDocument: ["POST", "/test", "technical", "read"],
    testConnection: ["POST", "/connections/{connection}/test", "business", "read"],
  }),
  ...group("inference", { inferResponse: ["POST", "/infer", "technical"] }),
  ...group("builder", {
    readDocs: ["POST", "/builder/docs", "technical"],
    probe: ["POST", "/builder/probe", "technical", "read"],
    buildFromUrl: ["POST", "/builder/from-url", "technical", "read"],
    buildFromOpenApi: ["POST", "/builder/from-openapi", "technical"],
  }),
  ...group("connectors", {
    listConnectors: ["GET", "/connectors", "business"],
    getConnector: ["GET", "/connectors/{connector}", "business"],
    deleteConnector: ["DELETE", "/connectors/{connector}", "technical"],
    listVersions: ["GET", "/connectors/{connector}/versions", "business"],
    activateVersion: ["POST", "/connectors/{connector}/activate", "technical"],
    diffVersions: ["GET", "/connectors/{connector}/diff", "technical"],
    exportConnector: ["GET", "/connectors/{connector}/export", "technical"],
    describeConnectorType: ["GET", "/connector-types/{type}", "business"],
    getLibraryConnector: ["GET", "/library/{connector}", "business"],
  }),
  ...group("drafts", {
    getDraft: ["GET", "/connectors/{connector}/draft", "technical"],
    saveDraft: ["PUT", "/connectors/{connector}/draft", "technical"],
    checkDraft: ["POST", "/connectors/{connector}/draft/check", "technical"],
    listDraftVersions: ["GET", "/connectors/{connector}/draft/versions", "technical"],
    discardDraft: ["DELETE", "/connectors/{connector}/draft", "technical"],
    publishDraft: ["POST", "/connectors/{connector}/publish", "technical"],
  }),
  ...group("chat", {
    getChat: ["GET", "/connectors/{connector}/chat", "technical", "read"],
    sendChat: ["POST", "/connectors/{connector}/chat", "technical", "read"],
    answerChat: ["POST", "/connectors/{connector}/chat/answer", "technical", "read"],
    stopChat: ["POST", "/connectors/{connector}/chat/stop", "technical", "read"],
    checkTable: ["POST", "/repair/check", "business", "read"],
    startRepair: ["POST", "/repair", "technical", "read"],
    continueRepair: ["POST", "/connectors/{connector}/chat/repair", "technical", "read"],
  }),
  ...group("connections", {
    listConnections: ["GET", "/connections", "business"],
    getConnection: ["GET", "/connections/{connection}", "business"],
    saveConnection: ["PUT", "/connections/{connection}", "business", "manage"],
    deleteConnection: ["DELETE", "/connections/{connection}", "business", "manage"],
    pauseConnection: ["POST", "/connections/{connection}/pause", "business", "manage"],
    resumeConnection: ["POST", "/connections/{connection}/resume", "business", "manage"],
    getWebhookKey: ["GET", "/connections/{connection}/webhook-key", "business", "read"],
    previewSchedule: ["GET", "/schedule", "business"],
  }),
  ...group("secrets", {
    listSecrets: ["GET", "/connections/{connection}/secrets", "business", "manage"],
    setSecret: ["PUT", "/connections/{connection}/secrets/{name}", "business", "manage"],
    renameSecret: ["POST", "/connections/{connection}/secrets/{name}/rename", "business", "manage"],
    approveSecret: ["POST", "/connections/{connection}/secrets/{name}/approve", "technical", "read"],
    deleteSecret: ["DELETE", "/connections/{connection}/secrets/{name}", "business", "manage"],
  }),
  ...group("consent", {
    startAuthorization: ["POST", "/connections/{connection}/authorize", "business", "manage"],
    finishAuthorization: ["POST", "/connections/{connection}/authorize/finish", "business", "manage"],
  }),
  ...group("runs", {
    startRun: ["POST", "/connections/{connection}/runs", "business", "manage"],
    listRuns: ["GET", "/runs", "business"],
    getRun: ["GET", "/runs/{id}", "business"],
    getRunProgress: ["GET", "/runs/{id}/progress", "business", "read"],
    getRunLog: ["GET", "/runs/{id}/log", "business", "read"],
    cancelRun: ["POST", "/runs/{id}/cancel", "business", "manage"],
  }),
  ...group("state", {
    getState: ["GET", "/connections/{connection}/state", "business", "read"],
    setState: ["PUT", "/connections/{connection}/state/{node}", "business", "read"],
    resetState: ["DELETE", "/connections/{connection}/state", "business", "read"],
    createSlots: ["POST", "/connections/{connection}/slots", "technical", "read"],
  }),
  ...group("tables", {
    query: ["POST", "/query", "business", "read"],
    listTables: ["GET", "/tables", "business", "read"],
    getTable: ["GET", "/connections/{connection}/tables/{table}", "business", "read"],
  }),
  ...group("asking", {
    ask: ["POST", "/ask", "business", "read"],
    search: ["POST", "/search", "business", "read"],
  }),
  ...group("letters", {
    listDeadLetters: ["GET", "/dead-letters", "business", "read"],
    getDeadLetter: ["GET", "/dead-letters/{id}", "business", "read"],
    groupDeadLetters: ["GET", "/dead-letter-groups", "business", "read"],
    replayDeadLetters: ["POST", "/dead-letters/replay", "business", "read"],
    discardDeadLetters: ["POST", "/dead-letters/discard", "business", "read"],
  }),
  ...group("catalog", {
    listCatalog: ["POST", "/rpc/ListConnectors", "business"],
    getCatalogEntry: ["POST", "/rpc/GetConnector", "business"],
    validateConfig: ["POST", "/rpc/ValidateConfig", "business", "manage"],
    discoverResources: ["POST", "/rpc/DiscoverResources", "business", "read"],
    getResourceColumns: ["POST", "/rpc/GetResourceColumns", "business", "read"],
  }),
  ...group("access", {
    whoAmI: ["GET", "/me", "business"],
    listTokens: ["GET", "/tokens", "admin"],
    createToken: ["POST", "/tokens", "admin"],
    revokeToken: ["DELETE", "/tokens/{id}", "admin"],
    listMembers: ["GET", "/members", "admin"],
    setMember: ["PUT", "/members/{id}", "admin"],
    removeMember: ["DELETE", "/members/{id}", "admin"],
    listAudit: ["GET", "/audit", "admin"],
  }),
};

export const PROJECT_HEADER = "x-penstock-project";
export const PATH_PARAMETER = /\{(\w+)\}/g;

const READING_GROUPS: readonly Group[] = ["samples", "inference", "builder", "tables", "asking", "catalog"];
const READING_POSTS: readonly OperationName[] = ["validate", "checkDraft", "checkTable"];

export function mayChange(name: OperationName): boolean {
  const { method, group } = ROUTES[name];
  return method !== "GET" && !READING_GROUPS.includes(group) && !READING_POSTS.includes(name);
}

export function hasBody({ method }: Route): boolean {
  return method === "POST" || method === "PUT";
}
