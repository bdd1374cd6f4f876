import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "../../../shared/core/exact.ts";
import { compileSteps, transform } from "../../../shared/records/transform/index.ts";
import { shapeOf } from "../../support/records.ts";

async function apply(steps, json) {
  const parameters = { Salt: "pepper" };
  const record = parseJson(json);
  const compiled = await compileSteps(shapeOf({ transformations: [steps].flat() }).transformations, parameters);
  const result = transform(record, compiled, { parameters, account: { id: "acme" } });
  expect(stringifyJson(record)).toBe(json);
  return result.map((row) => stringifyJson(row)).join(" ");
}

test.each([
  [
    { type: "add", field: "a", value: "{{ account.id }}/{{ record.b.c }}/{{ record.none }}" },
    '{"a":1,"b":{"c":9007199254740993}}',
    '{"a":"acme/9007199254740993/","b":{"c":9007199254740993}}',
  ],
  [{ type: "add", field: "b", value: 5 }, '{"__proto__":{"a":1}}', '{"__proto__":{"a":1},"b":5}'],
  [{ type: "remove", field: "a" }, '{"a":1,"b":2}', '{"b":2}'],
  [{ type: "remove", field: "a.b" }, '{"a":[{"b":1,"c":2}]}', '{"a":[{"c":2}]}'],
  [{ type: "keysToLower" }, '{"ID":1,"A":{"B":2}}', '{"id":1,"a":{"B":2}}'],
  [{ type: "flatten" }, '{"a":{"b":{"c":1.0},"d":[{"e":1}]},"f":null}', '{"a_b_c":1.0,"a_d":[{"e":1}],"f":null}'],
  [{ type: "flatten", separator: "." }, '{"a":{"b":1}}', '{"a.b":1}'],
  [{ type: "explode", path: ["l"], keep: ["id"] }, '{"id":1,"x":0,"l":[{"id":7,"a":2},3]}', '{"id":1,"a":2} {"value":3,"id":1}'],
  [{ type: "explode", path: ["l"] }, '{"l":{"a":1}}', '{"a":1}'],
  [{ type: "explode", path: ["l"] }, '{"l":null}', ""],
  [
    [{ type: "explode", path: ["l"] }, { type: "explode", path: ["m"] }, { type: "trim" }],
    '{"l":[{"m":[" a",1]},{"m":[2]}]}',
    '{"value":"a"} {"value":1} {"value":2}',
  ],
  [{ type: "rename", field: "a.b", to: "c" }, '{"a":{"b":1}}', '{"a":{},"c":1}'],
  [{ type: "rename", field: "x", to: "a" }, '{"a":1}', '{"a":1}'],
  [{ type: "coalesce", field: "v", paths: ["x", "a", "b", "c"] }, '{"a":"","b":0,"c":1}', '{"a":"","b":0,"c":1,"v":0}'],
  [{ type: "coalesce", field: "v", paths: ["x"] }, "{}", '{"v":null}'],
  [{ type: "lookup", field: "a", values: { 1: "one" }, to: "b" }, '{"a":1}', '{"a":1,"b":"one"}'],
  [{ type: "lookup", field: "a", values: {} }, '{"a":"constructor"}', '{"a":"constructor"}'],
  [{ type: "lookup", field: "a", values: {}, default: null }, '{"a":2}', '{"a":null}'],
  [{ type: "regexExtract", field: "a", pattern: "/(\\d+)$" }, '{"a":"gid://x/42"}', '{"a":"42"}'],
  [{ type: "regexExtract", field: "a", pattern: "\\d" }, '{"a":"x"}', '{"a":null}'],
  [{ type: "regexExtract", field: "a", pattern: "^(a+)+$" }, `{"a":"${"a".repeat(60)}!"}`, '{"a":null}'],
  [
    { type: "regexReplace", field: "a", pattern: "(\\w)-(x)?", replacement: "$1$2$$\\" },
    '{"a":"a-b-😀"}',
    '{"a":"a$\\\\b$\\\\😀"}',
  ],
  [{ type: "regexReplace", field: "a", pattern: "x*", replacement: "-" }, '{"a":"a😀"}', '{"a":"-a-😀-"}'],
  [{ type: "trim", field: "a.0" }, '{"a":[" x "," y "]}', '{"a":["x"," y "]}'],
  [{ type: "split", field: "a" }, '{"a":"x,y"}', '{"a":["x","y"]}'],
  [{ type: "split", field: "a", separator: "@", index: -1, to: "b" }, '{"a":"x@y"}', '{"a":"x@y","b":"y"}'],
  [
    { type: "hash", field: "u.a", salt: "{{ parameters.Salt }}" },
    '{"u":[{"a":"x"},{"a":null}]}',
    `{"u":[{"a":"${hash("sha256", "pepperx")}"},{"a":null}]}`,
  ],
  [{ type: "mask", field: "a", keepLast: 2 }, '{"a":"😀2345"}', '{"a":"***45"}'],
  [{ type: "mask", field: "a", keepLast: 4 }, '{"a":1234}', '{"a":"****"}'],
  [{ type: "mask", field: "a", keepLast: 2 }, '{"a":"123😀5"}', '{"a":"***😀5"}'],
  [{ type: "mask", field: "a", keepLast: 2 }, '{"a":"12345"}', '{"a":"***45"}'],
])("%j", async (steps, given, expected) => {
  expect(await apply(steps, given)).toBe(expected);
});

test("a pattern that needs backtracking, or a group that it lacks, is refused", async () => {
  await expect(apply({ type: "regexExtract", field: "a", pattern: "(a)\\1" }, "{}")).rejects.toThrow(/RE2 syntax/);
  await expect(apply({ type: "regexReplace", field: "a", pattern: "a", replacement: "$2" }, "{}")).rejects.toThrow(/no group 2/);
});
