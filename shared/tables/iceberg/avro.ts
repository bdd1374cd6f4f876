import { randomBytes } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import avro from "avsc";
import { PenstockError } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";

/** A number where that is exact, and a bigint beyond. */
export type Long = number | bigint;

/** Avsc believes the length that a list states, and a damaged one would be read for ever. No item takes less than a byte. */
let itemsLeft = 0;

class Item extends avro.types.LogicalType {
  protected override _fromValue(value: unknown): unknown {
    if (--itemsLeft < 0) throw new Error("a list in it is longer than its bytes");
    return value;
  }

  protected override _toValue(value: unknown): unknown {
    return value;
  }
}

const long = avro.types.LongType.__with({
  fromBuffer(bytes: Buffer): Long {
    const value = bytes.readBigInt64LE();
    return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  },
  toBuffer(value: Long): Buffer {
    const bytes = Buffer.allocUnsafe(8);
    bytes.writeBigInt64LE(BigInt(value));
    return bytes;
  },
  fromJSON: Number,
  toJSON: String,
  isValid: (value: unknown): boolean => typeof value === "bigint" || Number.isSafeInteger(value),
  compare: (a: Long, b: Long): number => Number(a > b) - Number(a < b),
});

const MAGIC = Buffer.from("Obj\x01");
const SYNC_BYTES = 16;
const BYTES = avro.Type.forSchema("bytes");
const COUNT = avro.Type.forSchema("long");
const HEADER_SCHEMA = '{"type":"map","values":"bytes"}';
const compiled = new Map<string, avro.Type>();

function typeHook(schema: unknown): avro.Type | undefined {
  return schema === "long" || (isObject(schema) && schema.type === "long" && schema.logicalType !== "item") ? long : undefined;
}

function markItems(key: string, schema: unknown): unknown {
  if (key !== "items" && key !== "values") return schema;
  return { ...(isObject(schema) ? schema : { type: schema }), logicalType: "item" };
}

function typeOf(schema: string): avro.Type {
  const type =
    compiled.get(schema) ?? avro.Type.forSchema(JSON.parse(schema, markItems), { typeHook, logicalTypes: { item: Item } });
  compiled.set(schema, type);
  return type;
}

/** An Avro container file. The schema is stored as it is given, with Iceberg's field ids, which avsc's own encoder drops. */
export function encodeAvro(schema: object, records: readonly object[], properties: Readonly<Record<string, string>>): Buffer {
  const text = JSON.stringify(schema);
  const type = typeOf(text);
  const sync = randomBytes(SYNC_BYTES);
  const header = Object.entries({ ...properties, "avro.schema": text, "avro.codec": "deflate" });
  const block = deflateRawSync(Buffer.concat(records.map((record) => type.toBuffer(record))));
  return Buffer.concat([
    MAGIC,
    typeOf(HEADER_SCHEMA).toBuffer(Object.fromEntries(header.map(([name, value]) => [name, Buffer.from(value)]))),
    sync,
    ...(records.length > 0 ? [COUNT.toBuffer(records.length), BYTES.toBuffer(block), sync] : []),
  ]);
}

function take<T>(type: avro.Type, bytes: Buffer, at: { offset: number }): T {
  itemsLeft = bytes.length;
  const { value, offset } = type.decode(bytes, at.offset);
  if (offset < 0) throw new Error("it is cut short");
  at.offset = offset;
  return value;
}

export function decodeAvro<T>(bytes: Buffer): T[] {
  if (!bytes.subarray(0, MAGIC.length).equals(MAGIC)) throw new Error("it is not an Avro file");
  const at = { offset: MAGIC.length };
  const header = take<Record<string, Buffer>>(typeOf(HEADER_SCHEMA), bytes, at);
  const codec = String(header["avro.codec"] ?? "null");
  if (codec !== "null" && codec !== "deflate") {
    throw new PenstockError(
      "failed_precondition",
      `Another engine wrote this table's manifests with ${codec}. Rewrite them there with write.avro.compression-codec=gzip.`,
    );
  }
  const type = typeOf(String(header["avro.schema"]));
  const records: T[] = [];
  const sync = bytes.subarray(at.offset, at.offset + SYNC_BYTES);
  for (;;) {
    const marker = bytes.subarray(at.offset, at.offset + SYNC_BYTES);
    if (marker.length < SYNC_BYTES || !marker.equals(sync)) throw new Error("it is cut short");
    at.offset += SYNC_BYTES;
    if (at.offset === bytes.length) return records;
    const count = take<number>(COUNT, bytes, at);
    const stored = take<Buffer>(BYTES, bytes, at);
    const block = codec === "deflate" ? inflateRawSync(stored) : stored;
    if (count > block.length) throw new Error("a block has less than its records");
    const inBlock = { offset: 0 };
    for (let index = 0; index < count; index++) records.push(take<T>(type, block, inBlock));
    if (inBlock.offset !== block.length) throw new Error("a block has more than its records");
  }
}
