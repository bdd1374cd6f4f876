import { PenstockError } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import type { Session } from "../session.ts";
import { quote } from "../sql.ts";
import { boundSizes, type Call } from "./sizes.ts";

/** The others read files, run SQL from text, or change the database. */
const TABLE_FUNCTIONS = ["range", "generate_series", "unnest", "repeat", "json_each", "json_tree"];
const READING_NODES = ["SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"];
/** DuckDB has databases of these names, so a connection with one must be named in full. */
const DATABASES = ["memory", "system", "temp"];
const DASHED_NAME = /(\bfrom\s+|\bjoin\s+|\bdescribe\s+|\bsummarize\s+|,\s*)(\w+(?:-+\w+)+)(?=\.)/gi;

/** DuckDB's parser takes some kilobytes for each token, and more for an open bracket, outside the query's memory limit. */
const MOST = { tokens: 250_000, depth: 1000 };
const TOKEN = /'[^']*'|"[^"]*"|--.*|\w+|\S/g;

export interface NamedTable {
  readonly connection: string;
  readonly table: string;
}

interface Parsed {
  readonly error_type?: string;
  readonly error_message?: string;
  readonly statements?: readonly unknown[];
}

function refuse(message: string): never {
  throw new PenstockError("invalid_argument", message);
}

const notSelect = (): never => refuse("A query must be one SELECT statement. Tables are changed only by runs.");

function checkTokens(sql: string): void {
  let [tokens, depth] = [0, 0];
  for (const [token] of sql.matchAll(TOKEN)) {
    if (++tokens > MOST.tokens) refuse(`A query has at most ${MOST.tokens} words, values and signs.`);
    if (")]}".includes(token)) depth--;
    else if ("([{".includes(token) && ++depth > MOST.depth) refuse(`A query's brackets are nested at most ${MOST.depth} deep.`);
  }
}

async function parse(session: Session, sql: string): Promise<Parsed> {
  return JSON.parse((await session.row<{ tree: string }>(`SELECT json_serialize_sql(${quote(sql)}) AS tree`)).tree);
}

function checkNode(node: Record<string, unknown>): void {
  const type = typeof node.type === "string" ? node.type : "";
  if (type.endsWith("_NODE") && !READING_NODES.includes(type)) notSelect();
  const called = type === "TABLE_FUNCTION" && isObject(node.function) && String(node.function.function_name).toLowerCase();
  if (type === "TABLE_FUNCTION" && !TABLE_FUNCTIONS.includes(called || "")) {
    refuse(
      `A query reads only tables, named <connection>.<table>, so ${called}() is not allowed. These are: ${TABLE_FUNCTIONS.join(", ")}.`,
    );
  }
  if (
    (type === "SHOW_REF" && !node.query) ||
    (type === "BASE_TABLE" && /^(information_schema|pg_catalog)$/i.test(String(node.schema_name)))
  ) {
    throw new NeedsTableList("A query sees only the tables that it names, as <connection>.<table>.");
  }
}

/** A mistake that a list of the tables would help to mend. */
export class NeedsTableList extends Error {}

/** Checks that the SQL is one SELECT that reads only tables, and finds them. Connection names with dashes get their quotes. */
export async function checkQuery(session: Session, given: string): Promise<{ sql: string; tables: NamedTable[] }> {
  checkTokens(given);
  const first = await parse(session, given);
  const sql = first.error_type === "parser" ? given.replace(DASHED_NAME, '$1"$2"') : given;
  const { error_type, error_message, statements } = sql === given ? first : await parse(session, sql);
  if (error_type === "parser") refuse(`The query does not parse: ${error_message}.`);
  if (statements?.length !== 1) notSelect();
  const tables = new Map<string, NamedTable>();
  const ambiguous = new Set<number>();
  const calls: Call[] = [];
  for (const pending: unknown[] = [statements]; pending.length > 0; ) {
    const node = pending.pop();
    if (typeof node !== "object" || node === null) continue;
    for (const child of Object.values(node)) pending.push(child);
    if (!isObject(node)) continue;
    checkNode(node);
    if (typeof node.function_name === "string") calls.push({ ...node, function_name: node.function_name });
    if (node.type !== "BASE_TABLE" || !node.schema_name) continue;
    const [connection, table] = [String(node.schema_name).toLowerCase(), String(node.table_name).toLowerCase()];
    tables.set(JSON.stringify([connection, table]), { connection, table });
    if (DATABASES.includes(connection) && !node.catalog_name) ambiguous.add(Number(node.query_location));
  }
  await boundSizes(session, calls);
  const cuts = [0, ...ambiguous].sort((a, b) => a - b);
  const bytes = Buffer.from(sql);
  return {
    sql: cuts.map((start, index) => bytes.toString("utf8", start, cuts[index + 1])).join(" memory."),
    tables: [...tables.values()],
  };
}
