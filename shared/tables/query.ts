import { join } from "node:path";
import type { DuckDBConnection, DuckDBResult } from "@duckdb/node-api";
import { messageOf, PenstockError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { RowSpool } from "../core/row-spool.ts";
import { total } from "../core/total.ts";
import type { Platform } from "../ports/platform.ts";
import { Copies } from "./copies.ts";
import { tableHome } from "./home.ts";
import { checkQuery, type NamedTable, NeedsTableList } from "./query/parse.ts";
import { damageIn, inSession, isOutOfMemory, openDatabase, type Session } from "./session.ts";
import { columnOf, identifier, quote } from "./sql.ts";
import { Stored } from "./stored.ts";
import { type OpenTable, openTable, readTable } from "./table.ts";
import { toJson } from "./values.ts";

const MAX_ROWS = 1_000_000;
const TIMEOUT_MS = 300_000;
const MEMORY = "1GB";
const SPILL = "4GB";
const MAX_DOWNLOAD_BYTES = 512 * 1024 * 1024;
const MAX_ANSWER_BYTES = 256 * 1024 * 1024;
const MAX_SQL_LENGTH = 1_000_000;
const LISTED_TABLES = 50;
const NAME = /^[\w-]{1,255}$/;

export interface QueryRequest {
  readonly project: string;
  readonly sql: string;
  mayRead(connection: string): Promise<boolean>;
  /** Some of the project's connections, whose tables an error then lists. */
  connections?(): Promise<readonly string[]>;
  /** Hears the name of each table that the query reads. */
  onTable?(name: string): void;
  /** Takes the rows, in place of the answer. */
  readonly spool?: RowSpool;
  readonly maxRows?: number;
  readonly timeoutMs?: number;
}

export interface QueryResult {
  readonly columns: readonly { readonly name: string; readonly type: string }[];
  readonly rows: Json[][];
}

async function tablesOf({ catalog }: Platform, request: QueryRequest, connections: readonly string[]): Promise<string[]> {
  const names: string[] = [];
  for (const connection of connections) {
    if (names.length > LISTED_TABLES || !NAME.test(connection) || !(await request.mayRead(connection))) continue;
    names.push(...(await catalog.list(request.project, connection)).map(({ table }) => `${connection}.${table}`));
  }
  return names;
}

async function notFound(platform: Platform, request: QueryRequest, message: string, connection?: string): Promise<PenstockError> {
  const own = await tablesOf(platform, request, connection ? [connection] : []);
  const names = own.length > 0 ? own : await tablesOf(platform, request, (await request.connections?.()) ?? []);
  const listed = `${names.slice(0, LISTED_TABLES).join(", ")}${names.length > LISTED_TABLES ? " and more" : ""}`;
  const hint = names.length > 0 ? `The tables are ${listed}.` : "A table is made by its connection's first run.";
  return new PenstockError("not_found", `${message} ${hint}`);
}

/** A table that the caller may not read is reported like one that does not exist. */
async function open(platform: Platform, request: QueryRequest, name: NamedTable): Promise<OpenTable> {
  const isAllowed = NAME.test(name.connection) && NAME.test(name.table) && (await request.mayRead(name.connection));
  const table = isAllowed && (await readTable(tableHome(platform, { project: request.project, ...name })));
  if (table && table.version !== null) return openTable(table);
  throw await notFound(platform, request, `There is no table ${name.connection}.${name.table}.`, name.connection);
}

export function checkSize({ objects }: Platform, tables: readonly OpenTable[]): void {
  const bytes = total(tables, ({ data, deletes }) => total([...data, ...deletes], (file) => file.bytes));
  if (objects.localPath || bytes <= MAX_DOWNLOAD_BYTES) return;
  throw new PenstockError(
    "resource_exhausted",
    `The tables in this query hold ${Math.ceil(bytes / 2 ** 20)} MB, and a query here reads at most ${MAX_DOWNLOAD_BYTES / 2 ** 20} MB. ` +
      "Run it in Athena, which reads the same tables in place.",
  );
}

/** Makes a view of each table that the SQL names, and then shuts the database off from every other file. */
async function prepare(platform: Platform, request: QueryRequest, session: Session): Promise<string> {
  const { sql, tables: names } = await checkQuery(session, request.sql);
  const tables: OpenTable[] = [];
  for (const name of names) tables.push(await open(platform, request, name));
  for (const { home } of tables) request.onTable?.(home.name);
  checkSize(platform, tables);
  const tools = { session, copies: new Copies(platform.objects, session) };
  const paths: string[] = [];
  const statements: string[] = [];
  for (const [index, table] of tables.entries()) {
    const stored = new Stored(tools, table);
    const name = names[index] as NamedTable;
    const columns = table.fields.map((field) => `${columnOf(field)} AS ${identifier(field.name)}`);
    const rows = await stored.scan(table.data, table.fields);
    statements.push(
      `CREATE SCHEMA IF NOT EXISTS memory.${identifier(name.connection)}`,
      `CREATE VIEW memory.${identifier(name.connection)}.${identifier(name.table)} AS SELECT ${columns.join()} FROM ${rows}`,
    );
    for (const path of await tools.copies.paths(stored.objectsOf(table.data))) paths.push(path);
  }
  await session.run(`
    ${statements.map((statement) => `${statement};`).join("")} SET TimeZone = 'UTC'; SET allowed_paths = [${paths.map(quote).join()}];
    SET enable_external_access = false; SET lock_configuration = true`);
  return sql;
}

function tooLarge(limit = `${MAX_ANSWER_BYTES / 2 ** 20} MB`): PenstockError {
  return new PenstockError("resource_exhausted", `The answer has more than ${limit}. Add a LIMIT, a filter or an aggregate.`);
}

/** The JSON of each row, a batch at a time. */
async function* rowTexts(result: DuckDBResult, maxRows: number): AsyncGenerator<string[]> {
  let count = 0;
  let bytes = 0;
  for await (const chunk of result) {
    const { rowCount, columnCount } = chunk;
    count += rowCount;
    if (count > maxRows) throw tooLarge(`${maxRows} rows`);
    const vectors = Array.from({ length: columnCount }, (_, column) => chunk.getColumnVector(column));
    const texts: string[] = [];
    for (let at = 0; at < rowCount; at++) {
      const text = JSON.stringify(vectors.map((vector) => toJson(vector.getItem(at), vector.type, toJson)));
      bytes += text.length + 1;
      if (bytes > MAX_ANSWER_BYTES) throw tooLarge();
      texts.push(text);
    }
    chunk.reset();
    yield texts;
  }
}

async function answer(connection: DuckDBConnection, sql: string, request: QueryRequest, scratch: string): Promise<QueryResult> {
  const { spool, maxRows = MAX_ROWS } = request;
  const result = await connection.stream(sql);
  const batches = rowTexts(result, Math.min(maxRows, MAX_ROWS));
  const rows: Json[][] = [];
  if (spool) await spool.fill(batches, scratch);
  else for await (const texts of batches) for (const text of texts) rows.push(JSON.parse(text));
  const types = result.columnTypes();
  return { columns: result.deduplicatedColumnNames().map((name, index) => ({ name, type: String(types[index]) })), rows };
}

function explain(error: unknown): Error {
  if (error instanceof PenstockError) return error;
  const damage = damageIn(error);
  if (damage) return damage;
  const message = messageOf(error);
  if (/^(Invalid string length|Cannot create a string longer)/.test(message)) return tooLarge();
  const unknownTable = /^Catalog Error: Table with name (.+?) does not exist/.exec(message);
  if (unknownTable) return new NeedsTableList(`There is no table ${unknownTable[1]}: tables are named <connection>.<table>.`);
  if (message.startsWith("Permission Error"))
    return new PenstockError("invalid_argument", "A query reads only tables, not files.");
  if (!isOutOfMemory(error)) return new PenstockError("invalid_argument", message);
  return new PenstockError(
    "resource_exhausted",
    `The query needs more than ${MEMORY} of memory and ${SPILL} of disk. Narrow it.`,
  );
}

async function answerInTime(
  connection: DuckDBConnection,
  sql: string,
  request: QueryRequest,
  { startedAt, scratch }: { startedAt: number; scratch: string },
): Promise<QueryResult> {
  const { timeoutMs = TIMEOUT_MS } = request;
  let isLate = false;
  // An interrupt that comes between two calls into DuckDB is lost, so it is repeated.
  const watch = setInterval(() => {
    isLate = performance.now() - startedAt > timeoutMs;
    if (isLate) connection.interrupt();
  }, 50);
  try {
    const result = await answer(connection, sql, request, scratch);
    if (!isLate) return result;
  } catch (error) {
    if (!isLate) throw explain(error);
  } finally {
    clearInterval(watch);
  }
  throw new PenstockError("deadline_exceeded", `The query was stopped at its limit of ${timeoutMs / 1000} seconds. Narrow it.`);
}

/** Answers one SELECT, in a database of its own that can open only the files of the tables that it names. */
export async function runQuery(platform: Platform, request: QueryRequest): Promise<QueryResult> {
  if (request.sql.length > MAX_SQL_LENGTH) {
    throw new PenstockError("invalid_argument", `A query has at most ${MAX_SQL_LENGTH} characters.`);
  }
  const startedAt = performance.now();
  const database = await openDatabase({ memory_limit: MEMORY, max_temp_directory_size: SPILL });
  try {
    return await inSession(database, platform.scratch, async (session, connection) => {
      await session.run(`SET temp_directory = ${quote(join(session.folder, "spill"))}`);
      return answerInTime(connection, await prepare(platform, request, session), request, {
        startedAt,
        scratch: platform.scratch,
      });
    });
  } catch (error) {
    throw error instanceof NeedsTableList ? await notFound(platform, request, error.message) : error;
  } finally {
    database.closeSync();
  }
}
