import { total } from "../../core/total.ts";
import { decodeAvro, encodeAvro, type Long } from "./avro.ts";
import { decimalBytes, type Value } from "./bounds.ts";
import { CONTENT, type TableFile } from "./files.ts";
import { blankMetadata, currentSchema, type Metadata, type PartitionField, specOf } from "./metadata.ts";
import { decimalOf } from "./types.ts";

/** A manifest, as the manifest list describes it. */
export interface Listed {
  readonly manifest_path: string;
  readonly manifest_length: number;
  readonly partition_spec_id: number;
  readonly content: number;
  readonly sequence_number: Long;
  readonly min_sequence_number: Long;
  readonly added_snapshot_id: Long;
  readonly added_files_count: number;
  readonly existing_files_count: number;
  readonly deleted_files_count: number;
  readonly added_rows_count: number;
  readonly existing_rows_count: number;
  readonly deleted_rows_count: number;
}

export const STATUS = { existing: 0, added: 1, deleted: 2 } as const;

export interface Entry {
  readonly status: number;
  readonly file: TableFile;
}

/** The commit that a manifest is written for. */
export interface Commit {
  readonly snapshot: number;
  readonly sequence: number;
}

type Pairs<T> = readonly { readonly key: number; readonly value: T }[] | null;

interface StoredEntry {
  readonly status: number;
  readonly snapshot_id: Long | null;
  readonly sequence_number?: Long | null;
  readonly file_sequence_number?: Long | null;
  readonly data_file: {
    readonly content?: number;
    readonly file_path: string;
    readonly file_format: string;
    readonly partition: Readonly<Record<string, Value | null>>;
    readonly record_count: number;
    readonly file_size_in_bytes: number;
    readonly value_counts?: Pairs<number>;
    readonly null_value_counts?: Pairs<number>;
    readonly lower_bounds?: Pairs<Buffer>;
    readonly upper_bounds?: Pairs<Buffer>;
  };
}

const required = (id: number, name: string, type: unknown): object => ({ name, type, "field-id": id });
const optional = (id: number, name: string, type: unknown): object => ({ ...required(id, name, ["null", type]), default: null });
const record = (name: string, fields: readonly object[]): object => ({ type: "record", name, fields });

function mapOf(keyId: number, values: string): object {
  const pair = record(`k${keyId}_v${keyId + 1}`, [required(keyId, "key", "int"), required(keyId + 1, "value", values)]);
  return { type: "array", logicalType: "map", items: pair };
}

const LIST_SCHEMA = record("manifest_file", [
  required(500, "manifest_path", "string"),
  required(501, "manifest_length", "long"),
  required(502, "partition_spec_id", "int"),
  required(517, "content", "int"),
  required(515, "sequence_number", "long"),
  required(516, "min_sequence_number", "long"),
  required(503, "added_snapshot_id", "long"),
  required(504, "added_files_count", "int"),
  required(505, "existing_files_count", "int"),
  required(506, "deleted_files_count", "int"),
  required(512, "added_rows_count", "long"),
  required(513, "existing_rows_count", "long"),
  required(514, "deleted_rows_count", "long"),
]);

const AVRO_TYPES: Readonly<Record<string, unknown>> = {
  date: { type: "int", logicalType: "date" },
  time: { type: "long", logicalType: "time-micros" },
  timestamp: { type: "long", logicalType: "timestamp-micros", "adjust-to-utc": false },
  timestamptz: { type: "long", logicalType: "timestamp-micros", "adjust-to-utc": true },
  binary: "bytes",
};

function partitionType(metadata: Metadata, field: PartitionField): unknown {
  if (field.transform === "day") return AVRO_TYPES.date;
  if (!/^(identity|truncate|void)/.test(field.transform)) return "int";
  const type = currentSchema(metadata).fields.find(({ id }) => id === field["source-id"])?.type ?? "string";
  const decimal = decimalOf(type);
  if (!decimal) return AVRO_TYPES[type] ?? type;
  const size = decimalBytes(decimal.precision);
  return { type: "fixed", name: `decimal_${field["field-id"]}`, size, logicalType: "decimal", ...decimal };
}

