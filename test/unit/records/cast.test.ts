import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseJson, textOf } from "../../../shared/core/exact.ts";
import { toDays, toInstant, toMicros } from "../../../shared/records/time.ts";
import { previewOf } from "../../support/records.ts";

const UNFIT = "unfit";
const seeded = { seed: 11, numRuns: 2000 };

/** Each case is a value's JSON text, and the text of what it becomes. */
function casts(field, cases, shape = {}) {
  test.each(cases)(`${JSON.stringify({ ...field, ...shape })}: %s is %s`, async (json, expected) => {
    const { rows } = await previewOf({ fields: { v: field } }, `[{"v":${json}}]`, { shape });
    expect(rows.length === 0 ? UNFIT : rows[0].v === null ? null : textOf(rows[0].v)).toBe(expected);
  });
}
const unfit = (...values) => values.map((json) => [json, UNFIT]);
const texts = (cases) => cases.map(([text, expected]) => [JSON.stringify(text), expected]);

describe("text and JSON", () => {
  casts({ type: "string" }, [
    ...["1.10", "1e21", "12345678901234567890", "true", '{"a":[1.0,9007199254740993]}'].map((json) => [json, json]),
    ['""', ""],
    ["null", null],
    ['"a\\ud800b"', "a\ufffdb"],
  ]);
  casts({ type: "object" }, [
    ['{"a":9007199254740993}', '{"a":9007199254740993}'],
    ['"{\\"a\\": 1}"', '{"a":1}'],
    ['["\\udc00","\\\\ud800"]', '["\ufffd","\\\\ud800"]'],
    ['""', null],
  ]);
  casts({ type: "boolean" }, [
    ...["true", "1", "1.0", '"YES"', '"y"', '"T"', '"On"'].map((json) => [json, "true"]),
    ...["false", "0", '"No"', '"n"', '"f"', '"OFF"'].map((json) => [json, "false"]),
    ['""', null],
    ...unfit("2", '"maybe"', "[]"),
  ]);
});

describe("numbers", () => {
  casts({ type: "integer" }, [
    ['"42"', "42"],
    ["1e5", "100000"],
    ["12.0", "12"],
    ['" +007 "', "7"],
    ["9223372036854775807", "9223372036854775807"],
    ['"-9223372036854775808"', "-9223372036854775808"],
    ["9.007199254740993e15", "9007199254740993"],
    ['""', null],
    ...unfit("12.5", "9223372036854775808", "1.0000000000000000001", "1e999999999", '"0x10"', '"1,234"', "true", "[1]"),
  ]);
  casts({ type: "number" }, [
    ['"1.5e3"', "1500"],
    ['".5"', "0.5"],
    ["1.10", "1.1"],
    ...unfit("1e400", '"NaN"', '"Infinity"', '"1,5"', "false"),
  ]);
  casts({ type: "decimal" }, [
    ["12345678901234567.123456789", "12345678901234567.123456789"],
    ["-0.1", "-0.100000000"],
    ...unfit("1e-10", "1e29"),
  ]);
  casts({ type: "decimal", precision: 4, scale: 2 }, [["99.99", "99.99"], ["1.100", "1.10"], ...unfit("100", "1.005")]);
  casts(
    { type: "number" },
    [
      ...texts([
        ["12,34", "12.34"],
        ["-1.234,5", "-1234.5"],
        ["1 234", "1234"],
        ["", null],
      ]),
      ...unfit('"12.34"', '"0.123"'),
    ],
    { decimal: "," },
  );
  casts({ type: "number" }, [['"1,234.5"', "1234.5"], ...unfit('"12,34"')], { decimal: "." });
});

