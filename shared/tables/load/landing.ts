import { PenstockError } from "../../core/errors.ts";
import { groupBy } from "../../core/group.ts";
import { total } from "../../core/total.ts";
import { OP, STAMP } from "../../landing/format.ts";
import { columnNameFor } from "../../records/column-names.ts";
import type { Column } from "../../records/shape.ts";
import { type Field, icebergType, sqlType } from "../iceberg/types.ts";
import type { LoadFile, LoadRequest } from "../requests.ts";
import { isOwn } from "../schema.ts";
import { columnOf, fileNumber, isAmong, type ParquetColumn, parquet, widened } from "../sql.ts";
import type { Tools } from "../tools.ts";

/** Up to this size a load's files are fetched whole, once. Beyond it they are fetched by column, and then group by group. */
const FETCH_WHOLE_BYTES = 1024 ** 3;

const STAMPS: readonly ParquetColumn[] = [
  { source: STAMP.unit, as: "unit", type: "VARCHAR" },
  { source: STAMP.order, as: "place", type: "VARCHAR" },
  { source: STAMP.account, as: "account", type: "VARCHAR" },
  { source: STAMP.window, as: "win", type: "VARCHAR" },
  { source: STAMP.partition, as: "slice", type: "VARCHAR" },
  { source: STAMP.fetchedAt, as: "fetched", type: "TIMESTAMPTZ" },
  { source: STAMP.op, as: "op", type: "INTEGER" },
  { source: STAMP.cursor, as: "mark", type: "BIGINT" },
];

export interface Survey {
  /** Rows and delete markers. */
  readonly landed: number;
  readonly markers: number;
  /** The age of the oldest of them, in epoch microseconds. */
  readonly oldest: number;
}

/** A file's column under the name that the table has for it. */
interface Named extends Column {
  readonly nameInFile: string;
}

type Source = Pick<LoadRequest, "files" | "columns" | "discarded">;

/** An inferred column whose name the table has in another letter case gets one of its own. A declared one is the same column. */
function namer({ columns }: Source, keys: readonly string[], stored: readonly Field[]): (column: Column) => Named {
  const fixed = [...keys, ...columns.map(({ name }) => name)];
  const taken = new Set(fixed.map((name) => name.toLowerCase()));
  const existing = [...fixed, ...stored.map(({ name }) => name).filter((name) => !taken.has(name.toLowerCase()))];
  const names = new Map<string, string>();
  return (column) => {
    if (!column.inferred) return { ...column, nameInFile: column.name };
    const key = column.source ?? column.name;
    const name = names.get(key) ?? columnNameFor(key, existing);
    if (!names.has(key)) existing.push(name);
    names.set(key, name);
    return { ...column, name, nameInFile: column.name };
  };
}

/** The rows of some landing files that a load takes, for SQL. A row is known by `file`, its file's place here, and `pos`. */
export class Landing {
  readonly files: readonly LoadFile[];
  /** The declared columns, then those of each file. A name may come several times, with several types. */
  readonly columns: readonly Column[];
  readonly #tools: Tools;
  readonly #discarded: readonly string[];
  readonly #numbers: ReadonlyMap<LoadFile, number>;
  /** By lower-case name. Files with the same columns share one map. */
  readonly #columnsOf = new Map<LoadFile, ReadonlyMap<string, Named>>();
  readonly #isLarge: boolean;

