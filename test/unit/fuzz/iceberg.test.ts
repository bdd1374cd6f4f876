import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "../../../shared/core/exact.ts";
import { keyOf, tableHome } from "../../../shared/tables/home.ts";
import { decodeAvro, encodeAvro } from "../../../shared/tables/iceberg/avro.ts";
import { parseValue, shortBound } from "../../../shared/tables/iceberg/bounds.ts";
import { decodeManifest, encodeManifest, STATUS } from "../../../shared/tables/iceberg/manifests.ts";
import { blankMetadata, currentSnapshot, withFields, withSpec } from "../../../shared/tables/iceberg/metadata.ts";
import { withSession } from "../../../shared/tables/session.ts";
import { openTable, readTable } from "../../../shared/tables/table.ts";
import { between, fuzz, oneOf, textFrom, unlessRefused } from "../../support/fuzz.ts";
import { testFolder, testPlatform } from "../../support/platform.ts";
import { TestTable } from "../../support/tables.ts";

const long = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);
const exact = (value) => (Number.isSafeInteger(Number(value)) ? Number(value) : value);

test("a list that says it has billions of items is refused at once", () => {
  for (const items of [
    "int",
    "long",
    "string",
    { type: "record", name: "item", fields: [{ name: "a", type: ["null", "int"] }] },
  ]) {
    const schema = Buffer.from(JSON.stringify({ type: "array", items }));
    // The record's bytes are those of the number, which is then read as the list's length.
    const bytes = encodeAvro({ type: "long", padding: " ".repeat(200) }, [4e9], {});
    const start = bytes.indexOf('{"type":"long"');
    bytes.fill(" ", start, bytes.indexOf('"}', start) + 2).set(schema, start);
    expect(() => decodeAvro(bytes)).toThrow("longer than its bytes");
  }
});

test("a manifest gives back its files, whatever their partitions, ids and bounds", () => {
  const bounds = fc.array(fc.tuple(between(1, 9), fc.uint8Array().map(Buffer.from))).map((pairs) => new Map(pairs));
  const origin = fc.record({ snapshot: long.map(exact), sequence: fc.nat(), fileSequence: fc.nat() });
  const partition = fc.tuple(fc.option(fc.string({ unit: "grapheme" })), fc.option(long.map(exact)));
  const file = fc.record({
    path: fc.string(),
    partition,
    rows: fc.maxSafeNat(),
    bytes: fc.maxSafeNat(),
    lower: bounds,
    upper: bounds,
    origin,
  });
  const names = fc.uniqueArray(textFrom(["a", "1", " ", "é", "😀", "__proto__"], 3).filter(Boolean), {
    minLength: 2,
    maxLength: 2,
  });
  return fuzz(100, [fc.array(file, { maxLength: 4 }), names], (given, columns) => {
    const fields = columns.map((name, at) => ({ id: at + 1, name, required: false, type: ["string", "long"][at] }));
    const spec = fields.map(({ id, name }) => ({ name, transform: "identity", "source-id": id }));
    const metadata = withSpec(withFields(blankMetadata("/t"), fields), spec);
    const files = given.map((each) => ({ ...each, content: 0, format: "PARQUET", spec: 0, values: new Map(), nulls: new Map() }));
    const entries = files.map((each) => ({ status: STATUS.existing, file: each }));
    const { bytes, listed } = encodeManifest(metadata, entries, { snapshot: 1, sequence: 1 }, "/m");
    expect(decodeManifest(bytes, listed)).toEqual(files);
    if (files.length > 0) expect(() => decodeManifest(bytes, { ...listed, content: 1 })).toThrow("mixes data and deletes");
  });
});

test("a shortened bound is on its side of the text, in the order of bytes", () =>
  fuzz(1000, [textFrom([..."a}~\x7fé\uffff", "😀", "~".repeat(30), "😀".repeat(20)], 12)], (text) => {
    const order = (side) => Buffer.compare(Buffer.from(shortBound(text, side)), Buffer.from(text));
    expect(order("lower") <= 0 && order("upper") >= 0).toBe(true);
  }));

test("DuckDB's text for a value is read as that value", () =>
  withSession(testFolder(), (session) => {
    const micros = fc.bigInt(-62_135_596_800_000_000n, 253_402_300_799_999_999n);
    return fuzz(50, [micros, between(-719_162, 2_932_896), long, between(0, 19)], async (time, days, digits, scale) => {
      const [texts] = await session.rows(`
        SELECT make_timestamp(${time})::TEXT AS time, (DATE '1970-01-01' + ${days})::TEXT AS day,
          '${digits}e-${scale}'::DECIMAL(38, ${scale})::TEXT AS decimal`);
      expect([parseValue("timestamptz", texts.time), parseValue("date", texts.day)]).toEqual([time, days]);
      expect(BigInt.asIntN(128, BigInt(`0x${parseValue(`decimal(38, ${scale})`, texts.decimal).toString("hex")}`))).toBe(digits);
    });
  }));

/** A table of two files. `opened` says what it holds while one of its stored files has other bytes: nothing, if it is refused. */
async function storedTable() {
  const platform = testPlatform();
  const table = new TestTable(platform);
  for (const id of [1, 2]) await table.load([{ id }]);
  const home = tableHome(platform, { project: "default", connection: "shop", table: "items" });
  const { metadata, manifests } = await openTable(await readTable(home));
  const addresses = [
    (await home.pointer()).location,
    currentSnapshot(metadata)["manifest-list"],
    manifests[0].listed.manifest_path,
  ];
  const keys = addresses.map((address) => keyOf(home, address));
  const files = await Promise.all(keys.map(async (key) => Buffer.from(await home.objects.get(key))));
  const opened = (index?, bytes?) =>
    unlessRefused(async () => {
      const get = async (key) => (key === keys[index] ? bytes : home.objects.get(key));
      const { data, fields } = await openTable(await readTable({ ...home, objects: { ...home.objects, get } }));
      return { files: data.length, columns: fields.length };
    });
  return { files, opened, whole: await opened() };
}

test("a file of a table that is cut anywhere is refused, and never passes for a smaller table", async () => {
  const { files, opened, whole } = await storedTable();
  expect(whole.files).toBe(2);
  for (const [index, bytes] of files.entries()) {
    for (let length = bytes.length - 1; length >= 0; length -= length > bytes.length - 400 ? 3 : 97) {
      expect([undefined, whole], `file ${index}, at ${length}`).toContainEqual(await opened(index, bytes.subarray(0, length)));
    }
  }
});

test("a changed byte in a manifest or a list is refused, or costs no file", async () => {
  const { files, opened, whole } = await storedTable();
  await fuzz(200, [oneOf(1, 2), fc.nat(), between(0, 255)], async (index, at, byte) => {
    const bytes = Buffer.from(files[index]);
    bytes[at % bytes.length] = byte;
    expect([undefined, whole]).toContainEqual(await opened(index, bytes));
  });
});

test("metadata with a part missing or of another type is refused, or holds the same table", async () => {
  const { files, opened, whole } = await storedTable();
  const pathsIn = (value) =>
    value && typeof value === "object"
      ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])])
      : [];
  const paths = pathsIn(JSON.parse(files[0])).filter((path) => path.length < 4);
  await fuzz(300, [oneOf(...paths), oneOf(undefined, null, 7, "text", [], {})], async (path, value) => {
    const metadata = parseJson(files[0].toString());
    path.slice(0, -1).reduce((holder, key) => holder[key], metadata)[path.at(-1)] = value;
    expect([undefined, whole]).toContainEqual(await opened(0, Buffer.from(stringifyJson(metadata))));
  });
});
