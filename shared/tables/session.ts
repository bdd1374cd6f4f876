import { randomUUID } from "node:crypto";
import { mkdir, rm } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { messageOf, PenstockError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { toJson } from "./values.ts";

/** What all loads of a process may hold in memory together. Beyond it DuckDB spills to the scratch folder. */
const LOAD_MEMORY = "400MB";
const WIDE_LOAD_MEMORY = "2GB";
const MAX_THREADS = 4;
const DAMAGE = /No files found|magic bytes|too small to be|TProtocolException|decompression fail|Failed to read file/i;

export function openDatabase(options: Readonly<Record<string, string>>): Promise<DuckDBInstance> {
  return DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    // A copy of a remote file gains columns between reads.
    enable_external_file_cache: "false",
    threads: String(Math.min(MAX_THREADS, availableParallelism())),
    ...options,
  });
}

/** The error to show when DuckDB's says that a file is not as it was written. */
export function damageIn(error: unknown): PenstockError | undefined {
  const [line = ""] = messageOf(error).split("\n");
  if (error instanceof PenstockError || !DAMAGE.test(line)) return undefined;
  return new PenstockError("data_loss", `A stored file is missing or damaged: ${line}`, { cause: error });
}

/** One connection, with temporary tables and a folder of its own. */
export class Session {
  readonly folder: string;
  readonly #database: DuckDBInstance;
  readonly #connection: DuckDBConnection;
  #paths = 0;

  constructor(database: DuckDBInstance, connection: DuckDBConnection, folder: string) {
    this.#database = database;
    this.#connection = connection;
    this.folder = folder;
  }

  /** Works in another session, which does not see this one's temporary tables. */
  beside<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return inSession(this.#database, this.folder, work);
  }

  /** A name in the session's folder that nothing has. */
  newPath(): string {
    return join(this.folder, `file-${this.#paths++}`);
  }

  /** Gives the number of rows that the statement changed. */
  async run(sql: string): Promise<number> {
    return (await this.#connection.run(sql)).rowsChanged;
  }

  /** Makes or replaces a temporary table, and gives its number of rows. */
  async keep(name: string, select: string): Promise<number> {
    return (await this.row<{ Count: number }>(`CREATE OR REPLACE TEMP TABLE ${name} AS ${select}`)).Count;
  }

  async rows<T>(sql: string): Promise<T[]> {
    return (await this.#connection.runAndReadAll(sql)).convertRowObjects(toJson) as T[];
  }

  async row<T>(sql: string): Promise<T> {
    return (await this.rows<T>(sql))[0] as T;
  }

  /** No other statement may run until the last batch is read. */
  async *batches(sql: string): AsyncIterable<Json[][]> {
    for await (const chunk of await this.#connection.stream(sql)) {
      const rows = chunk.convertRows(toJson);
      // The collector does not know of a chunk's memory, and would free it late.
      chunk.reset();
      yield rows;
    }
  }
}

/** Works in a new session of this database, in a folder that is removed afterwards. */
export async function inSession<T>(
  database: DuckDBInstance,
  scratch: string,
  work: (session: Session, connection: DuckDBConnection) => Promise<T>,
): Promise<T> {
  const folder = join(scratch, `tables-${randomUUID()}`);
  await mkdir(folder);
  const connection = await database.connect();
  try {
    return await work(new Session(database, connection, folder), connection);
  } catch (error) {
    throw damageIn(error) ?? error;
  } finally {
    connection.closeSync();
    await rm(folder, { recursive: true, force: true });
  }
}

async function configure(database: DuckDBInstance, sql: string): Promise<DuckDBInstance> {
  const connection = await database.connect();
  await connection.run(sql);
  connection.closeSync();
  return database;
}

async function openForLoads(spillTo: string, limits: Readonly<Record<string, string>>): Promise<DuckDBInstance> {
  const database = await openDatabase({
    ...limits,
    temp_directory: spillTo,
    preserve_insertion_order: "false",
    // DuckDB takes files that are read by field id to hold one row. So joins run as they are written: the right side is held.
    disabled_optimizers: "join_order,build_side_probe_side",
  });
  return configure(database, "SET GLOBAL TimeZone = 'UTC'");
}

let shared: { readonly scratch: string; readonly database: Promise<DuckDBInstance> } | undefined;

/** A database cannot change the folder that it spills to, so another platform gets another. */
function databaseFor(scratch: string): Promise<DuckDBInstance> {
  if (shared?.scratch !== scratch) {
    shared = { scratch, database: openForLoads(scratch, { memory_limit: LOAD_MEMORY }) };
    shared.database.catch(() => {
      shared = undefined;
    });
  }
  return shared.database;
}

export const isOutOfMemory = (error: unknown): boolean => messageOf(error).startsWith("Out of Memory");

async function withMoreMemory<T>(scratch: string, work: (session: Session) => Promise<T>): Promise<T> {
  const database = await openForLoads(join(scratch, `spill-${randomUUID()}`), { memory_limit: WIDE_LOAD_MEMORY, threads: "1" });
  try {
    return await inSession(database, scratch, work);
  } catch (error) {
    if (!isOutOfMemory(error)) throw error;
    throw new PenstockError(
      "resource_exhausted",
      `The rows do not fit in ${WIDE_LOAD_MEMORY} of memory and the free space in ${scratch}. Free some disk, or choose fewer fields.`,
      { cause: error },
    );
  } finally {
    database.closeSync();
  }
}

/** Runs Penstock's own SQL, never a user's. Work that runs out of memory, as very wide rows can, is repeated with more. */
export async function withSession<T>(scratch: string, work: (session: Session) => Promise<T>): Promise<T> {
  try {
    return await inSession(await databaseFor(scratch), scratch, work);
  } catch (error) {
    if (!isOutOfMemory(error)) throw error;
    return withMoreMemory(scratch, work);
  }
}