  constructor(tools: Tools, source: Source, keys: readonly string[] = [], stored: readonly Field[] = []) {
    const { files } = source;
    const named = namer(source, keys, stored);
    for (const alike of groupBy(files, (file) => JSON.stringify(file.columns ?? null))) {
      const columns = new Map((alike[0]?.columns ?? source.columns).map(named).map((it) => [it.name.toLowerCase(), it]));
      for (const file of alike) this.#columnsOf.set(file, columns);
    }
    this.files = files;
    this.columns = [...source.columns, ...[...new Set(this.#columnsOf.values())].flatMap((columns) => [...columns.values()])];
    this.#tools = tools;
    this.#discarded = source.discarded;
    this.#numbers = new Map(files.map((file, index) => [file, index]));
    this.#isLarge = total(files, (file) => file.bytes) > FETCH_WHOLE_BYTES;
  }

  columnIn(file: LoadFile, name: string): Named | undefined {
    return this.#columnsOf.get(file)?.get(name.toLowerCase());
  }

  /** A subquery of the rows: `file`, `pos`, the stamps, `age` in epoch microseconds, and the fields, under their types. */
  async scan(fields: readonly Field[], files = this.files): Promise<string> {
    return `(SELECT * FROM ${await this.#scanAll(fields, files)} WHERE ${this.#isTaken(files)})`;
  }

  /** Counts the rows, and fails unless every file has as many as were written to it. */
  async survey(): Promise<Survey> {
    if (this.files.length === 0) return { landed: 0, markers: 0, oldest: Infinity };
    const taken = `(SELECT *, op <> ${OP.keep} AND ${this.#isTaken(this.files)} AS taken FROM ${await this.#scanAll([], this.files)})`;
    const found = await this.#tools.session.rows<Survey & { file: number; rows: number }>(`
        SELECT file, count(*) AS "rows", count(*) FILTER (taken) AS landed, count(*) FILTER (taken AND op = ${OP.delete}) AS markers,
          epoch_us(min(fetched) FILTER (taken))::DOUBLE AS oldest
        FROM ${taken} GROUP BY file`);
    const counts = new Map(found.map(({ file, rows }) => [file, rows]));
    for (const [index, { key, rows }] of this.files.entries()) {
      const count = counts.get(index) ?? 0;
      if (count !== rows) throw new PenstockError("data_loss", `The landing file ${key} has ${count} rows in place of ${rows}.`);
    }
    return {
      landed: total(found, ({ landed }) => landed),
      markers: total(found, ({ markers }) => markers),
      oldest: found.reduce((least, { oldest }) => Math.min(least, oldest ?? Infinity), Infinity),
    };
  }

  async release(files: readonly LoadFile[]): Promise<void> {
    if (this.#isLarge) await this.#tools.copies.release(files);
  }

  #isTaken(files: readonly LoadFile[]): string {
    const narrowed = files.filter((file) => file.units);
    const units = narrowed.flatMap((file) => file.units?.map((unit) => `${this.#numbers.get(file)} ${unit}`) ?? []);
    const numbers = narrowed.map((file) => this.#numbers.get(file));
    const conditions = [
      ...(narrowed.length > 0 ? [`(file NOT IN (${numbers}) OR ${isAmong("concat(file, ' ', unit)", units)})`] : []),
      ...(this.#discarded.length > 0 ? [`NOT (${isAmong("place", this.#discarded)})`] : []),
    ];
    return conditions.join(" AND ") || "true";
  }

  async #scanAll(fields: readonly Field[], files: readonly LoadFile[]): Promise<string> {
    const selects: string[] = [];
    for (const group of this.#alike(fields, files)) selects.push(await this.#scanAlike(fields, group));
    return `(${selects.join(" UNION ALL ")})`;
  }

  /** Files can be read together though some lack a column, but not when they differ in a column's type or name. */
  #alike(fields: readonly Field[], files: readonly LoadFile[]): LoadFile[][] {
    const usual = new Map(this.columns.map((column) => [column.name.toLowerCase(), icebergType(column)]));
    const read = new Set(fields.map(({ name }) => name.toLowerCase()));
    const oddities = new Map<unknown, string>();
    for (const columns of new Set(this.#columnsOf.values())) {
      const odd = [...columns].filter(
        ([name, it]) => it.name !== it.nameInFile || (read.has(name) && icebergType(it) !== usual.get(name)),
      );
      oddities.set(columns, JSON.stringify(odd.map(([name, it]) => [name, it.nameInFile, icebergType(it)]).sort()));
    }
    return groupBy(files, (file) => oddities.get(this.#columnsOf.get(file)));
  }

  async #scanAlike(fields: readonly Field[], files: readonly LoadFile[]): Promise<string> {
    const columns = [...STAMPS];
    const values = fields.map((field) => {
      const stamp = STAMPS.find(({ source }) => source === field.name);
      const holder = isOwn(field) ? undefined : files.find((file) => this.columnIn(file, field.name));
      const column = holder && this.columnIn(holder, field.name);
      if (!column) return `${stamp?.as ?? `NULL::${sqlType(field)}`} AS ${columnOf(field)}`;
      const type = icebergType(column);
      columns.push({ source: column.nameInFile, as: `landed${field.id}`, type: sqlType({ name: column.name, type }) });
      return `${widened(`landed${field.id}`, type, field)} AS ${columnOf(field)}`;
    });
    const paths = await this.#tools.copies.paths(files, this.#isLarge ? columns.map(({ source }) => source) : undefined);
    const file = fileNumber(files.map((each) => this.#numbers.get(each) as number));
    const selected = [
      `${file} AS file`,
      "file_row_number AS pos",
      ...STAMPS.map(({ as }) => as),
      "epoch_us(fetched) AS age",
      ...values,
    ];
    return `SELECT ${selected.join(", ")} FROM ${parquet(paths, columns)}`;
  }
}
