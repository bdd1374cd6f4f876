import { promisify } from "node:util";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { serializeTCompactProtocol } from "hyparquet-writer/src/thrift.js";
import { FORMAT } from "../../core/stored.ts";
import { digitsOf } from "../../records/cast/index.ts";
import type { Column } from "../../records/shape.ts";
import { FORMAT_KEY } from "../format.ts";
import { type Chunk, sizeOf } from "./columns.ts";
import { PHYSICAL, type Physical } from "./values.ts";

// The numbers here, and each `field_N`, are those of parquet.thrift in the Apache Parquet format.
const TYPE = { boolean: 0, int32: 1, int64: 2, double: 5, byteArray: 6, fixed: 7 };
const CONVERTED = { utf8: 0, decimal: 5, date: 6, timestampMicros: 10 };
const ENCODING = { plain: 0, rle: 3, dictionary: 8 };
const CODEC = { none: 0, gzip: 2 };
const PAGE = { data: 0, dictionary: 2 };
const OPTIONAL = 1;
const MAGIC = Buffer.from("PAR1");

type Struct = Record<`field_${number}`, unknown>;

export type StoredColumn = Column | { readonly name: string; readonly type: "int32" };

interface Storage {
  readonly physical: Physical;
  readonly type: number;
  readonly converted?: number;
}

const TEXT: Storage = { physical: PHYSICAL.text, type: TYPE.byteArray, converted: CONVERTED.utf8 };

export const STORAGE: Readonly<Record<StoredColumn["type"], Storage>> = {
  string: TEXT,
  object: TEXT,
  array: TEXT,
  integer: { physical: PHYSICAL.int64, type: TYPE.int64 },
  int32: { physical: PHYSICAL.int32, type: TYPE.int32 },
  number: { physical: PHYSICAL.double, type: TYPE.double },
  boolean: { physical: PHYSICAL.boolean, type: TYPE.boolean },
  date: { physical: PHYSICAL.int32, type: TYPE.int32, converted: CONVERTED.date },
  datetime: { physical: PHYSICAL.int64, type: TYPE.int64, converted: CONVERTED.timestampMicros },
  decimal: { physical: PHYSICAL.int128, type: TYPE.fixed, converted: CONVERTED.decimal },
};

interface Page {
  /** All but the sizes. */
  readonly header: Struct;
  readonly size: number;
  readonly parts: readonly Uint8Array[];
}

function thrift(struct: Struct): Uint8Array {
  const writer = new ByteWriter(64);
  serializeTCompactProtocol(writer, struct);
  return writer.getBytes();
}

function schemaElement(column: StoredColumn): Struct {
  const { type, converted } = STORAGE[column.type];
  const digits = column.type === "decimal" ? digitsOf(column) : undefined;
  const microsInUtc = { field_8: { field_1: true, field_2: { field_2: {} } } };
  return {
    field_1: type,
    field_2: digits && 16,
    field_3: OPTIONAL,
    field_4: column.name,
    field_6: converted,
    field_7: digits?.scale,
    field_8: digits?.precision,
    field_10: column.type === "datetime" ? microsInUtc : undefined,
  };
}

function pagesOf({ dictionary, data }: Chunk, rows: number): Page[] {
  const encoding = dictionary ? ENCODING.dictionary : ENCODING.plain;
  const values = { field_1: rows, field_2: encoding, field_3: ENCODING.rle, field_4: ENCODING.rle };
  const page = { header: { field_5: values }, size: sizeOf(data), parts: data };
  if (!dictionary) return [page];
  const header = { field_7: { field_1: dictionary.size, field_2: ENCODING.plain } };
  return [{ header, size: dictionary.bytes.length, parts: [dictionary.bytes] }, page];
}

function assemble(columns: readonly StoredColumn[], pages: readonly Page[][], rows: number, codec: number): Buffer {
  const parts: Uint8Array[] = [MAGIC];
  let offset = MAGIC.length;
  const chunks = columns.map((column, index): Struct => {
    const starts: bigint[] = [];
    let plainSize = 0;
    for (const page of pages[index] ?? []) {
      const type = page.header.field_7 ? PAGE.dictionary : PAGE.data;
      const header = thrift({ field_1: type, field_2: page.size, field_3: sizeOf(page.parts), ...page.header });
      starts.push(BigInt(offset));
      parts.push(header, ...page.parts);
      offset += header.length + sizeOf(page.parts);
      plainSize += header.length + page.size;
    }
    const [start = 0n, afterDictionary] = starts;
    const metadata = {
      field_1: STORAGE[column.type].type,
      field_2: [ENCODING.plain, ENCODING.rle, ...(afterDictionary ? [ENCODING.dictionary] : [])],
      field_3: [column.name],
      field_4: codec,
      field_5: BigInt(rows),
      field_6: BigInt(plainSize),
      field_7: BigInt(offset) - start,
      field_9: afterDictionary ?? start,
      field_11: afterDictionary && start,
    };
    return { field_2: start, field_3: metadata };
  });
  const footer = thrift({
    field_1: 1,
    field_2: [{ field_4: "schema", field_5: columns.length }, ...columns.map(schemaElement)],
    field_3: BigInt(rows),
    field_4: [{ field_1: chunks, field_2: BigInt(offset), field_3: BigInt(rows) }],
    field_5: [{ field_1: FORMAT_KEY, field_2: String(FORMAT) }],
    field_6: "penstock",
  });
  const footerSize = Buffer.alloc(4);
  footerSize.writeInt32LE(footer.length);
  return Buffer.concat([...parts, footer, footerSize, MAGIC]);
}

async function gzipped({ parts, ...page }: Page): Promise<Page> {
  const copy = Buffer.concat(parts);
  const { gzip } = await import("node:zlib");
  // Room for all the output at once, so that the thread which compresses need not wait for this one.
  return { ...page, parts: [await promisify(gzip)(copy, { level: 1, chunkSize: Math.max(1024, copy.length) })] };
}

/** A Parquet file of one row group. The chunks are copied before this returns. */
export async function encodeFile(
  columns: readonly StoredColumn[],
  chunks: readonly Chunk[],
  rows: number,
  compress: boolean,
): Promise<Buffer> {
  const pages = chunks.map((chunk) => pagesOf(chunk, rows));
  if (!compress) return assemble(columns, pages, rows, CODEC.none);
  return assemble(columns, await Promise.all(pages.map((some) => Promise.all(some.map(gzipped)))), rows, CODEC.gzip);
}
