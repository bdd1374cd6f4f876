import fc from "fast-check";
import { expect, test } from "vitest";
import { ExactNumber, parseJson, stringifyJson, textOf } from "../../../shared/core/exact.ts";

const seeded = { seed: 7, numRuns: 500 };

test.each(["9007199254740993", "-12345678901234567890", "1.10", "12.0", "1e21", "1E400", "0.0000001", "0.12345678901234567891"])(
  "%s keeps its digits wherever it stands",
  (digits) => {
    for (const text of [digits, `[${digits}]`, `{"a":{"b":[1,${digits},"${digits},"]}}`]) {
      expect(stringifyJson(parseJson(text))).toBe(text);
    }
    expect(parseJson(`{ "a" : ${digits}\n}`)).toEqual({ a: new ExactNumber(digits) });
  },
);

test("numbers that a double holds stay plain", () => {
  expect(parseJson("[1,-5,100,0.5,0.30000000000000004,9007199254740991]")).toEqual([1, -5, 100, 0.5, 0.1 + 0.2, 2 ** 53 - 1]);
});

test("any document comes back as it was written", () => {
  const number = fc.stringMatching(/^-?(0\.[0-9]{1,22}|[1-9][0-9]{0,22}(\.[0-9]{1,22})?)([eE][-+]?[0-9]{1,3})?$/);
  const string = fc
    .string({ unit: fc.constantFrom('"', "\\", "1.0", ",", "]", ":", "é", "12345678901234567") })
    .map((s) => JSON.stringify(s));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, number, string, tie("array"), tie("object")),
    array: fc.array(tie("value"), { maxLength: 4 }).map((items) => `[${items}]`),
    object: fc.array(tie("value"), { maxLength: 4 }).map((items) => `{${items.map((item, index) => `"k${index}":${item}`)}}`),
  }));
  fc.assert(
    fc.property(value, (text) => stringifyJson(parseJson(text)) === text),
    seeded,
  );
});

test("what is not JSON is still refused", () => {
  const piece = fc.constantFrom(
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    '"',
    "\\",
    "1.0",
    "0",
    "-",
    "e",
    "12345678901234567890",
    " ",
    "true",
  );
  const accepts = (parse, text) => {
    try {
      parse(text);
      return true;
    } catch {
      return false;
    }
  };
  const agrees = (text) => accepts(parseJson, text) === accepts(JSON.parse, text);
  fc.assert(fc.property(fc.string({ unit: piece, maxLength: 7 }), agrees), { ...seeded, numRuns: 5000 });
  expect(["{1.0 : 2}", "[01.0]", "[1.0.0]", "[1.0,"].every(agrees)).toBe(true);
});

test("__proto__ is a key like any other", () => {
  const text = '{"__proto__":1.0,"a":{"__proto__":{"b":2.0}}}';
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test("bigints are written bare, and JSON.stringify loses no digit", () => {
  expect(stringifyJson({ a: 2n ** 64n, b: new ExactNumber("1.0") })).toBe('{"a":18446744073709551616,"b":1.0}');
  expect(JSON.stringify(parseJson("[9007199254740993,1.50]"))).toBe('["9007199254740993",1.5]');
});

test("nesting too deep to write is a clear error", () => {
  expect(() => stringifyJson(parseJson(`${"[".repeat(50_000)}1.0${"]".repeat(50_000)}`))).toThrow(
    /deeper than the limit of 1000/,
  );
});

test("values are compared as text", () => {
  const values = parseJson('[null,"a",true,12.0,1e3,9007199254740993,{"a":1}]');
  expect(values.map(textOf)).toEqual(["", "a", "true", "12", "1000", "9007199254740993", '{"a":1}']);
});
