import type { Long } from "./avro.ts";
import { type Value, wholeBound } from "./bounds.ts";
import type { Field } from "./types.ts";

export const CONTENT = { data: 0, positionDeletes: 1, equalityDeletes: 2 } as const;

/** The columns of a file of position deletes, with the ids that Iceberg reserves for them. */
export const DELETE_PATH: Field = { id: 2147483546, name: "file_path", required: true, type: "string" };
export const DELETE_POSITION: Field = { id: 2147483545, name: "pos", required: true, type: "long" };

/** A file of rows or of deletes, as a manifest lists it. The maps are by field id. */
export interface TableFile {
  readonly content: number;
  /** Its address when it was written. */
  readonly path: string;
  readonly format: string;
  readonly spec: number;
  readonly partition: readonly (Value | null)[];
  readonly rows: number;
  readonly bytes: number;
  readonly values: ReadonlyMap<number, number>;
  readonly nulls: ReadonlyMap<number, number>;
  readonly lower: ReadonlyMap<number, Buffer>;
  readonly upper: ReadonlyMap<number, Buffer>;
  /** Absent until it is committed. */
  readonly origin?: { readonly snapshot: Long; readonly sequence: Long; readonly fileSequence: Long };
}

/** Equal for the files of one partition. A delete file applies only within its own. */
export function partitionKey({ spec, partition }: TableFile): string {
  return JSON.stringify([
    spec,
    ...partition.map((value) => (typeof value === "bigint" || typeof value === "number" ? String(value) : value)),
  ]);
}

/** The least and greatest value of an integer, date or timestamp column; infinite where the manifest does not say. */
export function rangeOf(file: TableFile, field: Field): { least: number; greatest: number } {
  const [lower, upper] = [file.lower.get(field.id), file.upper.get(field.id)];
  return { least: lower ? Number(wholeBound(lower)) : -Infinity, greatest: upper ? Number(wholeBound(upper)) : Infinity };
}

export function mayHoldNull(file: TableFile, field: Field): boolean {
  return file.nulls.get(field.id) !== 0;
}

export function mayHoldValue(file: TableFile, field: Field): boolean {
  return file.nulls.get(field.id) !== file.rows;
}

/** Whether a text may be among a column's values. */
export function mayHoldText(file: TableFile, field: Field, text: string): boolean {
  const bytes = Buffer.from(text);
  return (file.lower.get(field.id)?.compare(bytes) ?? 0) <= 0 && (file.upper.get(field.id)?.compare(bytes) ?? 0) >= 0;
}
