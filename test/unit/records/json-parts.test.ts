import fc from "fast-check";
import { expect, test } from "vitest";
import { stringifyJson } from "../../../shared/core/exact.ts";
import { Undecodable } from "../../../shared/records/decode/index.ts";
import { parseInParts } from "../../../shared/records/decode/json-parts.ts";
import { decodeAll, inPieces } from "../../support/records.ts";

const outcome = (work) => {
  try {
    return JSON.stringify(work());
  } catch (error) {
    return error.message;
  }
};
const parse = (bytes) => JSON.parse(bytes.toString());
const page = (records, indent) => JSON.stringify({ links: [{ id: 0 }], data: records, next: "c" }, null, indent);
const flat = Array.from({ length: 5000 }, (_, id) => ({ id, city: "東京" }));

test.each([0, 2])("a long page with an indent of %i is parsed once, in short parts", (indent) => {
  const bytes = Buffer.from(page(flat, indent));
  const sizes = [];
  const document = parseInParts(bytes, ["data"], (part) => {
    sizes.push(part.length);
    return parse(part);
  });
  expect(document).toEqual(parse(bytes));
  expect(Math.max(...sizes)).toBeLessThan(64 * 1024);
  expect(sizes.reduce((a, b) => a + b)).toBeLessThan(bytes.length + 200);
});

test("of two values under one key the later counts", () => {
  const bytes = Buffer.from(`{"data":${JSON.stringify(flat)},"data":[1]}`);
  expect(parseInParts(bytes, ["data"], parse)).toEqual({ data: [1] });
});

test("parts give the value or the error that one parse gives, whatever the records and wherever the damage", () => {
  const text = fc.string({ unit: fc.constantFrom('"', "\\", ',{"id":', "]", "}", ",", ":", "東") });
  const item = fc.record({ id: fc.oneof(fc.nat(), text) });
  const record = fc.oneof(item, fc.record({ id: fc.nat(), items: fc.array(item) }), fc.array(item), text, fc.constant(null));
  const damage = fc.option(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom("", ",", "]", "}", '"', '],"x":[', "\ufeff")));
  const agrees = (records, indent, harm) => {
    const copies = Math.ceil(60_000 / JSON.stringify(records).length);
    let json = page(Array(copies).fill(records).flat(), indent);
    if (harm) json = json.slice(0, harm[0] % json.length) + harm[2] + json.slice((harm[0] % json.length) + harm[1]);
    const bytes = Buffer.from(json);
    expect(outcome(() => parseInParts(bytes, ["data"], parse)) === outcome(() => parse(bytes))).toBe(true);
  };
  fc.assert(fc.property(fc.array(record, { minLength: 1 }), fc.nat(1), damage, agrees), { seed: 1, numRuns: 150 });
});

test("long numbers stay whole in every part", async () => {
  const data = `[${flat.map(({ id }) => `{"id":${9007199254740993n + BigInt(id)},"price":1.10}`)}]`;
  expect(stringifyJson((await decodeAll(`\ufeff{"data":${data}}`, { recordPath: ["data"] })).records)).toBe(data);
});

test.each([
  ["a short page", Buffer.from('{"data":[{"city":"Köln"}]}', "latin1")],
  ["a long page", Buffer.from(page([...flat.map(({ id }) => ({ id, city: "Bonn" })), { id: 0, city: "Köln" }]), "latin1")],
])("bytes that are not UTF-8 fail %s, in memory or streamed", async (_, bytes) => {
  for (const body of [bytes, inPieces(bytes, 1000)]) {
    const error = await decodeAll(body, { recordPath: ["data"] }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Undecodable);
    expect(error.message).toMatch(/not valid UTF-8/);
  }
});