describe("dates", () => {
  const instant = "2026-03-02T04:30:00Z";
  const spellings = [
    "2026-03-01T23:30:00-05:00",
    "2026-03-02 04:30:00",
    "2026-03-02t04:30z",
    "20260302T100000+0530",
    "2026-03-02 05:30:00+01",
    "2026-03-02 04:30:00 UTC",
    "Mon, 02 Mar 2026 04:30:00 GMT",
    "1 Mar 2026 23:30 EST",
  ];
  casts({ type: "datetime" }, [
    ...texts(spellings.map((text) => [text, instant])),
    ...texts([
      ["2026-03-02T04:30:00.123456789Z", "2026-03-02T04:30:00.123456Z"],
      ["1969-12-31T23:59:59.999999Z", "1969-12-31T23:59:59.999999Z"],
      ["9999-12-31T23:59:59.999999Z", "9999-12-31T23:59:59.999999Z"],
      ["0001-01-01T00:00:00", "0001-01-01T00:00:00Z"],
      ["2026-03-01T24:00:00Z", "2026-03-02T00:00:00Z"],
      ["2026-03-02", "2026-03-02T00:00:00Z"],
      ...[
        "2026-02-30T00:00:00Z",
        "2100-02-29",
        "0000-00-00 00:00:00",
        "2026-03-02T25:00:00",
        "2026-03-02T04:30:00+25:00",
        "2026-03-02T04:30:00 CET",
        "9999-12-31T23:00:00-05:00",
        "20x6-03-02",
        "2026-03-02T04:30:00Zz",
      ].map((text) => [text, UNFIT]),
    ]),
    ...unfit("1772425800"),
  ]);
  casts(
    { type: "date" },
    texts([
      ["2026-03-01T23:30:00-05:00", "2026-03-01"],
      ["2024-02-29", "2024-02-29"],
      ["03/04/2026", UNFIT],
      ["2026-03-01 later", UNFIT],
    ]),
  );
  casts({ type: "datetime", format: "X" }, [
    ["1772425800", instant],
    ['"1772425800.000100"', "2026-03-02T04:30:00.000100Z"],
    ["-1.5", "1969-12-31T23:59:58.500Z"],
    ...unfit("1772425800000"),
  ]);
  casts({ type: "datetime", format: "x" }, [
    ["1772425800000", instant],
    ['""', null],
  ]);
  casts({ type: "datetime", format: "msDate" }, [['"/Date(1772425800000-0500)/"', instant]]);
  casts({ type: "date", format: "msDate" }, [['"/Date(1772425800000-0500)/"', "2026-03-01"]]);
  casts(
    { type: "date", format: "DD/MM/YYYY" },
    texts([
      ["03/04/2026", "2026-04-03"],
      ["3/4/2026", "2026-04-03"],
      ["31/04/2026", UNFIT],
    ]),
  );
  casts({ type: "date", format: "YYYYMMDD" }, [["20260403", "2026-04-03"], ...unfit("2026113")]);
  casts({ type: "datetime", format: "MMM D, YYYY [at] h:mm A Z" }, texts([["March 1, 2026 at 11:30 pm -05:00", instant]]));
  casts({ type: "datetime", format: "YYYY-MM-DDTHH:mm:ss.SSSZ" }, texts([["2026-03-02T04:30:00.000Z", instant]]));

  test("every instant of the years 1 to 9999 is read as Date reads it", () => {
    const date = fc.date({ min: new Date("0001-01-01"), max: new Date("9999-12-31"), noInvalidDate: true });
    const reads = (at) => {
      const micros = BigInt(at.getTime()) * 1000n;
      expect(BigInt(toInstant(at.toISOString()))).toBe(micros);
      expect(BigInt(toInstant(at.toISOString().replace(/[-:]/g, "")))).toBe(micros);
      expect(BigInt(toInstant(at.getTime(), "x"))).toBe(micros);
      expect(toDays(at.toISOString())).toBe(Math.floor(at.getTime() / 86_400_000));
    };
    fc.assert(fc.property(date, reads), seeded);
  });

  test("a cursor is an instant or a whole number", () => {
    const values = parseJson('["1970-01-01T00:00:01Z",42,"20260301",9007199254740993,null,"soon"]');
    expect(values.map((value) => toMicros(value))).toEqual([1e6, 42, 20260301, 9007199254740993n, undefined, undefined]);
    expect(toMicros(2, "X")).toBe(2e6);
  });
});
