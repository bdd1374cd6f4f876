import { total } from "../core/total.ts";
import type { StoredFile } from "./copies.ts";
import { keyOf } from "./home.ts";
import { DELETE_PATH, DELETE_POSITION, mayHoldText, partitionKey, type TableFile } from "./iceberg/files.ts";
import type { Field } from "./iceberg/types.ts";
import { byFieldId, columnOf, fileNumber, parquet, tableOf } from "./sql.ts";
import type { OpenTable } from "./table.ts";
import type { Tools } from "./tools.ts";

/** Up to this many rows, looking each up among the deletes costs less than finding out which files have any. */
const FEW_ROWS = 500_000;
let tablesOpened = 0;

/** The rows of a table, for SQL. A row is known by `file`, its file's place in `table.data`, and `pos`. */
export class Stored {
  readonly table: OpenTable;
  /** A temporary table of the deletes read so far: `file`, `pos`, and `source`, the delete file's place in `table.deletes`. */
  readonly deleted = `deleted_${tablesOpened++}`;
  readonly #tools: Tools;
  readonly #numbers: ReadonlyMap<TableFile, number>;
  readonly #read = new Set<TableFile>();

  constructor(tools: Tools, table: OpenTable) {
    this.#tools = tools;
    this.table = table;
    this.#numbers = new Map([table.data, table.deletes].flatMap((files) => files.map((file, index) => [file, index] as const)));
  }

  numberOf(file: TableFile): number {
    return this.#numbers.get(file) as number;
  }

  objectsOf(files: readonly TableFile[]): StoredFile[] {
    return files.map(({ path, bytes }) => ({ key: keyOf(this.table.home, path), bytes }));
  }

  /** A subquery of the `file` and `path` of these data files. */
  pathsOf(files: readonly TableFile[]): string {
    const rows = files.map((file) => ({ file: this.numberOf(file), path: file.path }));
    return tableOf(rows, { file: "INTEGER", path: "VARCHAR" });
  }

  /** Whether a row of these files has not been deleted. */
  async isLive(files: readonly TableFile[], file = "file", pos = "pos"): Promise<string> {
    if ((await this.readDeletes(files)).length === 0) return "true";
    // In a user's query, an anti join could be turned round to hold the table in memory in place of its deletes.
    return `(${file}::BIGINT << 40) + ${pos} NOT IN (SELECT (file::BIGINT << 40) + pos FROM ${this.deleted})`;
  }

  /** The data files that a temporary table or subquery names in a column. */
  async filesIn(source: string, column = "file"): Promise<TableFile[]> {
    const rows = await this.#tools.session.rows<{ file: number }>(`SELECT DISTINCT ${column} AS file FROM ${source} ORDER BY 1`);
    return rows.map(({ file }) => this.table.data[file] as TableFile);
  }

  /** Reads the delete files that may apply to these data files into `deleted`, and gives them. */
  async readDeletes(files: readonly TableFile[]): Promise<TableFile[]> {
    const { session, copies } = this.#tools;
    const byPartition = new Map(files.map((file) => [partitionKey(file), [] as string[]]));
    for (const file of files) byPartition.get(partitionKey(file))?.push(file.path);
    const applying = this.table.deletes.filter((deletes) => {
      return byPartition.get(partitionKey(deletes))?.some((path) => mayHoldText(deletes, DELETE_PATH, path));
    });
    const unread = applying.filter((file) => !this.#read.has(file));
    if (unread.length === 0) return applying;
    const source = parquet(await copies.paths(this.objectsOf(unread)), [DELETE_PATH, DELETE_POSITION].map(byFieldId));
    const select = `
      SELECT file, ${columnOf(DELETE_POSITION)} AS pos, source
      FROM (SELECT *, ${fileNumber(unread.map((file) => this.numberOf(file)))} AS source FROM ${source})
      JOIN ${this.pathsOf(this.table.data)} ON path = ${columnOf(DELETE_PATH)}`;
    await (this.#read.size === 0 ? session.keep(this.deleted, select) : session.run(`INSERT INTO ${this.deleted} ${select}`));
    for (const file of unread) this.#read.add(file);
    return applying;
  }

  /** A subquery of these files' rows, deleted ones included: `file`, `pos` and the fields. */
  async scanAll(files: readonly TableFile[], fields: readonly Field[]): Promise<string> {
    const columns = fields.map(byFieldId);
    if (files.length === 0) {
      return `(SELECT 0 AS file, 0::BIGINT AS pos, ${columns.map(({ as, type }) => `NULL::${type} AS ${as}`).join(", ")} LIMIT 0)`;
    }
    const ids = fields.map((field) => field.id);
    const isWhole = this.table.fields.every((field) => ids.includes(field.id));
    const paths = await this.#tools.copies.paths(this.objectsOf(files), isWhole ? undefined : ids);
    const number = fileNumber(files.map((file) => this.numberOf(file)));
    return `(SELECT ${number} AS file, file_row_number AS pos, * FROM ${parquet(paths, columns)})`;
  }

  /** Like `scanAll`, less the rows that have been deleted. */
  async scan(files: readonly TableFile[], fields: readonly Field[]): Promise<string> {
    if ((await this.readDeletes(files)).length === 0) return this.scanAll(files, fields);
    const touched = new Set(total(files, ({ rows }) => rows) < FEW_ROWS ? files : await this.filesIn(this.deleted));
    const [some, rest] = [files.filter((file) => touched.has(file)), files.filter((file) => !touched.has(file))];
    const live = `SELECT * FROM ${await this.scanAll(some, fields)} WHERE ${await this.isLive(some)}`;
    return rest.length === 0 ? `(${live})` : `(${await this.scanAll(rest, fields)} UNION ALL ${live})`;
  }
}
