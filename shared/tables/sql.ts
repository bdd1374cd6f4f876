import { decimalOf, type Field, sqlType } from "./iceberg/types.ts";

export function quote(text: string): string {
  const quoted = `'${text.replaceAll("'", "''").replaceAll("\0", "' || chr(0) || '")}'`;
  return text.includes("\0") ? `(${quoted})` : quoted;
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** A lone surrogate becomes U+FFFD, as it does in a landed row. JSON spells only those as escapes. */
function jsonOf(value: unknown): string {
  return quote(JSON.stringify(value).replace(/\\\\|\\ud[89a-f]../g, (found) => (found.length === 2 ? found : "\ufffd")));
}

/** A subquery of these rows, whose columns have these SQL types. DuckDB parses JSON a hundred times faster than `VALUES`. */
export function tableOf(rows: readonly object[], types: Readonly<Record<string, string>>): string {
  return `(SELECT unnest(from_json(${jsonOf(rows)}, ${quote(JSON.stringify([types]))}), recursive := true))`;
}

export function isAmong(expression: string, texts: readonly string[]): string {
  return `${expression} IN (SELECT unnest(from_json(${jsonOf(texts)}, '["VARCHAR"]')))`;
}

/** A field's name inside Penstock's own SQL, where it can clash with nothing. */
export function columnOf(field: Field): string {
  return `c${field.id}`;
}

/** Whether rows `a` and `b` agree in these fields, nulls being equal. */
export function agree(fields: readonly Field[], a: string, b: string): string {
  return fields.map((field) => `${a}.${columnOf(field)} IS NOT DISTINCT FROM ${b}.${columnOf(field)}`).join(" AND ") || "true";
}

/** A value as one of a wider type. As text it is spelled as a source would send it. */
export function widened(expression: string, from: string, to: Field): string {
  if (from === to.type) return expression;
  if (to.type === "string" && from === "timestamptz") {
    return `replace(make_timestamp(epoch_us(${expression}))::VARCHAR, ' ', 'T') || 'Z'`;
  }
  if (to.type === "string" && (from === "double" || decimalOf(from))) {
    return `regexp_replace(${expression}::VARCHAR, '\\.0*$|(\\.\\d*[1-9])0+$', '\\1')`;
  }
  return `${expression}::${sqlType(to)}`;
}

/** 128 bits that stand for a row's values. DuckDB's own hash is too weak to tell rows apart by. */
export function digestOf(fields: readonly Field[]): string {
  const parts = fields.map((field) => {
    const column = columnOf(field);
    // A long text is digested first, which saves copying it.
    const text = `CASE WHEN strlen(${column}) > 256 THEN md5(${column}) ELSE ${column} END`;
    if (field.type === "string") return `strlen(${column}), ':', ${text}`;
    return field.type === "timestamptz" ? `epoch_us(${column})` : column;
  });
  return `md5_number(concat(${parts.join(", '|', ") || "''"}))`;
}

export interface ParquetColumn {
  /** Its field id or its name in the files. A file that lacks it gives nulls. */
  readonly source: number | string;
  readonly as: string;
  readonly type: string;
}

/** The rows of some Parquet files, in which `file_index` and `file_row_number` can be selected too. */
export function parquet(paths: readonly string[], columns: readonly ParquetColumn[]): string {
  const schema = columns.map(({ source, as, type }) => {
    return `${typeof source === "string" ? quote(source) : source}: {name: '${as}', type: '${type}', default_value: NULL}`;
  });
  return `read_parquet([${paths.map(quote).join(",")}], hive_partitioning = false, schema = MAP {${schema.join(",")}})`;
}

export function byFieldId(field: Field): ParquetColumn {
  return { source: field.id, as: columnOf(field), type: sqlType(field) };
}

/** Turns `file_index` into the number that the caller has for that file. */
export function fileNumber(numbers: readonly number[]): string {
  const [first = 0] = numbers;
  const isRun = numbers.every((number, index) => number === first + index);
  return isRun ? `(file_index::INTEGER + ${first})` : `[${numbers.join(",")}][file_index::BIGINT + 1]`;
}
