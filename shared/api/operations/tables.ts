import * as z from "zod";
import { type Lists, only, pageAcross } from "../../connections/across.ts";
import { may, mayReadData, requireData, requireRight } from "../../connections/permissions.ts";
import { dataNames, findGuarded } from "../../connections/stored.ts";
import { PenstockError } from "../../core/errors.ts";
import type { Page } from "../../core/page.ts";
import { showState } from "../../runs/state.ts";
import { connectionName, paging, word } from "../inputs.ts";
import { type Call, operation } from "../operation.ts";
import { instant, pageOf, queryResult } from "../outputs.ts";

/** How many connections' tables an error may list. */
const SUGGESTED_CONNECTIONS = 50;

const table = z.object({
  name: z.string().describe("As a query names it."),
  connection: z.string(),
  table: z.string(),
  node: z.string().optional(),
  loadedAt: instant().optional().describe("When its node was last read whole and committed."),
  runId: z.string().optional(),
});

type Table = z.output<typeof table>;

async function tablesOf({ platform, project }: Call, connection: string): Promise<Table[]> {
  const names = (await platform.catalog.list(project, connection)).map((ref) => ref.table).sort();
  const states = names.length > 0 ? await showState(platform, project, connection) : [];
  return names.map((name) => {
    const { node, loadedAt, runId } = states.find((state) => state.table === name) ?? {};
    return { name: `${connection}.${name}`, connection, table: name, node, loadedAt, runId };
  });
}

export const query = operation({
  summary: "One SELECT over tables named `CONNECTION.TABLE`. Too many rows is an error: an answer is never cut short.",
  input: () => z.strictObject({ sql: z.string().min(1), maxRows: z.int().min(1).optional() }),
  output: () => z.object(queryResult()),
  async handle({ platform, principal, project, timeoutMs, spool }, { sql, maxRows }) {
    const { runQuery } = await import("../../tables/query.ts");
    const { store } = platform;
    async function mayRead(connection: string): Promise<boolean> {
      const guarded = await findGuarded(store, project, connection);
      if (guarded) requireRight(principal, "read", guarded);
      return may(principal, "read", guarded);
    }
    async function connections(): Promise<string[]> {
      const names = await dataNames(store, project, { limit: SUGGESTED_CONNECTIONS });
      const readable = await Promise.all(names.map((name) => mayReadData(store, principal, name)));
      return names.filter((_, index) => readable[index]);
    }
    return runQuery(platform, { project, sql, mayRead, connections, maxRows, timeoutMs, spool });
  },
});

export const listTables = operation({
  summary: "The tables that the caller may read, with their freshness. Those that a deleted connection kept are among them.",
  input: () => z.strictObject({ connection: connectionName().optional(), ...paging() }),
  output: () => pageOf(table),
  async handle(call, { connection, ...page }): Promise<Page<Table>> {
    const { store } = call.platform;
    if (connection) await requireData(store, call.principal, connection);
    const lists: Lists<Table> = {
      names: connection ? only(connection) : (request) => dataNames(store, call.project, request),
      async read(name, { limit, after = "" }) {
        if (!(await mayReadData(store, call.principal, name))) return { items: [] };
        const rest = (await tablesOf(call, name)).filter((found) => found.table > after);
        return { items: rest.slice(0, limit), next: rest.length > limit ? rest[limit - 1]?.table : undefined };
      },
    };
    return pageAcross(lists, page);
  },
});

export const getTable = operation({
  summary: "A table's columns, size, snapshots, location and freshness.",
  input: () => z.strictObject({ connection: connectionName(), table: word().toLowerCase() }),
  output: () =>
    table.extend({
      location: z.string(),
      rows: z.int(),
      bytes: z.int(),
      files: z.int(),
      columns: z.array(z.object({ name: z.string(), type: z.string(), description: z.string().optional() })),
      partitionBy: z.array(z.object({ field: z.string(), transform: z.string() })),
      snapshots: z.array(z.object({ id: z.string(), at: instant(), operation: z.string() })).describe("Newest first."),
    }),
  async handle(call, input) {
    const { platform, principal, project } = call;
    await requireData(platform.store, principal, input.connection);
    const { describeTable } = await import("../../tables/describe.ts");
    const found = (await tablesOf(call, input.connection)).find((each) => each.table === input.table);
    const description = found && (await describeTable(platform, { project, ...input }));
    if (description) return { ...found, ...description };
    throw new PenstockError("not_found", `There is no table ${input.connection}.${input.table}.`);
  },
});
