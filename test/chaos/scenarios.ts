// A node of each write mode, and the API that it reads. Each lands in `acme.items`.
import { byCursor, perProject, report } from "../support/documents.ts";
import { type Change, PROJECTS, type Row, type World } from "./world.ts";

export interface Scenario {
  node: object;
  /** More nodes, and more keys of the manifest. */
  beside?: object;
  top?: object;
  answer(world: World, request): object;
  /** What may happen between runs, and what may happen during one. */
  between: Change[];
  during: Change[];
  /** Every run reads every row once, so its ledger can be told beforehand. */
  readsAll?: boolean;
  /** The table holds the world's log, and not its rows. */
  appends?: boolean;
  /** Picks the rows of the table that count, in SQL. */
  live?: string;
}

const PAGE = 4;
const ALL: Change[] = ["add", "edit", "remove"];
const changing = { between: ALL, during: ALL };
const growing: Pick<Scenario, "between" | "during"> = { between: ["add", "edit"], during: ["add", "edit"] };

const keyless = { uniqueKeys: undefined };
const keyset = { type: "cursor", cursorParam: "after", cursor: { from: "lastRecord", path: ["id"] } };
const counted = { type: "offset", offsetParam: "offset", pageSize: PAGE, totalPath: ["total"] };
const feed = { strategy: "token", tokenPath: ["token"], inject: { into: "query", name: "token" } };
const sinceUpdate = { strategy: "cursor", cursorPath: ["updated"], request: { into: "query", startName: "since" } };
const byDay = { strategy: "day-by-day", request: { into: "query", startName: "day" } };
const byRange = { strategy: "range", request: { into: "query", startName: "from", endName: "to" } };
const whenGone = { when: { path: ["gone"], operator: "isNotNull" } };

/** Keyset pages of the rows that pass a test. */
const pagesOf =
  (wanted: (row: Row, request) => boolean = () => true) =>
  ({ rows }: World, request) => ({
    data: rows.filter((row) => row.id > +(request.query.after ?? 0) && wanted(row, request)).slice(0, PAGE),
  });
const atOffset = (rows: Row[], { query }) => ({ total: rows.length, data: rows.slice(+(query.offset ?? 0)).slice(0, PAGE) });
const isUpdated = ({ updated }: Row, { query }) => !query.since || new Date(updated) >= new Date(query.since);
const isInProject = ({ project }: Row, { path }) => project === +path.split("/")[2];

function entriesAfter({ log }: World, { query }) {
  const from = +(query.cursor ?? query.token ?? 0);
  const to = Math.min(log.length, from + PAGE);
  return { data: log.slice(from, to), next: to < log.length ? to : null, token: `${to}` };
}

/** A job's id is the moment that it reports on, and its link is signed. */
function reportOf(world: World, { path }) {
  const [, kind, moment] = path.split("/");
  if (kind === "files") return { rows: world.rowsAt(+moment) };
  if (moment === undefined) return { id: `${world.log.length}` };
  return { status: world.pick(["READY", "READY", "RUNNING"]), url: `/files/${moment}?signature=marker-signature-of-the-link` };
}

export const SCENARIOS: Record<string, Scenario> = {
  "upsert by a cursor": { ...growing, node: { pagination: keyset, incremental: sinceUpdate }, answer: pagesOf(isUpdated) },
  "upsert the children of another node": {
    ...growing,
    node: {
      request: perProject.request,
      partitionRouter: { type: "substream", parent: { node: "projects", key: "id" }, partitionField: "project" },
      pagination: keyset,
      incremental: sinceUpdate,
    },
    beside: { projects: { request: { path: "/projects" }, recordSelector: { recordPath: ["data"] }, uniqueKeys: ["id"] } },
    answer: (world, request) =>
      request.path === "/projects"
        ? { data: PROJECTS.map((id) => ({ id })) }
        : pagesOf((row) => isInProject(row, request) && isUpdated(row, request))(world, request),
  },
  "a feed with deletes": {
    ...changing,
    node: { incremental: feed, pagination: byCursor, deletes: whenGone },
    answer: entriesAfter,
  },
  "a feed with soft deletes, into partitions": {
    ...changing,
    node: {
      incremental: feed,
      pagination: byCursor,
      deletes: { ...whenGone, mode: "soft" },
      partitionBy: [{ field: "day", transform: "identity" }],
    },
    answer: entriesAfter,
    live: "_deleted_at is null",
  },
  "append a feed": {
    ...changing,
    node: { ...keyless, write: { mode: "append" }, incremental: feed, pagination: byCursor },
    answer: entriesAfter,
    appends: true,
  },
  "append by a cursor": {
    ...changing,
    node: { ...keyless, write: { mode: "append" }, incremental: sinceUpdate, pagination: byCursor },
    answer(world, request) {
      const first = world.log.findIndex((row) => isUpdated(row, request));
      return entriesAfter(world, { query: { cursor: request.query.cursor ?? (first < 0 ? world.log.length : first) } });
    },
    appends: true,
  },
  "replace under keyset paging": {
    ...changing,
    node: { isFullRefresh: true, pagination: keyset },
    answer: pagesOf(),
    readsAll: true,
  },
  "replace without keys, under a total that falls": {
    node: { ...keyless, pagination: counted },
    answer: ({ rows }, request) => atOffset(rows, request),
    between: ALL,
    during: ["remove"],
    readsAll: true,
  },
  "replace without keys, newest first, under a total that rises": {
    node: { ...keyless, pagination: counted },
    answer: ({ rows }, request) => atOffset(rows.toReversed(), request),
    between: ALL,
    during: ["add"],
    readsAll: true,
  },
  "replace each account": {
    ...changing,
    node: {
      isFullRefresh: true,
      request: { path: "/projects/{{ account.id }}/items" },
      pagination: keyset,
    },
    top: {
      parameters: { Projects: { requiredType: "string", default: PROJECTS.join() } },
      accounts: { from: "{{ parameters.Projects }}" },
    },
    answer: pagesOf(isInProject),
    readsAll: true,
  },
  "replace partitions": {
    ...changing,
    node: { ...perProject, ...keyless, pagination: keyset },
    answer: (world, request) =>
      request.path === "/projects"
        ? { data: world.rows.map(({ project }) => ({ id: project })) }
        : pagesOf(isInProject)(world, request),
    readsAll: true,
  },
  "replace from a report": { ...changing, node: { ...report, isFullRefresh: true }, answer: reportOf, readsAll: true },
  "replace days without keys": {
    ...changing,
    node: { ...keyless, incremental: byDay, pagination: keyset },
    answer: pagesOf((row, { query }) => row.day === query.day),
    readsAll: true,
  },
  "replace a window by its dates": {
    ...changing,
    node: { incremental: byRange, pagination: keyset, write: { mode: "replaceWindow", dateField: "day" } },
    answer: pagesOf((row, { query }) => row.day >= query.from && row.day <= query.to),
    readsAll: true,
  },
};