function avroName({ name }: PartitionField): string {
  return name.replace(/^\d|^_(?=_proto__$)|\W/g, (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase()}`);
}

function entrySchema(metadata: Metadata, fields: readonly PartitionField[]): object {
  const partition = fields.map((field) => optional(field["field-id"], avroName(field), partitionType(metadata, field)));
  const file = record("r2", [
    required(134, "content", "int"),
    required(100, "file_path", "string"),
    required(101, "file_format", "string"),
    required(102, "partition", record("r102", partition)),
    required(103, "record_count", "long"),
    required(104, "file_size_in_bytes", "long"),
    optional(109, "value_counts", mapOf(119, "long")),
    optional(110, "null_value_counts", mapOf(121, "long")),
    optional(125, "lower_bounds", mapOf(126, "bytes")),
    optional(128, "upper_bounds", mapOf(129, "bytes")),
  ]);
  return record("manifest_entry", [
    required(0, "status", "int"),
    optional(1, "snapshot_id", "long"),
    optional(3, "sequence_number", "long"),
    optional(4, "file_sequence_number", "long"),
    required(2, "data_file", file),
  ]);
}

const toPairs = <T>(map: ReadonlyMap<number, T>): Pairs<T> => Array.from(map, ([key, value]) => ({ key, value }));
const toMap = <T>(pairs?: Pairs<T>): Map<number, T> => new Map(pairs?.map(({ key, value }) => [key, value]));

/** The entries share a spec, and are all of data or all of deletes. */
export function encodeManifest(
  metadata: Metadata,
  entries: readonly Entry[],
  commit: Commit,
  path: string,
): { bytes: Buffer; listed: Listed } {
  const spec = specOf(metadata, entries[0]?.file.spec);
  const content = entries[0]?.file.content ?? CONTENT.data;
  const stored = entries.map(
    ({ status, file }): StoredEntry => ({
      status,
      snapshot_id: status === STATUS.existing && file.origin ? file.origin.snapshot : commit.snapshot,
      sequence_number: file.origin?.sequence ?? null,
      file_sequence_number: file.origin?.fileSequence ?? null,
      data_file: {
        content,
        file_path: file.path,
        file_format: file.format,
        partition: Object.fromEntries(spec.fields.map((field, index) => [avroName(field), file.partition[index] ?? null])),
        record_count: file.rows,
        file_size_in_bytes: file.bytes,
        value_counts: toPairs(file.values),
        null_value_counts: toPairs(file.nulls),
        lower_bounds: toPairs(file.lower),
        upper_bounds: toPairs(file.upper),
      },
    }),
  );
  const bytes = encodeAvro(entrySchema(metadata, spec.fields), stored, {
    schema: JSON.stringify(currentSchema(metadata)),
    "schema-id": String(metadata["current-schema-id"]),
    "partition-spec": JSON.stringify(spec.fields),
    "partition-spec-id": String(spec["spec-id"]),
    "format-version": "2",
    content: content === CONTENT.data ? "data" : "deletes",
  });
  const having = (status: number): TableFile[] => entries.filter((entry) => entry.status === status).map(({ file }) => file);
  const [added, existing, deleted] = [having(STATUS.added), having(STATUS.existing), having(STATUS.deleted)];
  const listed: Listed = {
    manifest_path: path,
    manifest_length: bytes.length,
    partition_spec_id: spec["spec-id"],
    content,
    sequence_number: commit.sequence,
    min_sequence_number: existing.reduce((least, file) => Math.min(least, Number(file.origin?.sequence)), commit.sequence),
    added_snapshot_id: commit.snapshot,
    added_files_count: added.length,
    existing_files_count: existing.length,
    deleted_files_count: deleted.length,
    added_rows_count: total(added, (file) => file.rows),
    existing_rows_count: total(existing, (file) => file.rows),
    deleted_rows_count: total(deleted, (file) => file.rows),
  };
  return { bytes, listed };
}

/** The files that a manifest holds, less those that it records as deleted. */
export function decodeManifest(bytes: Buffer, listed: Listed): TableFile[] {
  const live = decodeAvro<StoredEntry>(bytes).filter((entry) => entry.status !== STATUS.deleted);
  const wanted = listed.added_files_count + listed.existing_files_count;
  if (live.length !== wanted) throw new Error(`it has ${live.length} of its ${wanted} files`);
  const isData = ({ data_file: file }: StoredEntry): boolean => (file.content ?? CONTENT.data) === CONTENT.data;
  if (live.some((entry) => isData(entry) !== ((listed.content ?? CONTENT.data) === CONTENT.data)))
    throw new Error("it mixes data and deletes");
  return live.map(({ data_file: file, ...entry }) => ({
    content: file.content ?? CONTENT.data,
    path: file.file_path,
    format: file.file_format.toUpperCase(),
    spec: listed.partition_spec_id,
    partition: Object.values(file.partition),
    rows: file.record_count,
    bytes: file.file_size_in_bytes,
    values: toMap(file.value_counts),
    nulls: toMap(file.null_value_counts),
    lower: toMap(file.lower_bounds),
    upper: toMap(file.upper_bounds),
    origin: {
      snapshot: entry.snapshot_id ?? listed.added_snapshot_id,
      sequence: entry.sequence_number ?? listed.sequence_number,
      fileSequence: entry.file_sequence_number ?? listed.sequence_number,
    },
  }));
}

export function encodeList(manifests: readonly Listed[], commit: Commit): Buffer {
  const properties = { "snapshot-id": String(commit.snapshot), "sequence-number": String(commit.sequence) };
  return encodeAvro(LIST_SCHEMA, manifests, { ...properties, "format-version": "2" });
}

export function decodeList(bytes: Buffer): Listed[] {
  // Writers before Iceberg 1.5 named three counts `added_data_files_count` and the like.
  return decodeAvro<object>(bytes).map(
    (listed) => Object.fromEntries(Object.entries(listed).map(([name, value]) => [name.replace("_data_", "_"), value])) as Listed,
  );
}

/** Compiles the encoders that a first commit uses. */
export function prepareEncoders(): void {
  const commit = { snapshot: 0, sequence: 0 };
  encodeList([encodeManifest(blankMetadata(""), [], commit, "").listed], commit);
}
